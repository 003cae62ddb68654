"""Reading one sheet of a workbook, with its cells' types."""

import zipfile
import zlib
from collections.abc import Iterator
from itertools import islice
from typing import Any, BinaryIO

import python_calamine as calamine

from threeq.core import InputError

from . import long_cells
from .grid import Row, grid_table, is_named_header
from .result_columns import VERSION_KEY, names_added
from .table import Table
from .workbook_size import check_workbook_size


def read_workbook(name: str, file: BinaryIO, header: bool, sheet_name: str | None) -> Table:
    try:
        check_workbook_size(name, file)
        with calamine.CalamineWorkbook.from_filelike(file) as workbook:
            return _read(name, workbook, header, sheet_name)
    except calamine.PasswordError:
        raise InputError(f"{name} has a password; save a copy without one") from None
    except (calamine.CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(f"{name} cannot be read as a workbook ({error}); save or export it again") from None


def _read(name: str, workbook: calamine.CalamineWorkbook, header: bool, wanted: str | None) -> Table:
    def load(title: str) -> calamine.CalamineSheet:
        return workbook.get_sheet_by_name(title, load_merged_cells=False)

    if wanted is not None and wanted not in workbook.sheet_names:
        raise InputError(
            f"{name} has no sheet {wanted!r}; it has {', '.join(map(repr, workbook.sheet_names))}"
        )
    version = workbook.workbook_properties.custom_properties.get(VERSION_KEY)
    visible = [
        sheet.name
        for sheet in workbook.sheets_metadata
        if sheet.visible == calamine.SheetVisibleEnum.Visible
        and sheet.typ == calamine.SheetTypeEnum.WorkSheet
    ]
    sheets = [sheet for sheet in map(load, visible if wanted is None else [wanted]) if sheet.height]
    if not sheets:
        return Table(name, "xlsx", [], iter(()))
    sheet = max(sheets, key=_promise)
    rows = _rows(sheet)
    if long_cells.SHEET in workbook.sheet_names:
        rows = long_cells.rejoined(rows, load(long_cells.SHEET).to_python()[1:])
    table = grid_table(name, "xlsx", rows, header, blank=None)
    table.result_version = version
    if len(sheets) > 1 and version is None:
        others = ", ".join(repr(other.name) for other in sheets if other is not sheet)
        table.notes.append(f"read sheet {sheet.name!r}, not {others}; --sheet picks another")
    return table


def _promise(sheet: calamine.CalamineSheet) -> int:
    """Our results, else a sheet that names a text column, win over a cover sheet or pivot table in front."""
    top = [cells for _, cells in islice(_rows(sheet), 5)]
    if any(names_added(map(str, cells)) for cells in top):
        return 3
    named = any(is_named_header(cells, surely=False) for cells in top)
    return 2 if sheet.height > 1 and named else int(sheet.height > 3)


def _rows(sheet: calamine.CalamineSheet) -> Iterator[Row]:
    for number, cells in enumerate(sheet.iter_rows(preserve_errors=True, empty_as_none=True), 1):
        if any(cell is not None for cell in cells):
            yield number, [_value(cell) for cell in cells]


def _value(cell: Any) -> Any:
    # A workbook has only floats, and shows 5.0 as 5.
    if isinstance(cell, float) and cell.is_integer() and abs(cell) <= 2**53:
        return int(cell)
    return cell.value if isinstance(cell, calamine.CellError) else cell
