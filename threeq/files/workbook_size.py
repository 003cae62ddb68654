"""Refusing a workbook that would not fit in memory, before it is loaded."""

import re
import zipfile
from functools import partial
from typing import IO, BinaryIO

from threeq.core import InputError

from .limits import MAX_SHEET_CELLS, MAX_WORKBOOK_BYTES

_LAST_CORNER = re.compile(rb'<dimension ref="[A-Z]+\d+:([A-Z]{1,3})(\d{1,7})"')
_FILLED_CELL = re.compile(rb'<c r="([A-Z]{1,3})(\d{1,7})"[^<>/]*><')


def check_workbook_size(name: str, file: BinaryIO) -> None:
    if zipfile.is_zipfile(file):
        with zipfile.ZipFile(file) as archive:
            _check_archive(name, archive)
    file.seek(0)


def _check_archive(name: str, archive: zipfile.ZipFile) -> None:
    size = sum(part.file_size for part in archive.infolist())
    if size > MAX_WORKBOOK_BYTES:
        raise InputError(
            f"{name} unpacks to {size >> 20:,} MB, over the limit of {MAX_WORKBOOK_BYTES >> 20:,} MB; "
            "save it as CSV, which has no limit"
        )
    for part in archive.namelist():
        if part.startswith("xl/worksheets/"):
            with archive.open(part) as sheet:
                columns, rows = _extent(sheet)
            if columns * rows > MAX_SHEET_CELLS:
                raise InputError(
                    f"{name} has a sheet of {rows:,} rows and {columns:,} columns, over the limit of "
                    f"{MAX_SHEET_CELLS:,} cells; delete any stray cell (Ctrl+End finds it), or save it as CSV"
                )


def _extent(sheet: IO[bytes]) -> tuple[int, int]:
    """Columns and rows. A sheet's stated size counts merely formatted cells, so a large one is checked."""
    columns, rows = _farthest(_LAST_CORNER.findall(sheet.read(4096)))
    if columns * rows > MAX_SHEET_CELLS:
        sheet.seek(0)
        columns = rows = 0
        for block in iter(partial(sheet.read, 1 << 20), b""):
            column, row = _farthest(_FILLED_CELL.findall(block))
            columns, rows = max(columns, column), max(rows, row)
    return columns, rows


def _farthest(cells: list[tuple[bytes, bytes]]) -> tuple[int, int]:
    letters = max((column for column, _ in cells), key=lambda column: (len(column), column), default=b"")
    column = sum(26**place * (letter - ord("A") + 1) for place, letter in enumerate(reversed(letters)))
    return column, max((int(row) for _, row in cells), default=0)
