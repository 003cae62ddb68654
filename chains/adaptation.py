"""How people's labels move the embedded reader's answers for similar texts, without retraining."""

from collections.abc import Sequence

import numpy as np
from langchain_core.embeddings import Embeddings
from numpy.typing import ArrayLike

from threeq.core import POLARITIES, Floats, Polarity


class Adaptation:
    def __init__(
        self, embeddings: Embeddings, vectors: ArrayLike, probabilities: ArrayLike, labels: Sequence[Polarity]
    ) -> None:
        self._vectors = np.asarray(vectors, np.float32)
        self._labels = np.eye(len(POLARITIES), dtype=np.float32)[[POLARITIES.index(p) for p in labels]]

    def adjust(self, vectors: ArrayLike, probabilities: ArrayLike) -> tuple[Floats, Floats]:
        """The texts' new probabilities, and each case's pull on each text."""
        pull = 100 * (np.asarray(vectors, np.float32) @ self._vectors.T - 0.98).clip(0)
        votes = np.asarray(probabilities, np.float32) + pull @ self._labels
        return votes / votes.sum(1, keepdims=True), pull
