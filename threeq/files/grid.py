"""From the rows of a sheet or CSV file to a table: where the header is and what it names."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from statistics import multimode
from typing import Any

from threeq.core import InputError

from .limits import MAX_COLUMNS
from .names import is_heading, is_number_or_date, names_text, surely_names_text
from .table import SAMPLE_ROWS, Record, Table

Row = tuple[int, list[Any]]  # its line in the file, and its cells
HEADER_WITHIN = 20


def filled(cells: Iterable[Any]) -> list[Any]:
    return [cell for cell in cells if _is_filled(cell)]


def _is_filled(cell: Any) -> bool:
    return bool(cell.strip()) if isinstance(cell, str) else cell is not None


def _extent(cells: Sequence[Any]) -> int:
    return next((end for end in range(len(cells), 0, -1) if _is_filled(cells[end - 1])), 0)


def is_named_header(cells: Sequence[Any], surely: bool = True) -> bool:
    names = surely_names_text if surely else names_text
    return any(map(names, cells)) and all(map(is_heading, filled(cells)))


def grid_table(name: str, format: str, rows: Iterator[Row], header: bool, blank: str | None) -> Table:
    """`rows` holds no empty lines. `blank` is what an empty cell holds in this format."""
    head = list(islice(rows, SAMPLE_ROWS))
    used = [row for row in head if filled(row[1])]
    if not used:
        return Table(name, format, [], iter(()))
    notes = []
    headings: list[Any] = []
    if header:
        line, headings = used[index := _find_header(used)]
        head = [row for row in head if row[0] > line]
        if index:
            notes.append(f"took line {line} as the header and left out what is above it")
    width = _width(headings, head, rectangular=format == "xlsx")
    if width > MAX_COLUMNS:
        raise InputError(f"{name} has {width:,} columns; the limit is {MAX_COLUMNS:,}")
    spelt = ["" if cell is None else str(cell) for cell in [*headings, *[None] * width][:width]]
    columns = _unique_names(spelt)
    renamed = {new: old for new, old in zip(columns, spelt, strict=True) if header and new != old}
    return Table(name, format, columns, _records(name, columns, chain(head, rows), blank), renamed, notes)


def _find_header(rows: Sequence[Row]) -> int:
    """The header's place among the first rows, below any title or export details."""
    usual = max(multimode(len(filled(cells)) for _, cells in rows))
    enough = max(min(usual, 2), usual / 2)
    wide = [
        i
        for i, (_, cells) in enumerate(rows[:HEADER_WITHIN])
        if len(filled(cells)) >= enough or _extent(cells) == usual == 2  # pandas leaves its index unnamed
    ]
    if not wide:
        return 0
    line, first = rows[wide[0]]
    is_full = len(filled(first)) >= usual and all(map(is_heading, filled(first)))
    if is_full and wide[0] + 1 < len(rows) and rows[wide[0] + 1][0] == line + 1 and usual > 2:
        return wide[0]
    extent = max(multimode(_extent(cells) for _, cells in rows))
    named = (i for i in wide if is_named_header(rows[i][1], surely=i > wide[0]) and not _repeats(rows, i))
    long_enough = (i for i in wide if _extent(rows[i][1]) >= extent and not _names_groups(rows[i : i + 3]))
    found = next(chain(named, long_enough, wide))
    return found - 1 if found and _names_few_columns(rows[found - 1 : found + 2]) else found


def _names_few_columns(rows: Sequence[Row]) -> bool:
    """Whether the first row, short as it is, is no title but the header of the data right below it."""
    (_, cells), (_, first), (_, second) = rows[0], rows[1], rows[-1]
    names = filled(cells)
    could_name = all(map(is_heading, names)) and (len(names) > 1 or not _is_filled(cells[0]))
    alike = all(_is_number(a) for a, b in zip(first, second, strict=False) if _is_filled(a) and _is_number(b))
    is_data = alike and not all(map(is_heading, filled(first))) and not any(map(surely_names_text, first))
    return is_data and (could_name or is_named_header(cells))


def _is_number(cell: Any) -> bool:
    return is_number_or_date(cell) if isinstance(cell, str) else cell is not None


def _names_groups(rows: Sequence[Row]) -> bool:
    """Whether the first of three rows only groups the names in the second, above data in the third."""
    if len(rows) < 3:
        return False
    groups, names, data = (filled(cells) for _, cells in rows)
    return len(groups) < len(names) and all(map(is_heading, names)) and not all(map(is_heading, data))


def _repeats(rows: Sequence[Row], index: int) -> bool:
    """A "comment" that comes again in its column is a value, not a name."""
    cells = rows[index][1]
    place = next(place for place, cell in enumerate(cells) if names_text(cell))
    return any(other != cells and other[place : place + 1] == [cells[place]] for _, other in rows)


def _width(headings: Sequence[Any], rows: Sequence[Row], rectangular: bool) -> int:
    if rectangular:
        return len(headings or rows[0][1])
    # A separator at the end of every line makes no column, but a heading left blank does.
    used = max((_extent(cells) for _, cells in rows), default=0)
    return max(_extent(headings), min(used, len(headings))) if headings else used


def _unique_names(headings: Sequence[str]) -> list[str]:
    taken = {heading.strip() for heading in headings}
    names: dict[str, None] = {}
    for number, heading in enumerate(headings, 1):
        name = heading.strip()
        if not name or name in names:
            name = f"{name or 'column'}_{number}"
            while name in taken or name in names:
                name += "_"
        names[name] = None
    return list(names)


def _records(name: str, columns: list[str], rows: Iterable[Row], blank: str | None) -> Iterator[Record]:
    width = len(columns)
    for line, cells in rows:
        if len(cells) > width and filled(cells[width:]):
            raise InputError(
                f"{name}, line {line}: {_extent(cells)} cells in a table of {width} columns; "
                "a text that holds the separator needs quotes around it"
            )
        # With one column, a blank cell is a blank text. With more, it is a row of bare separators.
        if width == 1 or any(map(_is_filled, cells)):
            yield dict(zip(columns, cells + [blank] * (width - len(cells)), strict=False))
