"""Reading back any result file that threeq writes, also after people have edited it."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from threeq.core import Analysis, InputError

from .columns import as_text, find_text_column
from .formulas import unguarded
from .polarities import is_blank, read_polarity
from .reading import FORMATS, read_table
from .result_columns import VERSION, generations, names_added
from .table import Record, Table

CORRECTED = "correction"  # `decided_by` of a row whose correction cell is filled
_TEXTS = ("what", "why", "how", "decided_by", "error", "field")


def read_results(
    path: str | Path, encoding: str | None = None, text_column: str | None = None
) -> Iterator[Analysis]:
    """The results in a file, or in the folder of a Ray run. A filled correction replaces the polarity."""
    path = Path(path)
    files = sorted(file for file in path.iterdir() if file.suffix in FORMATS) if path.is_dir() else [path]
    if not files:
        raise InputError(f"{path} holds no result files")
    for file in files:
        with read_table(file, encoding, has_columns=True) as table:
            yield from table_results(table, text_column)


def table_results(table: Table, text_column: str | None = None) -> Iterator[Analysis]:
    if table.format == "jsonl" and not table.columns:
        return
    if not (ours := names_added(table.columns)):
        raise InputError(f"{table.name} holds no results; make them with: threeq analyze FILE -o RESULTS")
    nested = table.format == "jsonl" and "input" in table.columns
    text_column = "text" if nested else find_text_column(table, text_column)
    # In JSON Lines the key is added by hand, perhaps only below the lines that gave the columns.
    correction = ours.get("correction", "correction")
    for number, record in enumerate(table.rows, 1):
        place = f"{table.name}, row {number}"
        _check_version(record.get("format") if nested else table.result_version, table.name)
        try:
            fields = record if nested else _fields(record, ours, text_column, table.format in ("csv", "tsv"))
            analysis = Analysis.model_validate(fields)
        except ValidationError as error:
            fault = error.errors()[0]
            raise InputError(
                f"{place}: {fault['loc'][0]} is not as threeq wrote it ({fault['msg']})"
            ) from None
        except (json.JSONDecodeError, RecursionError):
            raise InputError(f"{place}: the quads or cases cell is not as threeq wrote it") from None
        analysis.row = analysis.row or number
        yield _corrected(analysis, record.get(correction), place)


def _check_version(version: Any, name: str) -> None:
    if version is not None and str(version) != str(VERSION):
        raise InputError(
            f"{name} has result format {version} and this threeq reads {VERSION}; upgrade threeq"
        )


def _fields(record: Record, ours: dict[str, str], text_column: str, delimited: bool) -> Record:
    def text(cell: Any) -> str | None:
        return unguarded(cell) if delimited else as_text(cell)

    cells = {key: record[column] for key, column in ours.items() if record.get(column) not in (None, "")}
    fields: Record = {key: text(cell) if key in _TEXTS else cell for key, cell in cells.items()}
    for key in ("quads", "cases"):
        if isinstance(fields.get(key), str):
            fields[key] = json.loads(fields[key])
    if isinstance(fields.get("confidence"), str):
        fields["confidence"] = _plain_number(fields["confidence"])
    if "polarity" in fields:
        fields["polarity"] = read_polarity(fields["polarity"]) or fields["polarity"]
    others = record.keys() - {text_column, *ours.values()}
    return fields | {
        "text": text(record.get(text_column)),
        "input": {
            column: text(cell) if delimited else cell for column, cell in record.items() if column in others
        },
    }


def _plain_number(cell: str) -> str:
    """Excel saves a CSV file's numbers as it shows them, such as "0,97" or "97%"."""
    number = cell.replace(",", ".").strip()
    return f"{number[:-1].strip()}e-2" if number.endswith("%") else number


def _corrected(analysis: Analysis, cell: Any, place: str) -> Analysis:
    if not is_blank(cell) and not read_polarity(cell):
        raise InputError(f"{place}: the correction {cell!r} is not negative, neutral or positive")
    # Results that were analysed again hold their earlier corrections among the user's columns.
    earlier = generations(analysis.input, "correction").values() if names_added(analysis.input) else ()
    cells = [cell, *(analysis.input[column] for column in earlier)]
    if polarity := next(filter(None, map(read_polarity, cells)), None):
        return analysis.model_copy(update={"polarity": polarity, "confidence": None, "decided_by": CORRECTED})
    return analysis
