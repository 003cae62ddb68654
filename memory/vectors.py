"""Each case's vector under one embedder, computed when first needed and kept in the record's file."""

import json
import logging
import sqlite3
import uuid
from collections.abc import Callable, Iterator, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .database import Database

Matrix = NDArray[np.float32]
# What an index finds for one query: serials with their cosines, the most promising first.
Hits = dict[int, float]

_PROBE = "The battery lasted a week. 服务很周到。"
_CHUNK = 256  # embedded and saved at a time, so an interruption loses little
_BATCH = 2000  # Chroma takes at most 5,461
# Enough for a shipped model and a user's own to take turns, each with vectors and scores.
_KEPT_EMBEDDERS = 4
_WORTH_A_NOTICE = 1000
_JOINED = """FROM json_each(?) JOIN cases ON cases.serial = value
    LEFT JOIN vectors ON vectors.serial = value AND embedder = ?"""
_log = logging.getLogger(__name__)


class Vectors:
    """An embedder is known by its name and its vector for one fixed text, as weights can change unnamed.

    Vectors are rounded to 16 bits before any use, so a fresh one equals a stored one.
    """

    def __init__(self, database: Database, name: str, embed: Callable[[list[str]], ArrayLike]) -> None:
        self._database = database
        self._embed = embed
        # Random, so that it also tells this record from any other that an index was built for.
        self.key = self._register(name, np.asarray(embed([_PROBE]), "<f4")[0])

    def in_batches(self, after: int, up_to: int) -> Iterator[dict[int, Matrix]]:
        """The vectors of a range of serials, in order."""
        with self._database.reading() as connection:
            select = "SELECT serial FROM cases WHERE serial > ? AND serial <= ? ORDER BY serial"
            serials = [serial for (serial,) in connection.execute(select, (after, up_to))]
        self.announce(serials)
        return filter(None, (self.of(serials[n : n + _BATCH]) for n in range(0, len(serials), _BATCH)))

    def case_id(self, serial: int) -> str | None:
        with self._database.reading() as connection:
            row = connection.execute("SELECT id FROM cases WHERE serial = ?", (serial,)).fetchone()
        return row["id"] if row else None

    def of(self, serials: Sequence[int]) -> dict[int, Matrix]:
        """The vectors by serial, in order. Forgotten cases are left out."""
        found: dict[int, Matrix] = {}
        for start in range(0, len(serials), _CHUNK):
            blobs = self._blobs(serials[start : start + _CHUNK])
            found |= {serial: np.frombuffer(blob, "<f2").astype(np.float32) for serial, blob in blobs.items()}
        return found

    def announce(self, serials: Sequence[int]) -> None:
        """Explain the wait if many of these have yet to be embedded, as after an upgrade."""
        with self._database.reading() as connection:
            (missing,) = connection.execute(
                f"SELECT count(*) {_JOINED} WHERE vector IS NULL", self._values(serials)
            ).fetchone()
        if missing >= _WORTH_A_NOTICE:
            _log.warning("Reading %s stored cases that this model has not seen yet.", f"{missing:,}")

    def _blobs(self, serials: Sequence[int]) -> dict[int, bytes]:
        with self._database.reading() as connection:
            rows = connection.execute(
                f"SELECT cases.serial, text, vector {_JOINED}", self._values(serials)
            ).fetchall()
        blobs = {serial: blob for serial, _, blob in rows}
        if missing := {serial: text for serial, text, blob in rows if blob is None}:
            vectors = np.asarray(self._embed(list(missing.values())), "<f2")
            fresh = {serial: vector.tobytes() for serial, vector in zip(missing, vectors, strict=True)}
            self._keep(fresh)
            blobs |= fresh
        return {serial: blobs[serial] for serial in serials if serial in blobs}

    def _values(self, serials: Sequence[int]) -> tuple[str, str]:
        return json.dumps(list(serials)), self.key

    def _keep(self, blobs: dict[int, bytes]) -> None:
        if self._database.read_only:
            return
        with self._database.writing() as connection:
            # Another process may have forgotten the case, or dropped the embedder, meanwhile.
            connection.executemany(
                "INSERT OR IGNORE INTO vectors SELECT serial, key, ? FROM cases, embedders "
                "WHERE serial = ? AND key = ?",
                [(blob, serial, self.key) for serial, blob in blobs.items()],
            )

    def _register(self, name: str, probe: Matrix) -> str:
        with self._database.reading() as connection:
            key = _known_key(connection, name, probe)
        if key or self._database.read_only:
            return key or uuid.uuid4().hex
        with self._database.writing() as connection:
            key = _known_key(connection, name, probe) or uuid.uuid4().hex
            connection.execute(
                "INSERT OR IGNORE INTO embedders VALUES (?, ?, ?)", (key, name, probe.tobytes())
            )
            connection.execute(
                "DELETE FROM embedders WHERE rowid <= (SELECT max(rowid) FROM embedders) - ?",
                (_KEPT_EMBEDDERS,),
            )
        return key


def _known_key(connection: sqlite3.Connection, name: str, probe: Matrix) -> str | None:
    for key, blob in connection.execute(
        "SELECT key, probe FROM embedders WHERE name = ?", (name,)
    ).fetchall():
        known = np.frombuffer(blob, "<f4")
        # Hosted embedders answer a little differently each time.
        if known.shape == probe.shape and np.linalg.norm(known - probe) < 0.01:
            return str(key)
    return None
