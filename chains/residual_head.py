"""A linear head fitted to the embedded reader's mistakes on people's cases.

Its constants were chosen on rows that the reader was not trained on, from five sets and under two sets of
weights. None is from SST's dev split.
"""

import numpy as np

from threeq.core import Floats, softmax

# How far the head may follow the cases: little where labels are noisy, far where they keep to a rule.
_STRENGTHS = (1, 3, 9, 27)
_FOLDS, _CASES_TO_CHOOSE_ON, _STEPS = 4, 400, 25
# The scale of the topic half, and of a constant that lets the head lean to one polarity.
_TOPIC, _LEAN = 0.55, 0.7
# At 0 the likeliest polarity wins, which serves accuracy; at 1 all count alike, as in macro-F1.
_BALANCE = 0.9
_NEIGHBOURS = 40
_KIND_RIDGE = 0.3
# The head's say grows from none to full between two quantiles of the cases' own scores, within bounds.
_KIND_QUANTILES, _KIND_BOUNDS = (0.02, 0.15), ((0.6, 0.75), (0.75, 0.87))


class ResidualHead:
    """Vectors are centred on everyday texts and of unit length. `labels` are one-hot, the latest last."""

    def __init__(self, everyday: Floats, vectors: Floats, probabilities: Floats, labels: Floats) -> None:
        self._kind, self._kind_range = _what_sets_apart(vectors, everyday)
        self._mean = vectors.mean(0)
        features, logits = self._features(vectors), _logits(probabilities)
        products, weights = features @ features.T, _case_weights(vectors, probabilities, labels)
        latest = slice(-_CASES_TO_CHOOSE_ON, None)
        strength = _best_strength(products[latest, latest], logits[latest], labels[latest], weights[latest])
        shares = _fit(_kernel(products, strength), logits, labels, weights)
        self._head, lean = strength * features.T @ shares, _LEAN**2 * shares.sum(0)
        # Smoothed, or a handful of cases would make a polarity that they lack look rare.
        totals = weights @ softmax(logits + features @ self._head + lean) + 10
        self._lean = lean - _BALANCE * np.log(totals)

    def correct(self, vectors: Floats, probabilities: Floats) -> Floats:
        """Texts of another kind than the cases keep their very probabilities."""
        say = np.interp(vectors @ self._kind, self._kind_range, (0, 1)).astype(np.float32)[:, None]
        shift = self._features(vectors) @ self._head + self._lean
        return np.where(say > 0, softmax(_logits(probabilities) + say * shift), probabilities)

    def _features(self, vectors: Floats) -> Floats:
        topic, sentiment = np.hsplit(2**0.5 * (vectors - self._mean), 2)
        return np.hstack([_TOPIC * topic, sentiment])


def _logits(probabilities: Floats) -> Floats:
    return np.asarray(np.log(probabilities + 1e-6))


def _kernel(products: Floats, strength: int) -> Floats:
    return strength * products + _LEAN**2


def _what_sets_apart(vectors: Floats, everyday: Floats) -> tuple[Floats, Floats]:
    """A ridge regression to 1 on `vectors` and 0 on `everyday`, as cosines alone tell subjects apart poorly,
    and the range in which its scores begin to be those of the cases. All scores rise with more cases.
    """
    both, count = np.vstack([vectors, everyday]), len(vectors)
    inverse = np.linalg.inv(both @ both.T + _KIND_RIDGE * np.eye(len(both), dtype=np.float32))
    shares = inverse[:, :count].sum(1)
    if_left_out = 1 - (shares / inverse.diagonal())[:count]
    return shares @ both, np.quantile(if_left_out, _KIND_QUANTILES).clip(*_KIND_BOUNDS)


def _case_weights(vectors: Floats, probabilities: Floats, labels: Floats) -> Floats:
    """People mostly label what the reader got wrong. Taken as a fair sample, such cases would teach that it
    is always wrong. So on each topic the mistakes together count for no more than the confirmed answers.
    """
    confirmed = probabilities.argmax(1) == labels.argmax(1)
    topics, count = np.hsplit(vectors, 2)[0], min(_NEIGHBOURS, len(vectors))
    near = (topics[~confirmed] @ topics.T).argpartition(-count)[:, -count:]
    confirmations = confirmed[near].sum(1)
    weights = np.ones(len(vectors), np.float32)
    weights[~confirmed] = np.minimum(1, (confirmations + 0.3) / np.maximum(count - confirmations, 1))
    return weights


def _best_strength(products: Floats, logits: Floats, labels: Floats, weights: Floats) -> int:
    """By cross-validation. Each step up must make the held-out labels e times as likely."""
    losses = np.arange(len(_STRENGTHS), dtype=float)
    for step, strength in enumerate(_STRENGTHS):
        kernel = _kernel(products, strength)
        for fold in range(_FOLDS):
            held = np.arange(len(labels)) % _FOLDS == fold
            shares = _fit(kernel[~held][:, ~held], logits[~held], labels[~held], weights[~held])
            answers = softmax(logits[held] + kernel[held][:, ~held] @ shares)
            losses[step] -= weights[held] @ _logits((answers * labels[held]).sum(1))
    return _STRENGTHS[losses.argmin()]


def _fit(kernel: Floats, logits: Floats, labels: Floats, weights: Floats) -> Floats:
    """Each case's share in a logistic regression that adds `kernel @ shares` to the logits.

    It is fitted by repeated least squares. The loss's curvature is at most 1/2, so one matrix serves.
    """
    inverse = np.linalg.inv(kernel + np.diag(2 / weights))
    shares = np.zeros_like(labels)
    for _ in range(_STEPS):
        shift = kernel @ shares
        shares = inverse @ (shift + 2 * (labels - softmax(logits + shift)))
    return shares
