"""Chroma as a search index over the record. It holds serials and shortened vectors, and no text."""

import shutil
import threading
import uuid
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, ClassVar

import chromadb
import numpy as np
from chromadb.config import Settings

from threeq.core import ThreeqError

from .index_folder import IndexFolder, Stamp
from .vectors import Hits, Matrix, Vectors

# A quarter of the reader's size, which makes the index as much smaller and quicker to build and to open.
_FOLDED_SIZE = 400
_FORMAT = f"1, Chroma {chromadb.__version__}"
# With the lowest `sync_threshold`, Chroma saves its graph on writing rather than redoing the work on opening.
_GRAPH: Any = {
    "space": "l2",
    "max_neighbors": 24,
    "ef_construction": 128,
    "ef_search": 128,
    "sync_threshold": 2,
}


class ChromaIndex:
    """Brings itself up to date before each search, and is built anew whenever it is in doubt.

    Two processes writing to one Chroma folder lose vectors without an error. So every use holds a
    file lock, and opens the index again if another process wrote to it since.
    """

    _in_use: ClassVar[weakref.WeakValueDictionary[Path, "ChromaIndex"]] = weakref.WeakValueDictionary()
    _in_use_lock = threading.Lock()

    @classmethod
    def of(cls, memory_folder: Path) -> "ChromaIndex":
        """One for each folder: Chroma shares a folder's state in a process until its last client closes."""
        path = memory_folder.resolve()
        with cls._in_use_lock:
            return cls._in_use.setdefault(path, cls(path))

    def __init__(self, memory_folder: Path) -> None:
        self._folder = IndexFolder(memory_folder)
        self._thread_lock = threading.Lock()
        self._opened: Stamp | None = None
        self._close = weakref.finalize(self, lambda: None)

    def nearest(self, vectors: Vectors, snapshot: int, queries: Matrix, count: int) -> list[Hits]:
        """Up to `count` hits for each query. Some may be later than the snapshot.

        The folded vectors give their order, and the whole ones their cosines.
        """
        found = self._search_or_rebuild(vectors, snapshot, _folded(queries), count)
        whole = vectors.of(sorted({serial for serials in found for serial in serials}))
        return [
            {serial: float(whole[serial] @ query) for serial in serials if serial in whole}
            for query, serials in zip(queries, found, strict=True)
        ]

    def _search_or_rebuild(
        self, vectors: Vectors, snapshot: int, queries: Matrix, count: int
    ) -> list[list[int]]:
        with self._thread_lock, self._folder.lock:
            for _ in range(2):
                try:
                    return self._search(vectors, snapshot, queries, count)
                except _ChromaError as error:
                    cause = error.__cause__
                    self._discard()
        raise ThreeqError(f"cannot build the search index in {self._folder.path}: {cause}") from cause

    def _search(self, vectors: Vectors, snapshot: int, queries: Matrix, count: int) -> list[list[int]]:
        stamp = self._open(vectors)
        for batch in vectors.in_batches(after=stamp.last_serial, up_to=snapshot):
            self._append(stamp, batch, vectors.case_id(max(batch)))
        if not stamp.size:
            return [[] for _ in queries]
        with _blaming_chroma():
            found = self._collection.query(queries, n_results=min(count, stamp.size), include=[])
        return [list(map(int, serials)) for serials in found["ids"]]

    def _open(self, vectors: Vectors) -> Stamp:
        stamp = self._folder.stamp()
        if stamp is None or not _fits(stamp, vectors):
            self._discard()
            stamp = Stamp(build=uuid.uuid4().hex, format=_FORMAT, embedder=vectors.key)
        if stamp != self._opened:
            self._close()
            with _blaming_chroma():
                client: Any = chromadb.PersistentClient(self._folder.path / stamp.build, _private_settings())
                self._close = weakref.finalize(self, client.close)
                self._collection = client.get_or_create_collection(
                    "cases", configuration={"hnsw": _GRAPH}, embedding_function=None
                )
                if self._collection.count() != stamp.size:
                    raise ValueError("it has lost vectors")
        self._opened = stamp
        return stamp

    def _append(self, stamp: Stamp, batch: dict[int, Matrix], last_id: str | None) -> None:
        matrix = _folded(np.stack(list(batch.values())))
        # Chroma doesn't notice that a write to its graph files fell short.
        if shutil.disk_usage(self._folder.path).free < 4 * matrix.nbytes + 2**21 + 100 * stamp.size:
            raise ThreeqError(f"the disk is too full for the search index in {self._folder.path}.")
        self._folder.unstamp()
        with _blaming_chroma():
            self._collection.add([str(serial) for serial in batch], matrix)
        stamp.size, stamp.last_serial, stamp.last_id = stamp.size + len(batch), max(batch), last_id
        self._folder.restamp(stamp)

    def _discard(self) -> None:
        self._close()
        self._opened = None
        self._folder.erase()


class _ChromaError(Exception):
    """Chroma failed, rather than the embedder or the record."""


@contextmanager
def _blaming_chroma() -> Iterator[None]:
    try:
        yield
    except (KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # a panic in its Rust core is no Exception
        raise _ChromaError from error


def _folded(vectors: Matrix) -> Matrix:
    """Each vector cut into equal pieces and these summed, which roughly keeps the distances between them."""
    count, size = vectors.shape
    padded = np.pad(vectors, ((0, 0), (0, -size % min(size, _FOLDED_SIZE))))
    return np.asarray(padded.reshape(count, -1, min(size, _FOLDED_SIZE)).sum(1))


def _fits(stamp: Stamp, vectors: Vectors) -> bool:
    # The last id differs if the record was put back from a backup.
    wanted = (_FORMAT, vectors.key, vectors.case_id(stamp.last_serial))
    return (stamp.format, stamp.embedder, stamp.last_id) == wanted


def _private_settings() -> Settings:
    # Named here, or a CHROMA_API_IMPL meant for another program would send the vectors to its server.
    return Settings(chroma_api_impl="chromadb.api.rust.RustBindingsAPI", anonymized_telemetry=False)
