"""Writing results as Parquet, with the types that the user's columns had."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import date, datetime, time, timedelta
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from threeq.core import Analysis

from .columns import as_text
from .layout import Layout
from .result_columns import VERSION, VERSION_KEY
from .table import Record
from .writing import Write

_GROUP_ROWS = 4096
_TEXT, _NUMBER, _WHOLE = pa.string(), pa.float64(), pa.int64()
_SPAN = pa.struct({"text": _TEXT, "start": _WHOLE, "end": _WHOLE})
_QUAD = {"aspect": _SPAN, "opinion": _SPAN, "category": _TEXT, "polarity": _TEXT, "confidence": _NUMBER}
_CASE = {"id": _TEXT, "text": _TEXT, "polarity": _TEXT, "similarity": _NUMBER}
_OUR_TYPES = {
    "row": _WHOLE,
    "confidence": _NUMBER,
    "quads": pa.list_(pa.struct(_QUAD)),
    "cases": pa.list_(pa.struct(_CASE)),
}
_TYPES_BY_CELLS: dict[frozenset[type], Any] = {
    frozenset(): _TEXT,
    frozenset({str}): _TEXT,
    frozenset({bool}): pa.bool_(),
    frozenset({int}): _WHOLE,
    frozenset({float}): _NUMBER,
    frozenset({int, float}): _NUMBER,
    frozenset({date}): pa.date32(),
    frozenset({datetime}): pa.timestamp("us"),
    frozenset({date, datetime}): pa.timestamp("us"),
    frozenset({time}): pa.time64("us"),
    frozenset({timedelta}): pa.duration("us"),
}


@contextmanager
def write_parquet(path: Path, layout: Layout) -> Iterator[Write]:
    source = layout.source.arrow_schema
    if source is None:
        source = pa.schema([(column, _type_of(layout, column)) for column in layout.theirs])
    ours = [pa.field(name, _OUR_TYPES.get(key, _TEXT)) for key, name in layout.ours.items()]
    schema = pa.schema([*source, *ours], (source.metadata or {}) | {VERSION_KEY.encode(): str(VERSION)})
    rows: list[list[Any]] = []

    with path.open("wb") as file, pq.ParquetWriter(file, schema, compression="zstd") as writer:

        def flush() -> None:
            columns = [
                _array(cells, f.type) for cells, f in zip(zip(*rows, strict=True), schema, strict=True)
            ]
            writer.write_table(pa.table(columns, schema=schema))
            rows.clear()

        def write(record: Record, analysis: Analysis) -> None:
            rows.append(layout.their_cells(record) + layout.our_cells(analysis))
            if len(rows) == _GROUP_ROWS:
                flush()

        yield write
        if rows:
            flush()


def _type_of(layout: Layout, column: str) -> Any:
    kind = _TYPES_BY_CELLS.get(frozenset(layout.survey.types[column]))
    if kind is None or layout.survey.largest.get(column, 0) >= (2**63 if kind == _WHOLE else 2**53):
        layout.notes.append(
            f"column {column!r} is written as text, since no one Parquet type holds its cells"
        )
        return _TEXT
    return kind


def _array(cells: tuple[Any, ...], kind: Any) -> Any:
    convert: Callable[[Any], Any] | None = {_TEXT: as_text, pa.timestamp("us"): _with_time}.get(kind)
    return pa.array(list(map(convert, cells)) if convert else cells, kind)


def _with_time(cell: date | None) -> date | None:
    """A workbook gives a time of midnight as a bare date."""
    return datetime.combine(cell, time()) if type(cell) is date else cell
