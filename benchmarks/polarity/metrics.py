"""Polarity metrics, in percent. An answer of None is wrong, and is a prediction of no polarity.

F1 depends only on how many rows fall in each cell of the confusion matrix. Drawing those counts is the
same as resampling rows, and takes no longer for a million rows than for ten.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from threeq.core import POLARITIES, Polarity

Answers = Sequence[Polarity | None]
Counts = NDArray[np.int64]

_ANSWERS = (*POLARITIES, None)
_NEGATIVE, _NEUTRAL, _POSITIVE = range(3)
_RESAMPLES = 10_000
_CALIBRATION_BINS = 10


class Comparison(NamedTuple):
    difference: float
    interval: tuple[float, float]
    p: float


def confusion(gold: Answers, *answers: Answers) -> Counts:
    """An axis for the gold polarity, and one for each list of answers whose last place is None."""
    counts = np.zeros((len(POLARITIES), *[len(_ANSWERS)] * len(answers)), np.int64)
    for labels in zip(gold, *answers, strict=True):
        counts[tuple(map(_ANSWERS.index, labels))] += 1
    return counts


def macro_f1(counts: Counts) -> float:
    """Over the polarities that occur in the gold labels, so that a two-class set can reach 100."""
    return float(_macro_f1(counts, counts))


def neutral_f1(counts: Counts) -> float | None:
    return float(_f1_by_polarity(counts)[_NEUTRAL]) if counts[_NEUTRAL].any() else None


def error_types(counts: Counts) -> dict[str, float]:
    """The 3Q paper's section 5.5, as shares of all rows."""
    polar = [_NEGATIVE, _POSITIVE]
    errors = {
        "A": counts[_NEUTRAL, polar].sum(),
        "B": counts[polar, _NEUTRAL].sum(),
        "C": counts[_NEGATIVE, _POSITIVE] + counts[_POSITIVE, _NEGATIVE],
    }
    return {kind: float(100 * count / counts.sum()) for kind, count in errors.items()}


def f1_interval(counts: Counts) -> tuple[float, float]:
    """The 95% bootstrap interval of macro-F1."""
    return _middle(_macro_f1(_resampled(counts), counts))


def compare(gold: Answers, first: Answers, second: Answers) -> Comparison:
    """The first's lead in macro-F1, its paired bootstrap interval, and a two-sided permutation test."""
    joint = confusion(gold, first, second)

    def lead(counts: Counts) -> NDArray[np.float64]:
        return _macro_f1(counts.sum(-1), joint.sum(-1)) - _macro_f1(counts.sum(-2), joint.sum(-1))

    # If neither is better, each row's two answers might as well have been swapped.
    swapped = np.random.default_rng(0).binomial(joint, 0.5, (_RESAMPLES, *joint.shape))
    by_chance = lead(joint - swapped + swapped.swapaxes(-1, -2))
    as_large = int((abs(by_chance) >= abs(lead(joint)) - 1e-9).sum())
    return Comparison(float(lead(joint)), _middle(lead(_resampled(joint))), (as_large + 1) / (_RESAMPLES + 1))


def calibration_error(confidences: Sequence[float], right: Sequence[bool]) -> float:
    """ECE: how far confidence is from accuracy, averaged over ten bins of equal width."""
    bins = np.minimum(np.multiply(confidences, _CALIBRATION_BINS).astype(int), _CALIBRATION_BINS - 1)
    gaps = np.bincount(bins, np.subtract(confidences, right, dtype=float))
    return float(100 * abs(gaps).sum() / len(confidences))


def _f1_by_polarity(counts: Counts) -> NDArray[np.float64]:
    labelled = counts[..., : len(POLARITIES)]
    sizes = counts.sum(-1) + labelled.sum(-2)
    return np.asarray(200 * labelled.diagonal(axis1=-2, axis2=-1) / np.maximum(1, sizes))


def _macro_f1(counts: Counts, observed: Counts) -> NDArray[np.float64]:
    return np.asarray(_f1_by_polarity(counts)[..., observed.any(-1)].mean(-1))


def _resampled(counts: Counts) -> Counts:
    drawn = np.random.default_rng(0).multinomial(counts.sum(), counts.ravel() / counts.sum(), _RESAMPLES)
    return drawn.reshape(_RESAMPLES, *counts.shape)


def _middle(scores: NDArray[np.float64]) -> tuple[float, float]:
    low, high = np.percentile(scores, [2.5, 97.5])
    return float(low), float(high)
