"""How people's labels move the embedded reader's answers for similar texts, without retraining.

A head fitted to the cases corrects the reader on texts of their kind. Then any case that a text nearly
rewords votes for its own label, so a single correction already reaches its kin.
"""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from langchain_core.embeddings import Embeddings
from numpy.typing import ArrayLike

from threeq.core import POLARITIES, Analysis, Floats, RecalledCase, unit_rows, width

from .everyday_texts import EVERYDAY_TEXTS
from .residual_head import ResidualHead

if TYPE_CHECKING:
    from threeq.memory import Case

# The head is fitted anew in each run, at a cost that grows with the cube of this.
_HEAD_CASES = 2000
_VOTERS, _LISTED = 5, 3
# A vote grows from nothing to full over each range. The reader's own answer is one vote.
_COSINE_RANGE, _SHARED_WORDS_RANGE, _FULL_VOTE = (0.65, 0.85), (0.5, 0.75), 3
_LEAST_MOVE = 0.02
_WORD = re.compile(r"[\u3400-\u9fff]|[^\W\u3400-\u9fff]+")


class Adaptation:
    """`vectors` and `probabilities` are the reader's, a row for each case. The latest case comes last."""

    def __init__(
        self, cases: Sequence["Case"], vectors: ArrayLike, probabilities: ArrayLike, embeddings: Embeddings
    ) -> None:
        everyday = np.asarray(embeddings.embed_documents(list(EVERYDAY_TEXTS)), np.float32)
        self._centre = everyday.mean(0)
        self._cases = cases
        self._vectors = np.asarray(vectors, np.float32)
        self._centred = self._centre_on_everyday(self._vectors)
        self._probabilities = np.asarray(probabilities, np.float32)
        self._labels = np.array([[case.polarity == p for p in POLARITIES] for case in cases], np.float32)
        latest = [rows[-_HEAD_CASES:] for rows in (self._centred, self._probabilities, self._labels)]
        self._head = ResidualHead(self._centre_on_everyday(everyday), *latest)

    def apply(
        self, analyses: Sequence[Analysis], vectors: ArrayLike, probabilities: ArrayLike
    ) -> list[Analysis]:
        """The reader's analyses, moved. Those that did move list their nearest cases."""
        vectors, before = np.asarray(vectors, np.float32), np.asarray(probabilities, np.float32)
        centred = self._centre_on_everyday(vectors)
        cosines = centred @ self._centred.T
        count = min(_VOTERS, len(self._cases))
        adapted = []
        for row, (analysis, after) in enumerate(
            zip(analyses, self._head.correct(centred, before), strict=True)
        ):
            nearest = cosines[row].argpartition(-count)[-count:]
            votes = sum(
                self._vote(case, analysis.text or "", cosines[row, case], before[row]) for case in nearest
            )
            if np.abs(after - before[row] + votes).max() >= _LEAST_MOVE:
                listed = [
                    self._cases[case].recalled(float(vectors[row] @ self._vectors[case])) for case in nearest
                ]
                analysis = _moved(analysis, after + votes, listed)
            adapted.append(analysis)
        return adapted

    def _centre_on_everyday(self, vectors: Floats) -> Floats:
        """Raw cosines are high for any two texts. Topic and sentiment, the two halves, count alike."""
        halves = np.hsplit(vectors - self._centre, 2)
        centred: Floats = unit_rows(np.hstack([unit_rows(half) for half in halves]))
        return centred

    def _vote(self, case: int, text: str, cosine: float, probabilities: Floats) -> Floats:
        """Near vectors may share only their grammar, and shared words may hide a "not". So a vote needs
        both, and that the reader sees the two texts alike.
        """
        weight = _FULL_VOTE * np.interp(cosine, _COSINE_RANGE, (0, 1))
        if weight:
            weight *= np.interp(_shared_words(text, self._cases[case].text), _SHARED_WORDS_RANGE, (0, 1))
            weight *= np.minimum(probabilities, self._probabilities[case]).sum() ** 2
        return np.asarray(weight * self._labels[case], np.float32)


def _shared_words(first: str, second: str) -> float:
    """From 0 to 1. Longer words count for more, and each Chinese character is a word."""
    ours, theirs = set(_WORD.findall(first.casefold())), set(_WORD.findall(second.casefold()))
    return 2 * width("".join(ours & theirs)) / max(1, width("".join([*ours, *theirs])))


def _moved(analysis: Analysis, votes: Floats, cases: list[RecalledCase]) -> Analysis:
    polarity = POLARITIES[votes.argmax()]
    # The reader's What and Why quote an opinion that agrees with its own answer.
    quotes = {} if polarity == analysis.polarity else {"what": None, "why": None}
    listed = sorted(cases, key=lambda case: -case.similarity)[:_LISTED]
    confidence = round(float(votes.max() / votes.sum()), 4)
    return analysis.model_copy(
        update={"polarity": polarity, "confidence": confidence, "cases": listed, **quotes}
    )
