"""Heads are written once, with the operators that NumPy arrays and torch tensors share."""

from typing import Any, TypeAlias

import numpy as np

from .weights import Floats

# A torch tensor in training, a NumPy array at inference, where torch is not imported.
Array: TypeAlias = Any


def softmax(logits: Floats) -> Floats:
    powers = np.exp(logits - logits.max(-1, keepdims=True))
    return np.asarray(powers / powers.sum(-1, keepdims=True))


def sigmoid(logits: Floats) -> Floats:
    return np.asarray((np.tanh(logits / 2) + 1) / 2)


def unit_rows(vectors: Array) -> Array:
    return vectors / ((vectors * vectors).sum(-1)[..., None] + 1e-12) ** 0.5
