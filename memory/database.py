"""The SQLite file of a memory folder: its format, its transactions and its errors."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from threeq.core import InputError, ThreeqError

FORMAT_VERSION = 1
_APPLICATION_ID = int.from_bytes(b"3Qmm")
_LOCK_WAIT_SECONDS = 120
# Rows are only appended, and `replaced_by` is the serial of the row that took one's place, so the
# store as it was at any serial can still be read. Vectors are a cache: any of them can be made again.
_SCHEMA = f"""
CREATE TABLE cases (
    serial INTEGER PRIMARY KEY AUTOINCREMENT, replaced_by INTEGER, id TEXT NOT NULL, text_key TEXT NOT NULL,
    text TEXT NOT NULL, field TEXT, polarity TEXT NOT NULL, decided_by TEXT NOT NULL, turns TEXT NOT NULL);
CREATE INDEX cases_by_text ON cases (text_key);
CREATE INDEX cases_by_decider ON cases (decided_by, serial, replaced_by);
CREATE TABLE embedders (key TEXT PRIMARY KEY, name TEXT NOT NULL, probe BLOB NOT NULL);
CREATE TABLE vectors (
    serial INTEGER REFERENCES cases ON DELETE CASCADE, embedder TEXT REFERENCES embedders ON DELETE CASCADE,
    vector BLOB NOT NULL, PRIMARY KEY (serial, embedder));
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION}
"""


class Database:
    """Each transaction has its own connection, so threads can share this and nothing needs closing.

    The journal is SQLite's default one: a write-ahead log would keep forgotten text, and it works on
    neither read-only folders nor network drives.
    """

    def __init__(self, folder: Path, read_only: bool) -> None:
        self.folder = folder
        self._file = folder.resolve() / "cases.sqlite3"
        if self._file.exists():
            read_only = read_only or not all(os.access(path, os.W_OK) for path in (folder, self._file))
        elif read_only:
            raise InputError(f"{folder} holds no memory. Start one with `threeq memory add` or `correct`.")
        else:
            self._create_file()
        self.read_only = read_only
        self._check_format()

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        with self._connected() as connection, connection:
            connection.execute("BEGIN")
            yield connection

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """One transaction: on disk when the block ends, or else not there at all."""
        self.check_writable()
        with self._connected() as connection, connection:
            connection.execute("BEGIN IMMEDIATE")
            yield connection

    def check_writable(self) -> None:
        if self.read_only:
            raise ThreeqError(f"the memory in {self.folder} is read-only. Copy it to a writable folder.")

    def scrub(self) -> None:
        """Write the file anew, since SQLite leaves copies of moved rows in the gaps of its pages."""
        with self._connected() as connection:
            connection.execute("VACUUM")

    @contextmanager
    def _connected(self) -> Iterator[sqlite3.Connection]:
        # Readers open for writing too where they may, to roll back what a killed writer left.
        uri = f"{self._file.as_uri()}?mode=rw"
        try:
            with closing(sqlite3.connect(uri, timeout=_LOCK_WAIT_SECONDS, uri=True)) as connection:
                connection.row_factory = sqlite3.Row
                for pragma in ("synchronous = EXTRA", "secure_delete = ON", "foreign_keys = ON"):
                    connection.execute(f"PRAGMA {pragma}")
                yield connection
        except sqlite3.OperationalError as error:
            raise ThreeqError(
                f"cannot use the memory in {self.folder}: {error}. Its stored cases are unharmed."
            ) from error
        except sqlite3.DatabaseError as error:
            raise InputError(f"{self._file} is damaged ({error}). Restore it from a backup.") from error

    def _create_file(self) -> None:
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            self._file.touch()
        except OSError as error:
            raise InputError(
                f"cannot start a memory in {self.folder}: {error.strerror}. Name a writable folder."
            ) from error

    def _check_format(self) -> None:
        with self.reading() as connection:
            empty = _is_empty(connection)
        with self.writing() if empty else self.reading() as connection:
            if _is_empty(connection):
                for statement in _SCHEMA.split(";"):
                    connection.execute(statement)
            (application,) = connection.execute("PRAGMA application_id").fetchone()
            (version,) = connection.execute("PRAGMA user_version").fetchone()
        if application != _APPLICATION_ID:
            raise InputError(f"{self._file} belongs to another program. Name another folder.")
        if version > FORMAT_VERSION:
            raise InputError(
                f"the memory in {self.folder} has format {version}, and this threeq reads up to "
                f"{FORMAT_VERSION}. Upgrade threeq."
            )


def _is_empty(connection: sqlite3.Connection) -> bool:
    return connection.execute("SELECT 1 FROM sqlite_master").fetchone() is None
