"""Search by comparing with every vector, for read-only folders, which Chroma cannot open."""

import threading

import numpy as np

from .vectors import Matrix, Vectors

_BLOCK = 4096


class ExactIndex:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._serials: list[int] = []
        self._blocks: list[Matrix] = []

    def nearest(self, vectors: Vectors, snapshot: int, queries: Matrix, count: int) -> list[dict[int, float]]:
        """Up to `count` serials for each query, with their cosines. Some may be later than the snapshot."""
        with self._lock:
            self._load(vectors, snapshot)
            if not self._serials:
                return [{} for _ in queries]
            cosines = np.hstack([queries @ block.T for block in self._blocks])
        count = min(count, cosines.shape[1])
        return [
            {self._serials[i]: float(row[i]) for i in row.argpartition(-count)[-count:]} for row in cosines
        ]

    def _load(self, vectors: Vectors, snapshot: int) -> None:
        serials = vectors.serials(after=self._serials[-1] if self._serials else 0, up_to=snapshot)
        vectors.announce(serials)
        for start in range(0, len(serials), _BLOCK):
            if block := vectors.of(serials[start : start + _BLOCK]):
                self._blocks.append(np.stack(list(block.values())))
                self._serials.extend(block)
