"""Reading CSV and TSV. Every cell stays the text that was typed."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from threeq.core import InputError

from .dialect import Dialect, find_dialect
from .grid import Row, filled, grid_table
from .limits import MAX_COLUMNS, MAX_ROW_CHARS
from .table import Table

_EXCEL_HINT = re.compile(r'sep=([^"\r\n])\s*', re.IGNORECASE)
_SNIFFED_LINES = 100


def read_delimited(name: str, format: str, lines: Iterator[str], header: bool) -> Table:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_CHARS + 1))
    head, stated = list(islice(lines, _SNIFFED_LINES)), None
    if head and (hint := _EXCEL_HINT.fullmatch(head[0])):
        stated, head[0] = hint[1], "\n"
    dialect = find_dialect(head, format, header, stated)
    return grid_table(name, format, _rows(name, chain(head, lines), dialect), header, blank="")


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


def _rows(name: str, text: Iterable[str], dialect: Dialect) -> Iterator[Row]:
    separator, padded, one_column = dialect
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
            if separator != "\t" and not one_column:
                raise InputError(f"{name}, line {lines.first}: {_explain(error)}") from None
            cells = lines.first_line_alone().split(separator)
        if tabs > 0 and len(lines.record) > 1 and all(line.count("\t") == tabs for line in lines.record):
            # Whole rows, between a text that starts with a quote and a later one that ends with one.
            cells = lines.first_line_alone().split(separator)
        if one_column and len(cells) > 1:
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
