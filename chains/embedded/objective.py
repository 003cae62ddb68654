"""What teaches the encoder polarity: its head, its loss, its dev score and its calibration."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

import torch
from sklearn.metrics import f1_score
from torch.nn.functional import cross_entropy

from threeq.core import (
    POLARITIES,
    EncoderNetwork,
    PolarityExample,
    autocast,
    batches_by_tokens,
    shuffled_batches,
    width,
)

from .head import polarity_logits

# Some labels are wrong or arguable; smoothing keeps those from dominating late training.
_LABEL_SMOOTHING = 0.05
_FEWEST_TO_CALIBRATE = 50


@dataclass(frozen=True)
class PolarityBatch:
    examples: Sequence[PolarityExample]

    def logits(self, network: EncoderNetwork) -> torch.Tensor:
        means = network.encode([example.text for example in self.examples]).means()
        logits: torch.Tensor = polarity_logits(means, dict(network.heads))
        return logits.float()

    def loss(self, network: EncoderNetwork) -> torch.Tensor:
        logits = self.logits(network)
        labels = _labels(self.examples).to(logits.device)
        return cross_entropy(logits, labels, label_smoothing=_LABEL_SMOOTHING)


def polarity_batches(
    network: EncoderNetwork, examples: Sequence[PolarityExample], size: int, rng: random.Random
) -> list[PolarityBatch]:
    return list(map(PolarityBatch, shuffled_batches(examples, network.token_counter(examples), size, rng)))


def polarity_f1(network: EncoderNetwork, examples: Sequence[PolarityExample]) -> float:
    logits, labels = _predict(network, examples)
    return 100 * float(f1_score(labels, logits.argmax(1), average="macro"))


def calibrate(network: EncoderNetwork, examples: Sequence[PolarityExample]) -> None:
    """Scale the head by the temperature that fits the dev labels best; no answer changes."""
    if len(examples) < _FEWEST_TO_CALIBRATE:
        return
    logits, labels = _predict(network, examples)
    # Bounded, since a small dev set without a mistake would ask for certainty.
    scale = min(torch.linspace(0.3, 1.5, 61), key=lambda s: cross_entropy(logits * s, labels).item())
    for name in ("polarity_weight", "polarity_bias"):
        network.heads[name].data *= scale.item()


@torch.no_grad()
def _predict(
    network: EncoderNetwork, examples: Sequence[PolarityExample]
) -> tuple[torch.Tensor, torch.Tensor]:
    batches = batches_by_tokens(examples, lambda example: width(example.text), 4000)
    with autocast():
        logits = torch.cat([PolarityBatch(batch).logits(network) for batch in batches]).cpu()
    return logits, _labels([example for batch in batches for example in batch])


def _labels(examples: Sequence[PolarityExample]) -> torch.Tensor:
    return torch.tensor([POLARITIES.index(example.polarity) for example in examples])
