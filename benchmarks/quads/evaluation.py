"""Scoring any quad extractor on labelled texts that it is shown nothing else of."""

import random
import time
from collections.abc import Container, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from threeq.asqp_model import quad_score, scores_by_element, scores_by_type, text_scores
from threeq.core import Extraction, InputError, Quad, QuadExample, QuadExtractor, Query, text_hash

MOST_SEEN = 0.02
_RESAMPLES = 1000


class SeenInTrainingError(InputError):
    """A score on texts that the model has learnt by heart would mean nothing."""


def check_unseen(name: str, examples: Sequence[QuadExample], training_hashes: Container[str]) -> None:
    seen = sum(text_hash(example.text) in training_hashes for example in examples)
    if seen > MOST_SEEN * len(examples):
        raise SeenInTrainingError(
            f"{name} is not scored: the model was trained on {seen:,} of its {len(examples):,} texts, "
            f"more than {MOST_SEEN:.0%}. Use texts that it has not seen."
        )


def sample_examples(examples: Sequence[QuadExample], limit: int | None) -> list[QuadExample]:
    return random.Random(0).sample(examples, limit) if limit and limit < len(examples) else list(examples)


@dataclass(frozen=True)
class QuadEvaluation:
    """A text that got an error counts as one without predicted quads."""

    name: str
    examples: Sequence[QuadExample]
    extractions: Sequence[Extraction]
    seconds: float

    def summary(self) -> dict[str, Any]:
        predicted = [extraction.quads or [] for extraction in self.extractions]
        gold = [example.quads for example in self.examples]
        score = quad_score(predicted, gold)
        plain = [found.quads == [] for found, quads in zip(self.extractions, gold, strict=True) if not quads]
        return {
            "set": self.name,
            "texts": len(gold),
            "errors": sum(extraction.quads is None for extraction in self.extractions),
            "precision": score.precision,
            "recall": score.recall,
            "f1": score.f1,
            "f1_interval": f1_interval(predicted, gold),
            "f1_without_category": quad_score(predicted, gold, ("aspect", "opinion", "polarity")).f1,
            "f1_by_type": {k: s.f1 if s.gold else None for k, s in scores_by_type(predicted, gold).items()},
            "f1_by_element": {
                k: s.f1 if s.gold else None for k, s in scores_by_element(predicted, gold).items()
            },
            "texts_without_quads": len(plain),
            "left_empty": 100 * sum(plain) / len(plain) if plain else None,
            "seconds": self.seconds,
        }


def evaluate_quads(extractor: QuadExtractor, name: str, examples: Sequence[QuadExample]) -> QuadEvaluation:
    queries = [Query(example.text, example.field) for example in examples]
    extractor.extract(queries[:1])  # loading the model is not timed
    started = time.perf_counter()
    extractions = extractor.extract(queries)
    return QuadEvaluation(name, examples, extractions, time.perf_counter() - started)


def f1_interval(predicted: Sequence[Sequence[Quad]], gold: Sequence[Sequence[Quad]]) -> tuple[float, float]:
    """The 95% bootstrap interval over texts."""
    counts = np.array([(s.right, s.predicted + s.gold) for s in text_scores(predicted, gold)])
    rng = np.random.default_rng(0)
    sums = np.array([rng.choice(counts, len(counts)).sum(0) for _ in range(_RESAMPLES)])
    low, high = np.percentile(200 * sums[:, 0] / np.maximum(1, sums[:, 1]), [2.5, 97.5])
    return float(low), float(high)
