"""The shape of a result table: the user's columns, then ours."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from threeq.core import Analysis, InputError

from .limits import MAX_COLUMNS
from .result_columns import names_to_add
from .table import Record, Table


@dataclass
class Survey:
    """What a pass over a whole table found. It also meets any broken line before a model is paid."""

    rows: int = 0
    types: dict[str, set[type]] = field(default_factory=dict)
    largest: dict[str, int] = field(default_factory=dict)


def survey(table: Table) -> Survey:
    rows = 0
    types: dict[str, set[type]] = defaultdict(set, {column: set() for column in table.columns})
    largest: dict[str, int] = defaultdict(int)
    for record in table.rows:
        rows += 1
        if table.format not in ("jsonl", "xlsx"):
            continue  # all text, or typed by a schema
        for column, cell in record.items():
            types[column].add(type(cell))
            if type(cell) is int:
                largest[column] = max(largest[column], abs(cell))
        if len(types) > MAX_COLUMNS:
            raise InputError(f"{table.name} has over {MAX_COLUMNS:,} different keys, which is the limit")
    return Survey(rows, {column: kinds - {type(None)} for column, kinds in types.items()}, dict(largest))


@dataclass
class Layout:
    source: Table
    survey: Survey
    text_column: str
    quads: bool = False
    # What a writer had to change to fit its format, for the user to know.
    notes: list[str] = field(default_factory=list)

    @cached_property
    def theirs(self) -> list[str]:
        return list(self.survey.types)

    @cached_property
    def ours(self) -> dict[str, str]:
        return names_to_add(self.theirs)

    @property
    def their_headings(self) -> list[str]:
        return [self.source.headings.get(column, column) for column in self.theirs]

    def their_cells(self, record: Record) -> list[Any]:
        return [record.get(column) for column in self.theirs]

    def our_cells(self, analysis: Analysis) -> list[Any]:
        cells = analysis.model_dump(exclude={"input", "text"})
        cells |= {"cases": cells["cases"] or None, "text_column": self.text_column, "correction": None}
        return [cells[key] for key in self.ours]
