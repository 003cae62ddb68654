"""The trained encoder at inference. Every head reads its encodings, so a text is encoded once."""

import hashlib
import shutil
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Protocol

import numpy as np
from cachetools import LRUCache

from ..errors import InputError
from .batching import batches_by_tokens
from .hub import loading, model_folder
from .model_files import read_manifest
from .onnx_runtime import FASTEST_BITS, OnnxRuntime, has_graph
from .tokens import TextTokenizer, Tokens
from .weights import WEIGHTS_FILE, Floats, read_weights

_REMEMBERED_TOKENS = 40_000  # about 120 MB, and more than one chunk of short rows


@dataclass(frozen=True)
class Encoding:
    tokens: Tokens
    states: Floats  # the last layer, one row a token
    topic: Floats  # the mean of the middle layer, which training has bent less towards sentiment


class Runtime(Protocol):
    batch_tokens: int
    workers: int

    def __call__(self, rows: Sequence[Sequence[int]]) -> tuple[Floats, Floats]:
        """The middle and the last layer's states for rows of token ids, padded at the end."""


class Encoder:
    """A folder made by training. Safe to share between threads; the base loads on first use."""

    def __init__(self, folder: Path, weight_bits: int = FASTEST_BITS) -> None:
        """`weight_bits` is 7, 8 or 32 on a CPU. Name it only to measure what rounding costs."""
        self.folder, self._weight_bits = folder, weight_bits
        self.manifest = read_manifest(folder)
        if self.manifest["kind"] != "encoder":
            raise InputError(f"{folder} holds a {self.manifest['kind']} model, which cannot read polarity.")
        self.heads = read_weights(folder, heads=True)
        self._lock = threading.Lock()
        self._recent: LRUCache[str, Encoding] = LRUCache(_REMEMBERED_TOKENS, lambda e: len(e.states))

    @cached_property
    def name(self) -> str:
        """Changes whenever the weights do."""
        with loading(self.folder), (self.folder / WEIGHTS_FILE).open("rb") as weights:
            return f"threeq-{hashlib.file_digest(weights, 'sha256').hexdigest()[:16]}"

    def encode(self, texts: Sequence[str]) -> list[Encoding]:
        with self._lock:
            known = {text: self._recent[text] for text in texts if text in self._recent}
            if new := [text for text in dict.fromkeys(texts) if text not in known]:
                known |= zip(new, self._encode_new(new), strict=True)
                self._recent.update({t: known[t] for t in new if len(known[t].states) < _REMEMBERED_TOKENS})
        return [known[text] for text in texts]

    def _encode_new(self, texts: Sequence[str]) -> list[Encoding]:
        tokenizer, runtime = self._engine
        tokenized = tokenizer(texts)
        windows = [[tuple(window) for window in tokens.windows()] for tokens in tokenized]
        distinct = dict.fromkeys(window for each in windows for window in each)
        topics, states = {}, {}
        batches = batches_by_tokens(distinct, len, runtime.batch_tokens)[::-1]  # no core ends on a long one
        with ThreadPoolExecutor(runtime.workers) as pool:  # a kept pool would hang in a forked process
            for batch, layers in zip(batches, pool.map(runtime, batches), strict=True):
                for window, middle, last in zip(batch, *layers, strict=True):
                    topics[window], states[window] = middle[: len(window)].mean(0), last[: len(window)]
        return [
            Encoding(tokens, _joined([states[w] for w in each]), np.mean([topics[w] for w in each], axis=0))
            for tokens, each in zip(tokenized, windows, strict=True)
        ]

    @cached_property
    def _engine(self) -> tuple[TextTokenizer, Runtime]:
        base = model_folder(self.manifest["base"])
        with ThreadPoolExecutor(1) as beside:
            tokenizer = beside.submit(TextTokenizer, base)
            runtime = self._runtime(base)
        return tokenizer.result(), runtime

    def _runtime(self, base: Path) -> Runtime:
        if self._weight_bits < 32 and has_graph(base, self.manifest) and not _has_gpu():
            return OnnxRuntime(base, self.folder, self.name, self._weight_bits)
        from .torch_runtime import TorchRuntime

        return TorchRuntime(base, self.folder)


def _has_gpu() -> bool:
    """Importing torch takes seconds, so it is asked only where a GPU's driver is installed."""
    if not (shutil.which("nvidia-smi") or shutil.which("rocm-smi")):
        return False
    import torch

    return torch.cuda.is_available()


def _joined(windows: list[Floats]) -> Floats:
    """One row for each token of the text: the frames between windows are left out."""
    return np.concatenate([windows[0][:1], *(window[1:-1] for window in windows), windows[-1][-1:]])
