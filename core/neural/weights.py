"""A trained encoder's weights file: changes to the base's weights, and heads."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

from .hub import loading

Floats = NDArray[np.float32]
WEIGHTS_FILE = "weights.safetensors"
HEADS = "heads."


def read_weights(folder: Path, heads: bool) -> dict[str, Floats]:
    """The heads, or else everything but the heads."""
    with loading(folder / WEIGHTS_FILE), safe_open(folder / WEIGHTS_FILE, "np") as saved:
        names = [name for name in saved.keys() if name.startswith(HEADS) == heads]  # noqa: SIM118
        return {name.removeprefix(HEADS): saved.get_tensor(name).astype(np.float32) for name in names}


def changed(name: str, original: Floats, changes: Mapping[str, Floats]) -> Floats:
    """The base's weight `name` after training: replaced, moved by its adapter, or as it was."""
    layer = name.removesuffix(".weight")
    if f"{layer}.lora_A" in changes:
        return original + changes[f"{layer}.lora_B"] @ changes[f"{layer}.lora_A"]
    return changes.get(name, original)
