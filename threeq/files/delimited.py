"""Reading CSV and TSV. Every cell stays the text that was typed."""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice

from threeq.core import InputError

from .grid import HEADER_WITHIN, Row, filled, grid_table, is_named_header
from .limits import MAX_COLUMNS, MAX_ROW_CHARS
from .names import is_number_or_date, names_text
from .result_columns import names_added
from .table import Table

_SEPARATORS = {"csv": ",;\t|", "tsv": "\t,;|"}
_EXCEL_HINT = re.compile(r'sep=([^"\r\n])\s*', re.IGNORECASE)
_SNIFFED_LINES, _SNIFFED_CHARS = 100, 200_000
_MOST_ROWS = 0.7  # the share of a table's first rows that agree on its width


def read_delimited(name: str, format: str, lines: Iterator[str], header: bool) -> Table:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_CHARS + 1))
    head = list(islice(lines, _SNIFFED_LINES))
    if head and (hint := _EXCEL_HINT.fullmatch(head[0])):
        separator, head[0] = hint[1], "\n"
    else:
        separator = max(_SEPARATORS[format], key=lambda candidate: _fit(head, candidate))
    if _is_one_column(head, separator, header):
        rows = _rows(name, chain(head, lines), separator, width=1)
    else:
        rows = _rows(name, chain(head, lines), separator, _is_padded(head, separator))
    return grid_table(name, format, rows, header, blank="")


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


class _Lines:
    """Lines for the csv module that remember the current record, so that it can be read again."""

    def __init__(self, name: str, lines: Iterable[str]) -> None:
        self._name, self._lines = name, iter(lines)
        self._again: deque[str] = deque()
        self._size = 0
        self.record: list[str] = []
        self.first = 1

    def __iter__(self) -> Iterator[str]:
        return self

    def __next__(self) -> str:
        line = self._again.popleft() if self._again else next(self._lines)
        self.record.append(line)
        self._size += len(line)
        if self._size > MAX_ROW_CHARS:
            raise InputError(
                f"{self._name}, line {self.first}: over the limit of {MAX_ROW_CHARS:,} characters a row; "
                "is a quote left open?"
            )
        return line

    def first_line_alone(self) -> str:
        """End the record after its first line, and leave the others to be read again."""
        self._again.extendleft(reversed(self.record[1:]))
        del self.record[1:]
        return self.record[0].rstrip("\r\n")

    def next_record(self) -> None:
        self.first += len(self.record)
        self.record, self._size = [], 0


def _rows(
    name: str, text: Iterable[str], separator: str, padded: bool = False, width: int = 0
) -> Iterator[Row]:
    lines = _Lines(name, text)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=padded, strict=True)
    tabs = 0  # between the cells of the row before
    while True:
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            # Many TSV files and lists of texts use no quoting, so a quote in them is just a character.
            if separator != "\t" and width != 1:
                raise InputError(f"{name}, line {lines.first}: {_explain(error)}") from None
            cells = lines.first_line_alone().split(separator)
        if tabs > 0 and len(lines.record) > 1 and all(line.count("\t") == tabs for line in lines.record):
            # Whole rows, between a text that starts with a quote and a later one that ends with one.
            cells = lines.first_line_alone().split(separator)
        if width == 1 and len(cells) > 1:
            cells = ["".join(lines.record).rstrip("\r\n")] if filled(cells[1:]) else cells[:1]
        if len(cells) > 2 * MAX_COLUMNS:  # Excel can pad a row with thousands of empty cells
            raise InputError(f"{name}, line {lines.first}: over the limit of {MAX_COLUMNS:,} columns")
        if cells:
            tabs = len(cells) - 1 if separator == "\t" else 0
            yield lines.first, cells
        lines.next_record()


def _explain(error: csv.Error) -> str:
    if "end of data" in str(error):
        return "a quote opens here and is never closed"
    return 'a quoted cell is left open or has text after its closing quote; write a quote inside a cell as ""'
