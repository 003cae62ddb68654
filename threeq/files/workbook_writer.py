"""Writing a result workbook a row at a time: results, quads, and what is too long for a cell."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from pathlib import Path
from typing import Any

import xlsxwriter

from threeq.core import POLARITIES, Analysis, InputError

from . import long_cells
from .columns import as_text
from .layout import Layout
from .result_columns import VERSION, VERSION_KEY
from .table import Record
from .writing import Write

MAX_SHEET_ROWS = 1_048_575  # below the header
_QUAD_COLUMNS = ("row", "aspect", "opinion", "category", "polarity", "confidence")
_TIME_FORMATS = {
    datetime: "yyyy-mm-dd hh:mm:ss",
    date: "yyyy-mm-dd",
    time: "hh:mm:ss",
    timedelta: "[h]:mm:ss",
}
_PROSE_WIDTH = 60


@contextmanager
def write_workbook(path: Path, layout: Layout) -> Iterator[Write]:
    if layout.survey.rows > MAX_SHEET_ROWS:
        raise InputError(
            f"{layout.source.name} has {layout.survey.rows:,} rows and an Excel sheet holds "
            f"{MAX_SHEET_ROWS:,}; write .csv or .parquet"
        )
    book = _Book(path)
    try:
        results = _Results(book, layout)
        yield results.write
        results.finish()
        book.workbook.close()
    except xlsxwriter.exceptions.FileCreateError as error:
        raise error.args[0] from None
    finally:
        for sheet in book.workbook.worksheets():
            with suppress(OSError):
                sheet.row_data_fh.close()
    if book.long_cells:
        layout.notes.append(
            f'cells too long for Excel ({book.long_cells:,}) go on in sheet "{long_cells.SHEET}"'
        )


class _Book:
    def __init__(self, path: Path) -> None:
        # Rows wait on disk beside the output, so that no text lands in the system's temporary folder.
        options = {"constant_memory": True, "tmpdir": str(path.parent), "use_zip64": True}
        self.workbook = xlsxwriter.Workbook(path, options)
        self.workbook.set_custom_property(VERSION_KEY, str(VERSION))
        self.bold = self.workbook.add_format({"bold": True})
        self._times = {kind: self.workbook.add_format({"num_format": f}) for kind, f in _TIME_FORMATS.items()}
        self._rests: _Sheet | None = None
        self.long_cells = 0

    def write(self, sheet: Any, row: int, column: int, cell: Any, style: Any = None) -> None:
        """Strings are always written as strings, so that "=SUM(1)" and "007" stay what they are."""
        if isinstance(cell, bool):
            sheet.write_boolean(row, column, cell)
        elif _is_exact_number(cell):
            sheet.write_number(row, column, float(cell))
        elif _is_excel_time(cell):
            kind = next(kind for kind in self._times if isinstance(cell, kind))
            sheet.write_datetime(row, column, cell, self._times[kind])
        elif text := as_text(cell):
            sheet.write_string(row, column, text if long_cells.fits(text) else self._continued(text), style)

    def _continued(self, text: str) -> str:
        self._rests = self._rests or _Sheet(self, long_cells.SHEET, long_cells.HEADER)
        self.long_cells += 1
        start, parts = long_cells.split(text, self.long_cells)
        for part in parts:
            self._rests.append([self.long_cells, part])
        return start


def _is_exact_number(cell: Any) -> bool:
    """Excel shows 15 digits, so a longer order number is kept as text."""
    if isinstance(cell, Decimal):
        return cell.is_finite() and len(cell.as_tuple().digits) <= 15
    return math.isfinite(cell) if isinstance(cell, float) else isinstance(cell, int) and abs(cell) < 10**15


def _is_excel_time(cell: Any) -> bool:
    """Excel has no time zones and nothing before March 1900 that is right; those are kept as text."""
    if not isinstance(cell, date | time | timedelta) or getattr(cell, "tzinfo", None):
        return False
    return not isinstance(cell, date) or (cell.year, cell.month) >= (1900, 3)


class _Sheet:
    """Rows under a header. When Excel's rows run out, they go on in "NAME 2"."""

    def __init__(self, book: _Book, name: str, header: Sequence[str]) -> None:
        self._book, self._name, self._header = book, name, header
        self._pages = 0
        self._add_page()

    def _add_page(self) -> None:
        self._pages += 1
        self.page = self._book.workbook.add_worksheet(f"{self._name} {self._pages}".removesuffix(" 1"))
        self.page.freeze_panes(1, 0)
        self.page.set_column(0, len(self._header) - 1, 14)
        self.rows = 0
        for column, heading in enumerate(self._header):
            self._book.write(self.page, 0, column, heading, self._book.bold)

    def append(self, cells: Sequence[Any]) -> None:
        if self.rows == MAX_SHEET_ROWS:
            self._add_page()
        self.rows += 1
        for column, cell in enumerate(cells):
            if cell is not None:
                self._book.write(self.page, self.rows, column, cell)


class _Results:
    def __init__(self, book: _Book, layout: Layout) -> None:
        self._layout = layout
        self._results = _Sheet(book, "results", [*layout.their_headings, *layout.ours.values()])
        self._quads = _Sheet(book, "quads", self._quad_header()) if layout.quads else None
        self._unused = set(layout.ours) - {"polarity", "correction"}

    def _quad_header(self) -> list[str]:
        """The user's columns come along, so that a pivot table can split quads by product or date."""
        taken = {column.casefold() for column in self._layout.theirs}
        ours = [f"quad_{name}" if name in taken else name for name in _QUAD_COLUMNS]
        return [*ours, *self._layout.theirs]

    def write(self, record: Record, analysis: Analysis) -> None:
        theirs, ours = self._layout.their_cells(record), self._layout.our_cells(analysis)
        self._unused -= {key for key, cell in zip(self._layout.ours, ours, strict=True) if cell is not None}
        self._results.append(theirs + ours)
        if self._quads:
            for quad in analysis.quads or ():
                spans = (span.text if span else None for span in (quad.aspect, quad.opinion))
                self._quads.append(
                    [analysis.row, *spans, quad.category, quad.polarity, quad.confidence, *theirs]
                )

    def finish(self) -> None:
        """Make the sheet ready to work in: filters, a list to pick corrections from, no empty columns."""
        sheet, rows, theirs = self._results.page, self._results.rows, self._layout.theirs
        last = len(theirs) + len(self._layout.ours) - 1
        sheet.autofilter(0, 0, rows, last)
        sheet.data_validation(1, last, max(rows, 1), last, {"validate": "list", "source": list(POLARITIES)})
        text = theirs.index(self._layout.text_column)
        sheet.set_column(text, text, _PROSE_WIDTH)
        for column, key in enumerate(self._layout.ours, len(theirs)):
            if key in self._unused or key == "text_column":
                sheet.set_column(column, column, 14, None, {"hidden": True})
