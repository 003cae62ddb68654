"""The encoder on a CPU: 8-bit matrix products in ONNX Runtime, converted once and cached."""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy._core._multiarray_umath import __cpu_features__  # type: ignore[import-not-found]
from safetensors import safe_open

from ..cache import cache_folder
from ..errors import ModelError
from .hub import loading
from .tokens import TextTokenizer
from .weights import Floats, changed, read_weights

_GRAPH_VERSION = 1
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
    return bool(bert_like and manifest["rank"] and (base / "model.safetensors").exists())


class OnnxRuntime:
    """Each call uses one core: running a batch on every core beats sharing out one batch's work."""

    batch_tokens = 256

    def __init__(self, base: Path, folder: Path, name: str) -> None:
        self.workers = _usable_cores()
        with loading(base / "model.safetensors"):
            self._base = safe_open(base / "model.safetensors", "np")
        self._stored_names = {_plain_name(stored): stored for stored in self._base.keys()}  # noqa: SIM118
        # The word table is three quarters of the model. Only the rows in use are read from disk.
        self._words = self._base.get_slice(self._stored_names[_WORDS])
        path = cache_folder("encoders") / f"{name}-{_GRAPH_VERSION}.onnx"
        if not path.exists():
            partial = path.with_suffix(f".{os.getpid()}.partial")
            partial.write_bytes(self._convert(base, folder))
            partial.replace(path)
        try:
            self._session = _session(str(path))
        except Exception as error:  # ONNX Runtime's errors share no narrower class
            raise ModelError(f"cannot load {path}. Delete it, and the next run makes it again.") from error

    def __call__(self, rows: Sequence[Sequence[int]]) -> tuple[Floats, Floats]:
        middle, last = self._session.run(None, self._inputs(rows))
        return middle, last

    def _inputs(self, rows: Sequence[Sequence[int]]) -> dict[str, Any]:
        lengths = np.array([len(row) for row in rows], dtype=np.int32)
        positions = np.arange(lengths.max(), dtype=np.int64)
        found = np.concatenate([self._words[token : token + 1] for row in rows for token in row])
        words = np.zeros((len(rows), len(positions), found.shape[1]), dtype=np.float32)
        words[positions < lengths[:, None]] = found
        return {"words": words, "positions": positions, "lengths": lengths}

    def _convert(self, base: Path, folder: Path) -> bytes:
        from .onnx_graph import EncoderGraph

        changes = read_weights(folder, heads=False)

        def weight(name: str) -> Floats:
            return changed(name, self._base.get_tensor(self._stored_names[name]).astype(np.float32), changes)

        exact = EncoderGraph(_config(base), weight)
        session, outputs = _session(exact.serialized()), list(exact.sampled.values())
        runs = [session.run(outputs, self._inputs([each.ids])) for each in TextTokenizer(base)(_SAMPLE_TEXTS)]
        samples = {name: np.concatenate([run[i][0] for run in runs]) for i, name in enumerate(exact.sampled)}
        del exact, session
        return EncoderGraph(_config(base), weight, samples).serialized()


def _session(model: str | bytes) -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # it is on by default, and read at import
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = False  # batches seldom repeat a shape
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
    if not __cpu_features__.get("AVX512VNNI"):
        # x86's signed 8-bit product can overflow without VNNI. The unsigned one is half as fast.
        options.add_session_config_entry("session.x64quantprecision", "1")
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


def _config(base: Path) -> dict[str, Any]:
    with loading(base / "config.json"):
        return dict(json.loads((base / "config.json").read_text("utf-8")))


def _plain_name(stored: str) -> str:
    """As the bare encoder names it: "bert.embeddings.LayerNorm.gamma" -> "embeddings.LayerNorm.weight"."""
    bare = stored.removeprefix("roberta.").removeprefix("bert.")
    return bare.replace(".gamma", ".weight").replace(".beta", ".bias")


def _usable_cores() -> int:
    asked = os.environ.get("OMP_NUM_THREADS", "")
    if asked.isdigit() and int(asked):
        return int(asked)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
