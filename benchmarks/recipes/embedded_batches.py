"""The steps of one round of training, and the polarity that each text in them should get."""

import math
import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

import torch
from torch.nn.functional import cross_entropy

from threeq import asqp_model, chains
from threeq.core import (
    POLARITIES,
    Batch,
    EncodedBatch,
    EncoderNetwork,
    Polarity,
    QuadExample,
    shuffled_batches,
)

from .embedded_quads import STYLES, THIN_STYLES, QuadSource, lessons

# A weight for each of POLARITIES. Their sum says how much the text counts.
Belief = tuple[float, ...]
# Reviews are mostly praise; these keep that from tilting the polarity head.
_REVIEW_WEIGHTS = {"negative": 0.25, "neutral": 0.1, "positive": 0.1}
_POLARITY_WEIGHT = 2.5  # the quads' gradients are larger, and would drown the polarity's


@dataclass(frozen=True)
class Lesson:
    text: str
    belief: Belief


@dataclass(frozen=True)
class JointBatch:
    """Polarity, and from the same pass the texts' quads, if they are known."""

    lessons: Sequence[Lesson]
    quads: asqp_model.QuadBatch | None = None

    def loss(self, network: EncoderNetwork) -> torch.Tensor:
        encoded = network.encode([lesson.text for lesson in self.lessons])
        loss = self._polarity_loss(encoded, network)
        return loss + self.quads.loss_on(encoded, network) if self.quads else _POLARITY_WEIGHT * loss

    def _polarity_loss(self, encoded: EncodedBatch, network: EncoderNetwork) -> torch.Tensor:
        logits = chains.polarity_logits(encoded.means(), dict(network.heads)).float()
        beliefs = logits.new_tensor([lesson.belief for lesson in self.lessons])
        return cross_entropy(logits, beliefs)


def belief_in(polarities: Sequence[Polarity], weight: float = 1.0) -> Belief:
    """Smoothed, since some labels are wrong or arguable."""
    shares = (polarities.count(polarity) / len(polarities) for polarity in POLARITIES)
    return tuple(weight * (0.95 * share + 0.05 / len(POLARITIES)) for share in shares)


def polarity_steps(
    network: EncoderNetwork, texts: Sequence[str], beliefs: Mapping[str, Belief], rng: random.Random
) -> list[Batch]:
    rows = [Lesson(text, beliefs[text]) for text in texts]
    return [JointBatch(batch) for batch in shuffled_batches(rows, network.token_counter(rows), 32, rng)]


def quad_steps(
    network: EncoderNetwork,
    sources: Sequence[QuadSource],
    rounds: float,
    beliefs: Mapping[str, Belief],
    rng: random.Random,
) -> Iterator[Batch]:
    facts = [example.text for source in sources for example in source.examples if not example.quads]
    for epoch in range(math.ceil(rounds * max(source.passes for source in sources))):
        examples = [
            example
            for source in sources
            for example in lessons(source, min(1, max(0, rounds * source.passes - epoch)), epoch, facts, rng)
        ]
        asqp_model.standardise_new_heads(network, examples)
        for batch in asqp_model.quad_batches(network, examples, STYLES | THIN_STYLES, 28, rng):
            yield JointBatch(
                [Lesson(e.text, beliefs.get(e.text) or _from_quads(e)) for e in batch.examples], batch
            )


def _from_quads(example: QuadExample) -> Belief:
    found: list[Polarity] = [quad.polarity for quad in example.quads] or ["neutral"]
    return belief_in(found, fmean(_REVIEW_WEIGHTS[polarity] for polarity in found))
