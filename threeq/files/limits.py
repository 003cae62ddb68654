"""How large an input may be. Each limit is checked before the memory is spent."""

MAX_ROW_CHARS = 10_000_000
MAX_COLUMNS = 16_000
MAX_JSON_DEPTH = 100
MAX_WORKBOOK_BYTES = 1 << 30  # unpacked, since a sheet is read into memory
MAX_SHEET_CELLS = 30_000_000  # empty ones too, which take as much memory as a number
