"""The record of cases: adding, reading and forgetting them. It needs no model."""

import json
import sqlite3
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from threeq.core import Query

from .case import PERSON, Case, text_key
from .database import Database
from .index_folder import IndexFolder

_VISIBLE = "serial <= :snapshot AND (replaced_by IS NULL OR replaced_by > :snapshot)"
_LISTED = "IN (SELECT value FROM json_each(:listed))"


class State(NamedTuple):
    """It changes whenever a case is added or forgotten, and `of_people` whenever that is a person's."""

    snapshot: int
    rows: int
    of_people: tuple[int, ...]


class CaseRecord:
    """Every stored case gets the next serial number. A snapshot is a serial: later cases are unseen."""

    def __init__(self, folder: str | Path, read_only: bool = False) -> None:
        self.database = Database(Path(folder), read_only)

    def add(self, cases: Iterable[Case]) -> int:
        """Store all of the cases or none, and return how many were news."""
        cases = list(cases)  # before the lock is taken, as making them may be slow
        with self.database.writing() as connection:
            return sum(_store(connection, case) for case in cases)

    def forget(self, texts: Iterable[str]) -> int:
        """Erase all cases of the texts, past ones too, and return how many current ones there were."""
        keys = {"listed": json.dumps([text_key(text) for text in texts])}
        self.database.check_writable()
        index = IndexFolder(self.database.folder)
        with index.lock, self.database.writing() as connection:
            gone = connection.execute(f"SELECT replaced_by FROM cases WHERE text_key {_LISTED}", keys)
            count = sum(row["replaced_by"] is None for row in gone)
            if count:
                # A vector tells much of its text, and Chroma keeps deleted ones. The index goes first: after
                # an interruption the case must still be there, to be forgotten again.
                index.erase()
            connection.execute(f"DELETE FROM cases WHERE text_key {_LISTED}", keys)
        self.database.scrub()
        return count

    def snapshot(self) -> int:
        with self.database.reading() as connection:
            return int(connection.execute("SELECT coalesce(max(serial), 0) FROM cases").fetchone()[0])

    def state(self) -> State:
        select = "SELECT (SELECT coalesce(max(serial), 0) FROM {0}), (SELECT count(*) FROM {0})"
        with self.database.reading() as connection:
            everyones = connection.execute(select.format("cases")).fetchone()
            peoples = connection.execute(select.format("cases WHERE decided_by = :by"), {"by": PERSON})
            return State(everyones[0], everyones[1], tuple(peoples.fetchone()))

    def cases(self) -> list[Case]:
        """The current cases, oldest first."""
        return list(self._select("1", None).values())

    def with_id(self, case_id: str) -> Case | None:
        return next(iter(self._select("id = :id", None, id=case_id).values()), None)

    def at(self, serials: Iterable[int], snapshot: int | None = None) -> dict[int, Case]:
        """Those of the serials whose cases were current at the snapshot."""
        return self._select(f"serial {_LISTED}", snapshot, listed=json.dumps(list(serials)))

    def quoting(self, text: str) -> list[Case]:
        """The cases whose text or dialogue contains `text`."""
        in_json = json.dumps(text, ensure_ascii=False)[1:-1]
        found = self._select("instr(text, :text) OR instr(turns, :json)", None, text=text, json=in_json)
        return list(found.values())

    def by_people(self, snapshot: int | None = None, latest: int = sys.maxsize) -> dict[int, Case]:
        """The latest cases that people labelled, by serial."""
        theirs = f"SELECT serial FROM cases WHERE decided_by = :person AND {_VISIBLE} ORDER BY serial DESC"
        return self._select(f"serial IN ({theirs} LIMIT :latest)", snapshot, person=PERSON, latest=latest)

    def corrections(self, queries: Sequence[Query], snapshot: int | None = None) -> list[Case | None]:
        """A person's latest label for each text. One given for another field counts if it is all there is."""
        keys = [text_key(query.text) for query in queries]
        labelled: dict[str, list[Case]] = {}
        for case in self._select(f"text_key {_LISTED}", snapshot, listed=json.dumps(keys)).values():
            if case.by_person:
                labelled.setdefault(text_key(case.text), []).append(case)
        return [
            _fittest(labelled.get(key, []), query.field) for key, query in zip(keys, queries, strict=True)
        ]

    def _select(self, condition: str, snapshot: int | None, **values: object) -> dict[int, Case]:
        values["snapshot"] = sys.maxsize if snapshot is None else snapshot
        with self.database.reading() as connection:
            select = f"SELECT * FROM cases WHERE ({condition}) AND {_VISIBLE} ORDER BY serial"
            rows = connection.execute(select, values).fetchall()
        return _by_serial(rows)


def _fittest(cases: list[Case], field: str | None) -> Case | None:
    fitting = [case for case in cases if case.field in (None, field)] or cases
    return fitting[-1] if fitting else None


def _by_serial(rows: Iterable[sqlite3.Row]) -> dict[int, Case]:
    return {row["serial"]: Case.model_validate({**row, "turns": json.loads(row["turns"])}) for row in rows}


def _store(connection: sqlite3.Connection, case: Case) -> bool:
    key = text_key(case.text)
    select = "SELECT * FROM cases WHERE text_key = ? AND replaced_by IS NULL ORDER BY serial"
    current = _by_serial(connection.execute(select, (key,)))
    if not case.by_person and any(old.by_person for old in current.values()):
        return False
    replaced = {serial: old for serial, old in current.items() if _retires(case, old)}
    for old in replaced.values():
        # A bare label keeps the dialogue that argued for it, and drops one that argued for another.
        if case.by_person and not case.turns and old.polarity == case.polarity:
            case = case.model_copy(update={"turns": old.turns})
    if _already_holds(case, list(current.values())):
        return False
    turns = json.dumps([turn.model_dump() for turn in case.turns], ensure_ascii=False)
    new = connection.execute(
        "INSERT INTO cases (id, text_key, text, field, polarity, decided_by, turns) VALUES (?,?,?,?,?,?,?)",
        (case.id, key, case.text, case.field, case.polarity, case.decided_by, turns),
    ).lastrowid
    connection.executemany("UPDATE cases SET replaced_by = ? WHERE serial = ?", [(new, s) for s in replaced])
    return True


def _retires(new: Case, old: Case) -> bool:
    """A person's label also retires what models said in other fields, and, if it is for every field, the
    labels that contradict it. They would go on voting, and be shown to an LLM.
    """
    overrules = new.by_person and new.field is None and new.polarity != old.polarity
    return new.id == old.id or new.by_person > old.by_person or overrules


def _already_holds(case: Case, current: list[Case]) -> bool:
    """Whether the case is stored, and no label given since for another field contradicts it."""
    return case in current and all(new.polarity == case.polarity for new in current[current.index(case) :])
