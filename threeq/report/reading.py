"""Taking from a result file what the report may show, and nothing else."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

from threeq.core import Analysis, InputError

from ..files import read_results

# Beyond these, a page is too large for a browser to open with ease.
MOST_ROWS = 250_000
MOST_CHARS = 150_000_000


def read_rows(
    path: Path, by: Sequence[str], encoding: str | None, text_column: str | None
) -> tuple[list[Analysis], dict[str, list[Any]]]:
    """The rows, stripped of the user's columns and recalled cases, and the cells of the columns in `by`."""
    rows, kept, chars = [], [], 0
    columns: dict[str, None] = {}
    wanted = set(map(_plain, by))
    for row in read_results(path, encoding, text_column):
        cells = row.input if row.field is None else {"field": row.field} | row.input
        columns |= dict.fromkeys(cells)
        kept.append({name: cell for name, cell in cells.items() if _plain(name) in wanted})
        row.input, row.cases, row.field = {}, [], None
        rows.append(row)
        chars += sum(len(text) for text in (row.text, row.what, row.why, row.how) if text)
        if len(rows) > MOST_ROWS or chars > MOST_CHARS:
            raise InputError(
                f"{path} is too large for one page, which holds {MOST_ROWS:,} rows and "
                f"{MOST_CHARS:,} characters; report on a part of it"
            )
    if not rows:
        raise InputError(f"{path} holds no rows")
    names = [_column(name, columns, path) for name in by]
    return rows, {name: [cells.get(name) for cells in kept] for name in names}


def _column(wanted: str, columns: Collection[str], path: Path) -> str:
    for column in sorted(columns, key=lambda column: column != wanted):
        if _plain(column) == _plain(wanted):
            return column
    offered = ", ".join(repr(column[:40]) for column in list(columns)[:30]) or "none but the text"
    raise InputError(f"--by {wanted}: {path} has no such column of yours; it has {offered}")


def _plain(name: str) -> str:
    return name.strip().casefold()
