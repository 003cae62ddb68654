"""What a stopped run has already paid for, kept beside its output until it succeeds."""

import sqlite3
import threading
from hashlib import blake2b
from pathlib import Path

from threeq.core import ThreeqError

_VERSION = 1


class Journal:
    """Each entry is on disk when `__setitem__` returns, so `kill -9` loses nothing.

    Entries are seen only under the `scope` that they were written in. A run with other options
    therefore meets none of them, and going back to the first options finds them all again.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self.scope = ""
        self._lock = threading.Lock()
        self._database: sqlite3.Connection | None = None
        self._closed = False

    @property
    def used(self) -> bool:
        return self._database is not None

    def get(self, key: str) -> str | None:
        if self._database is None and not self.path.exists():
            return None
        found = self._execute("SELECT value FROM entries WHERE key = ?", self._scoped(key))
        return found[0] if found else None

    def __setitem__(self, key: str, value: str) -> None:
        self._execute("INSERT OR REPLACE INTO entries VALUES (?, ?)", self._scoped(key), value)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            if self._database:
                self._database.close()

    def delete(self) -> None:
        self.close()
        for ending in ("-wal", ""):
            Path(f"{self.path}{ending}").unlink(missing_ok=True)

    def _scoped(self, key: str) -> bytes:
        return blake2b(f"{_VERSION}\0{self.scope}\0{key}".encode(), digest_size=16).digest()

    def _execute(self, statement: str, *values: object) -> tuple[str] | None:
        with self._lock:
            if self._closed:  # a call that was still in flight when the run stopped
                return None
            try:
                self._database = self._database or self._connect()
                found: tuple[str] | None = self._database.execute(statement, values).fetchone()
            except sqlite3.OperationalError as error:
                raise ThreeqError(f"cannot write {self.path}: {error}") from None
            except sqlite3.DatabaseError as error:
                raise ThreeqError(f"{self.path} is damaged ({error}); delete it to start afresh") from None
            return found

    def _connect(self) -> sqlite3.Connection:
        database = sqlite3.connect(self.path, isolation_level=None, check_same_thread=False)
        # With an exclusive lock the log needs no shared memory, so it works on network drives too.
        database.executescript(
            f"""PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
            PRAGMA user_version = {_VERSION};
            CREATE TABLE IF NOT EXISTS entries (key BLOB PRIMARY KEY, value TEXT NOT NULL);"""
        )
        return database
