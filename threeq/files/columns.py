"""Which column holds the texts."""

import base64
import math
import re
from typing import Any

from threeq.core import InputError, has_chinese, width

from .formulas import unguarded
from .json_lines import dump_json
from .names import names_text, plain
from .result_columns import names_added
from .table import Table

_WORDS = re.compile(r"[^\W\d_]{2}[^\w\s]*\s+\S*[^\W\d_]")
_CLEAR_LEAD = 3
_SENTENCE_WIDTH = 15


def as_text(cell: Any) -> str | None:
    """A cell of any type as the text that a person would see in it."""
    if cell is None or isinstance(cell, str):
        return cell
    if isinstance(cell, float) and math.isnan(cell):
        return None
    if isinstance(cell, bytes):
        try:
            return cell.decode()
        except UnicodeDecodeError:
            return base64.b64encode(cell).decode()
    return dump_json(cell) if isinstance(cell, dict | list) else str(cell)


def column_named(table: Table, wanted: str, option: str) -> str:
    """The column that a user means by a name, in any case, or by a number that counts from 1."""
    if wanted in table.columns:
        return wanted
    alike = [column for column in table.columns if column.strip().casefold() == wanted.strip().casefold()]
    if len(alike) == 1:
        return alike[0]
    if wanted.isdecimal() and len(wanted) < 9 and 1 <= int(wanted) <= len(table.columns):
        return table.columns[int(wanted) - 1]
    raise InputError(
        f"{option} {wanted}: {table.name} has no such column; it has {_listed(table, table.columns)}"
    )


def find_text_column(table: Table, wanted: str | None = None) -> str:
    """The column that was asked for, else the one that plainly holds the texts."""
    if not table.columns:
        raise InputError(f"{table.name} is empty")
    if wanted is not None:
        return column_named(table, wanted, "--text-column")
    if (
        certain := _recorded(table)
        or _only(table.columns)
        or _only([c for c in table.columns if plain(c) == "text"])
    ):
        return certain
    if len(candidates := _candidates(table)) == 1:
        return candidates[0]
    raise InputError(
        f"which column of {table.name} holds the texts? "
        f"Name one of {_listed(table, candidates or table.columns)} with --text-column"
    )


def _candidates(table: Table) -> list[str]:
    """The columns with a claim, by their name or by their content, that no other clearly beats."""
    prose = {column: _prose(table, column) for column in table.columns}
    named = [column for column in table.columns if names_text(column) and not _is_numeric(table, column)]
    most = max(prose.values())
    if not named:
        # Names and places have words too, so only real sentences can win by length.
        least = most / _CLEAR_LEAD if most >= _SENTENCE_WIDTH else 0
        return [column for column in table.columns if prose[column] > least]
    best = max(prose[column] for column in named)
    rivals = [column for column in table.columns if prose[column] > max(_CLEAR_LEAD * best, _SENTENCE_WIDTH)]
    return [column for column in named if prose[column] >= best / _CLEAR_LEAD] + rivals


def _only(columns: list[str]) -> str | None:
    return columns[0] if len(columns) == 1 else None


def _recorded(table: Table) -> str | None:
    """A result table says which of its columns was read. No other may stand in for it."""
    recorded = names_added(table.columns).get("text_column")
    named = next(filter(None, (as_text(record.get(recorded)) for record in table.sample if recorded)), None)
    if named is None or named in table.columns:
        return named
    if (heading := unguarded(named).strip()) in table.columns:
        return heading
    raise InputError(
        f"{table.name} holds results for the texts in column {named[:40]!r}, which is gone; "
        "if it was renamed, name it with --text-column"
    )


def _prose(table: Table, column: str) -> float:
    """Running text per row. Repeats count once, which sets reviews apart from product names."""
    cells = {cell for record in table.sample if isinstance(cell := record.get(column), str)}
    worded = (cell for cell in cells if _WORDS.search(cell, 0, 200) or has_chinese(cell[:200]))
    return sum(width(cell[:1000]) for cell in worded) / max(1, len(table.sample))


def _is_numeric(table: Table, column: str) -> bool:
    cells = [text for record in table.sample if (text := as_text(record.get(column))) and text.strip()]
    return bool(cells) and all(re.fullmatch(r"[-+\d.,\s]+|True|False", cell) for cell in cells)


def _listed(table: Table, columns: list[str]) -> str:
    shown = ", ".join(f"{table.columns.index(column) + 1} {column[:40]!r}" for column in columns[:30])
    return shown + (", …" if len(columns) > 30 else "")
