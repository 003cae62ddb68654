"""A linear head fitted to the embedded reader's mistakes on people's cases.

Its constants were chosen on rows of SST's and OATS' train splits that the reader was not trained on.
"""

import numpy as np
from numpy.typing import ArrayLike

from threeq.core import Floats, softmax

_RIDGE = 0.5
_STEPS = 25
# Cases count for half while there are this many, as a handful says little about a whole kind of text.
_HALF_TRUST = 80
# At 0 labels count as they come, which serves accuracy; at 1 all polarities count alike, for macro-F1.
_BALANCE = 0.8
_NEIGHBOURS = 20
_MOST_MISTAKES_PER_CONFIRMATION = 1.5
_KIND_RIDGE = 0.3
# On a scale from everyday texts at 0 to the cases at 1: no say up to the first, a full say from the second.
_KIND_RANGE = (0.6, 0.75)


class ResidualHead:
    """Vectors are centred on everyday texts and of unit length; `labels` are one-hot rows."""

    def __init__(self, everyday: Floats, vectors: Floats, probabilities: Floats, labels: Floats) -> None:
        # Cosines alone tell subjects apart poorly, so a regression learns what sets the cases apart.
        both = np.vstack([vectors, everyday])
        self._kind = _ridge(both, np.full(len(both), 1 / _KIND_RIDGE))[:, : len(vectors)].sum(1)

        logits = _logits(probabilities)
        features = _features(vectors, logits)
        weights = _case_weights(vectors, probabilities, labels) / _RIDGE
        # Logistic regression by repeated least squares. Its curvature is at most 1/2, so one matrix serves.
        solve = _ridge(features, weights / 2)
        self._head = np.zeros((features.shape[1], labels.shape[1]), np.float32)
        for _ in range(_STEPS):
            shift = features @ self._head
            self._head = solve @ (shift + 2 * (labels - softmax(logits + shift)))

    def correct(self, vectors: Floats, probabilities: Floats) -> Floats:
        """Texts of another kind than the cases keep their very probabilities."""
        say = np.interp(vectors @ self._kind, _KIND_RANGE, (0, 1)).astype(np.float32)[:, None]
        logits = _logits(probabilities)
        return np.where(
            say > 0, softmax(logits + say * (_features(vectors, logits) @ self._head)), probabilities
        )


def _logits(probabilities: Floats) -> Floats:
    logs: Floats = np.log(probabilities + 1e-6)
    return np.asarray(logs - logs.mean(1, keepdims=True))


def _features(vectors: Floats, logits: Floats) -> Floats:
    """The last four let the head change how sure the reader is, and which polarity it leans to."""
    return np.hstack([vectors, 0.1 * logits, np.full((len(vectors), 1), 0.3, np.float32)])


def _case_weights(vectors: Floats, probabilities: Floats, labels: Floats) -> Floats:
    """People mostly label what the reader got wrong. Taken as a fair sample, such cases would teach that it
    is always wrong. So a mistake counts in full only where confirmed answers lie near it too.
    """
    confirmed = probabilities.argmax(1) == labels.argmax(1)
    count = min(_NEIGHBOURS, len(vectors))
    near = (vectors[~confirmed] @ vectors.T).argpartition(-count)[:, -count:]
    confirmations = confirmed[near].sum(1)
    odds = (confirmations + 0.3) / np.maximum(count - confirmations, _NEIGHBOURS / 2)
    weights = np.ones(len(vectors))
    weights[~confirmed] = np.minimum(1, _MOST_MISTAKES_PER_CONFIRMATION * odds)
    totals = weights @ labels + 5  # smoothed, or one case of a rare polarity would outweigh the rest
    weights *= labels @ (totals.mean() / totals) ** _BALANCE
    return (weights * len(vectors) / (len(vectors) + _HALF_TRUST)).astype(np.float32)


def _ridge(rows: Floats, weights: ArrayLike) -> Floats:
    """The matrix that takes targets to their weighted ridge coefficients, solved on the shorter side."""
    scale = np.sqrt(weights, dtype=np.float32)
    scaled = rows * scale[:, None]
    count, size = rows.shape
    if count < size:
        solved = np.linalg.solve(scaled @ scaled.T + np.eye(count, dtype=np.float32), scaled).T
    else:
        solved = np.linalg.inv(scaled.T @ scaled + np.eye(size, dtype=np.float32)) @ scaled.T
    return np.asarray(solved * scale, np.float32)
