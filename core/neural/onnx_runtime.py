"""The encoder on a CPU: 8-bit matrix products in ONNX Runtime, converted once and cached."""

import json
import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock
from numpy._core._multiarray_umath import __cpu_features__  # type: ignore[import-not-found]
from numpy.typing import NDArray
from safetensors import safe_open

from ..cache import cache_folder
from ..errors import ModelError
from .hub import loading
from .tokens import TextTokenizer
from .weights import Floats, changed, read_weights

_GRAPH_VERSION = 2
# Without VNNI, x86 sums pairs of products in 16 bits, which 8-bit weights would overflow.
FASTEST_BITS = 7 if __cpu_features__.get("SSE2") and not __cpu_features__.get("AVX512VNNI") else 8
_GRAPHS_KEPT = 4  # each takes 90 MB, and every trained model has its own
_WORDS = "embeddings.word_embeddings.weight"
# Shows the conversion how large each channel gets. Any ordinary text would do.
_SAMPLE_TEXTS = (
    "The parcel came two days late, and nobody answered my emails. Never again!",
    "@sam what a night!!! best gig of the year 😍 #live",
    "Quarterly sales rose 4.5% to $12 million, the company said on Monday.",
    "it ' s light , the keys feel great and it was n't expensive .",
    "这家店的菜分量很足，味道也不错，就是排队等了一个多小时。",
    "今天下午三点在会议室开会，请大家带上材料",
    "什么破手机啊？才用了两天就死机[怒]",
)


def has_graph(base: Path, manifest: dict[str, Any]) -> bool:
    """Whether the model is adapters on an encoder of the kind that `EncoderGraph` writes."""
    config = _config(base)
    bert_like = config["model_type"] in ("bert", "roberta", "xlm-roberta") and config["hidden_act"] == "gelu"
    numpy_reads_it = "bfloat16" not in (config.get("dtype"), config.get("torch_dtype"))
    return bool(bert_like and numpy_reads_it and manifest["rank"] and (base / "model.safetensors").exists())


class OnnxRuntime:
    """Each call uses one core: running a batch on every core beats sharing out one batch's work."""

    batch_tokens = 256

    def __init__(self, base: Path, folder: Path, name: str, weight_bits: int) -> None:
        self.workers, self._base_file = usable_cores(), base / "model.safetensors"
        with loading(self._base_file), safe_open(self._base_file, "np") as stored:
            self._stored_names = {_plain_name(name): name for name in stored.keys()}  # noqa: SIM118
        path = cache_folder("encoders") / f"{name}-{base.name[:12]}-{_GRAPH_VERSION}-{weight_bits}.onnx"
        _keep(path, lambda: self._convert(base, folder, weight_bits))
        try:
            self._session = open_session(str(path))
        except Exception as error:  # ONNX Runtime's errors share no narrower class
            raise ModelError(f"cannot load {path}. Delete it, and the next run makes it again.") from error

    def __call__(self, rows: Sequence[Sequence[int]]) -> tuple[Floats, Floats]:
        middle, last = self._session.run(None, self._inputs(rows))
        return middle, last

    def _inputs(self, rows: Sequence[Sequence[int]]) -> dict[str, Any]:
        lengths = np.array([len(row) for row in rows], dtype=np.int32)
        positions = np.arange(lengths.max(), dtype=np.int64)
        found = self._word_vectors(np.concatenate(rows))
        words = np.zeros((len(rows), len(positions), found.shape[1]), dtype=np.float32)
        words[positions < lengths[:, None]] = found
        return {"words": words, "positions": positions, "lengths": lengths}

    def _word_vectors(self, ids: NDArray[np.int64]) -> Floats:
        """The word table is three quarters of the model, so it stays on disk.

        It is opened anew each time: an open one would keep every page that was read in memory.
        """
        distinct, places = np.unique(ids, return_inverse=True)
        with safe_open(self._base_file, "np") as stored:
            table = stored.get_slice(self._stored_names[_WORDS])
            return np.concatenate([table[token : token + 1] for token in distinct.tolist()])[places]

    def _convert(self, base: Path, folder: Path, weight_bits: int) -> bytes:
        from .onnx_graph import EncoderGraph

        stored, changes = safe_open(self._base_file, "np"), read_weights(folder, heads=False)

        def weight(name: str) -> Floats:
            return changed(name, stored.get_tensor(self._stored_names[name]).astype(np.float32), changes)

        exact = EncoderGraph(_config(base), weight)
        session, outputs = open_session(exact.serialized()), list(exact.sampled.values())
        runs = [session.run(outputs, self._inputs([each.ids])) for each in TextTokenizer(base)(_SAMPLE_TEXTS)]
        samples = {name: np.concatenate([run[i] for run in runs]) for i, name in enumerate(exact.sampled)}
        del exact, session
        return EncoderGraph(_config(base), weight, samples, weight_bits).serialized()


def _keep(path: Path, convert: Callable[[], bytes]) -> None:
    """Make the graph unless it is there. Of processes that start together, one makes it."""
    with suppress(OSError):
        os.utime(path)  # those used last are kept
    if path.exists():
        return
    with FileLock(path.with_name("converting.lock")):
        if not path.exists():
            partial = path.with_name("converting.partial")
            partial.write_bytes(convert())
            partial.replace(path)
        for older in sorted(path.parent.glob("*.onnx"), key=os.path.getmtime)[:-_GRAPHS_KEPT]:
            with suppress(OSError):  # Windows keeps a file that is in use
                older.unlink()


def open_session(model: str | bytes) -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # it is on by default, and read at import
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = False  # batches seldom repeat a shape
    # Higher levels fuse each sum with its normalisation, into a kernel that is five times slower.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


def _config(base: Path) -> dict[str, Any]:
    with loading(base / "config.json"):
        return dict(json.loads((base / "config.json").read_text("utf-8")))


def _plain_name(stored: str) -> str:
    """As the bare encoder names it: "bert.embeddings.LayerNorm.gamma" -> "embeddings.LayerNorm.weight"."""
    bare = stored.removeprefix("roberta.").removeprefix("bert.")
    return bare.replace(".gamma", ".weight").replace(".beta", ".bias")


def usable_cores() -> int:
    asked = os.environ.get("OMP_NUM_THREADS", "")
    if asked.isdigit() and int(asked):
        return int(asked)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
