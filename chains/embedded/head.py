"""The polarity head. It runs on torch tensors in training and on NumPy arrays at inference."""

from collections.abc import Mapping

from threeq.core import POLARITIES, Array

# About 120 English words or 230 Chinese characters.
PASSAGE_WIDTH = 700


def polarity_head(size: int) -> dict[str, tuple[int, ...]]:
    return {"polarity_weight": (size, len(POLARITIES)), "polarity_bias": (len(POLARITIES),)}


def polarity_logits(mean_states: Array, heads: Mapping[str, Array]) -> Array:
    return mean_states @ heads["polarity_weight"] + heads["polarity_bias"]
