"""Search by comparing with every vector, for read-only folders, which Chroma cannot open."""

import threading

import numpy as np

from .vectors import Hits, Matrix, Vectors


class ExactIndex:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._serials: list[int] = []
        self._blocks: list[Matrix] = []

    def nearest(self, vectors: Vectors, snapshot: int, queries: Matrix, count: int) -> list[Hits]:
        """Up to `count` hits for each query. Some may be later than the snapshot."""
        with self._lock:
            for block in vectors.in_batches(after=self._serials[-1] if self._serials else 0, up_to=snapshot):
                self._blocks.append(np.stack(list(block.values())))
                self._serials.extend(block)
            if not self._serials:
                return [{} for _ in queries]
            cosines = np.hstack([queries @ block.T for block in self._blocks])
        return [self._hits(row, min(count, len(row))) for row in cosines]

    def _hits(self, cosines: Matrix, count: int) -> Hits:
        nearest = cosines.argpartition(-count)[-count:]
        return {self._serials[i]: float(cosines[i]) for i in nearest[cosines[nearest].argsort()[::-1]]}
