"""A training run's state on disk, as one safetensors file."""

import math
from dataclasses import dataclass, field
from pathlib import Path

import torch
from safetensors import safe_open
from safetensors.torch import save_file
from torch import nn

from ..errors import InputError
from .hub import loading


@dataclass
class TrainingState:
    path: Path
    fingerprint: str
    weights: dict[str, nn.Parameter]
    optimizer: torch.optim.Optimizer
    step: int = 0
    best_score: float = -math.inf
    best_weights: dict[str, torch.Tensor] = field(default_factory=dict)

    def keep_if_best(self, score: float) -> None:
        if score >= self.best_score:
            self.best_score = score
            self.best_weights = {name: w.detach().to("cpu", copy=True) for name, w in self.weights.items()}

    def restore_best(self) -> None:
        for name, best in self.best_weights.items():
            self.weights[name].data.copy_(best)

    def save(self) -> None:
        tensors = {f"best/{name}": best for name, best in self.best_weights.items()}
        for name, weight in self.weights.items():
            tensors[f"weight/{name}"] = weight.detach()
            tensors |= {f"{kind}/{name}": value for kind, value in self.optimizer.state[weight].items()}
        metadata = {"run": self.fingerprint, "step": str(self.step), "best_score": str(self.best_score)}
        self.path.parent.mkdir(parents=True, exist_ok=True)
        partial = self.path.with_suffix(".partial")
        save_file(tensors, partial, metadata)
        partial.replace(self.path)

    def resume(self) -> None:
        if not self.path.exists():
            return
        with loading(self.path), safe_open(self.path, "pt") as saved:
            metadata = saved.metadata()
            if metadata["run"] != self.fingerprint:
                raise InputError(
                    f"{self.path} is from an unfinished run with other data or settings. "
                    "Repeat that run's command, delete the file, or name another folder."
                )
            self.step, self.best_score = int(metadata["step"]), float(metadata["best_score"])
            for key in saved.keys():  # noqa: SIM118 (not a mapping)
                kind, _, name = key.partition("/")
                weight, tensor = self.weights[name], saved.get_tensor(key).clone()
                if kind == "best":
                    self.best_weights[name] = tensor
                elif kind == "weight":
                    weight.data.copy_(tensor)
                else:
                    self.optimizer.state[weight][kind] = tensor.to(weight.device)
