"""Where a run's texts come from, and which columns hold what."""

import hashlib
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from contextlib import AbstractContextManager, closing, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from threeq.core import Analysis

from ..files import (
    STANDARD_INPUT,
    Record,
    Table,
    as_text,
    column_named,
    find_text_column,
    looks_like_header,
    read_table,
)

if TYPE_CHECKING:
    from ..analyzer import Analyzer


@dataclass(frozen=True)
class Columns:
    text: str
    field: str | None = None
    target: str | None = None

    def query(self, record: Record) -> dict[str, Any]:
        hints = {"field": self.field, "target": self.target}
        given = {key: (as_text(record.get(column)) or "").strip() for key, column in hints.items() if column}
        return {"text": as_text(record.get(self.text))} | {key: hint for key, hint in given.items() if hint}

    def others(self, record: Record) -> Record:
        return {column: cell for column, cell in record.items() if column != self.text}


@dataclass(frozen=True, kw_only=True)
class Source:
    """A file, standard input as "-", or with no path the `texts` themselves."""

    path: Path | None = None
    texts: tuple[str, ...] = ()
    name: str | None = None
    text_column: str | None = None
    field_column: str | None = None
    header: bool = True
    encoding: str | None = None
    sheet: str | None = None

    @property
    def repeatable(self) -> bool:
        """Whether it can be read twice, which a pipe cannot."""
        return self.path is None or (self.path != STANDARD_INPUT and self.path.is_file())

    def open(self) -> AbstractContextManager[Table]:
        if self.path is None:
            return nullcontext(Table("--text", "text", ["text"], ({"text": text} for text in self.texts)))
        has_columns = self.field_column is not None or self.text_column is not None
        return read_table(
            self.path, self.encoding, self.header, sheet=self.sheet, has_columns=has_columns, name=self.name
        )

    def digest(self) -> str:
        """Changes with the content."""
        if self.path is None:
            return repr(self.texts)
        with self.path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()

    def columns(self, table: Table) -> Columns:
        """Find the columns, and add to the table's notes what was assumed."""
        text = find_text_column(table, self.text_column)
        if self.text_column is None and len(table.columns) > 1:
            table.notes.append(f"reading the texts in column {text!r}")
        if self.header and table.format in ("csv", "tsv", "xlsx") and not looks_like_header(table.columns):
            table.notes.append("the first row is taken as the header; if it is data, add --no-header")
        field = column_named(table, self.field_column, "--field-column") if self.field_column else None
        target = next((c for c in table.columns if c.casefold() == "target" and c != text), None)
        return Columns(text, field, target)


def answers(
    analyzer: "Analyzer", records: Iterable[Record], columns: Columns, first_row: int = 1
) -> Generator[tuple[Record, Analysis]]:
    """Each record with its result, holding only the records that the analyzer has read ahead."""
    waiting: deque[Record] = deque()

    def queries() -> Iterator[dict[str, Any]]:
        for record in records:
            waiting.append(record)
            yield columns.query(record)

    with closing(analyzer.analyze_all(queries())) as analyses:
        for row, analysis in enumerate(analyses, first_row):
            record = waiting.popleft()
            analysis.row, analysis.input = row, columns.others(record)
            yield record, analysis
