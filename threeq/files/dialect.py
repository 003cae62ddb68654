"""How the first lines of a CSV or TSV file say that it is cut into cells.

`csv.Sniffer` won't do: the commas of running text, or a title above the header, mislead it.
"""

import csv
from collections import Counter
from contextlib import suppress
from typing import NamedTuple

from .grid import HEADER_WITHIN, filled, is_named_header
from .names import is_number_or_date, names_text
from .result_columns import names_added

_SEPARATORS = {"csv": ",;\t|", "tsv": "\t,;|"}
_SNIFFED_CHARS = 200_000
_MOST_ROWS = 0.7  # the share of a table's first rows that agree on its width


class Dialect(NamedTuple):
    separator: str
    padded: bool = False  # a space follows each separator
    one_column: bool = False  # each line is a text, whatever separators it holds


def find_dialect(head: list[str], format: str, header: bool, separator: str | None = None) -> Dialect:
    separator = separator or max(_SEPARATORS[format], key=lambda candidate: _fit(head, candidate))
    if _is_one_column(head, separator, header):
        return Dialect(separator, one_column=True)
    return Dialect(separator, _is_padded(head, separator))


def starts_with_header(head: list[str]) -> bool:
    """Whether lines of unknown format are our results, or a table that names its text column."""
    tables = {separator: _glance(head, separator) for separator in _SEPARATORS["csv"]}
    return any(
        is_named_header(rows[0], surely=separator != "\t") or names_added(rows[0])
        for separator, rows in tables.items()
        if len(rows) > 1 and len(rows[1]) == len(rows[0]) > 1
    )


def _glance(head: list[str], separator: str) -> list[list[str]]:
    head = [line[:_SNIFFED_CHARS] for line in head]
    with suppress(csv.Error):
        return [
            cells for cells in csv.reader(head, delimiter=separator, skipinitialspace=True) if filled(cells)
        ]
    return []


def _fit(head: list[str], separator: str) -> tuple[bool, int, bool, int]:
    """A separator fits when it reveals a header, else when most rows, the first too, agree on a width."""
    every = _glance(head, separator)
    rows = [cells for cells in every if len(cells) > 1]
    width, agreeing = Counter(map(len, rows)).most_common(1)[0] if rows else (0, 0)
    named = any(is_named_header(cells) and len(cells) == width for cells in rows[:HEADER_WITHIN])
    return named, agreeing, bool(every) and len(every[0]) == width, width


def _is_one_column(head: list[str], separator: str, header: bool) -> bool:
    """Texts whose commas nobody quoted, as opposed to a table, perhaps with a title above it."""
    rows = _glance(head, separator)
    named, agreeing, _, width = _fit(head, separator)
    if not header:
        is_prose = agreeing < _MOST_ROWS * len(rows) and not _has_numbers(rows)
        return is_prose or 3 * sum(len(cells) == 1 for cells in rows) >= len(rows)
    if named or not rows or len(rows[0]) > 1:
        return False
    if agreeing < _MOST_ROWS * (len(rows) - 1) or _is_padded(head, separator):
        return True
    # "Customer reviews" can be the one column's name, or a title.
    below_header = [cells for cells in rows if len(cells) == width][1:]
    is_table = _has_numbers(below_header) or (width > 2 and len(below_header) >= 10)
    return names_text(rows[0][0]) and not is_table


def _has_numbers(rows: list[list[str]]) -> bool:
    """Whether some column holds only numbers or dates, as no list of texts cut at its commas does."""
    return any(all(map(is_number_or_date, column)) for column in zip(*rows, strict=False))


def _is_padded(head: list[str], separator: str) -> bool:
    """Whether every cell but the first follows a space, as in `1, "Nice, but loud"`."""
    lines = [line for line in head if separator in line]
    return separator != "\t" and all(line.partition(separator)[2].startswith(" ") for line in lines[:2])
