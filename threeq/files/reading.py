"""Opening a user's file and choosing its reader."""

import io
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO

from threeq.core import InputError

from .decoding import Rewound, decode_lines, detect_encoding, whole_lines
from .delimited import read_delimited
from .dialect import starts_with_header
from .json_lines import is_json_object, json_records
from .limits import MAX_WORKBOOK_BYTES
from .table import Table

STANDARD_INPUT = Path("-")
FORMATS = {
    ".csv": "csv",
    ".tsv": "tsv",
    ".xlsx": "xlsx",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".parquet": "parquet",
}
_SIGNATURES = {b"PK\x03\x04": "xlsx", b"\xd0\xcf\x11\xe0": "xlsx", b"PAR1": "parquet"}
# The encoding is told from this much. A pipe gets less, so that its first answers come early.
_FILE_HEAD, _PIPE_HEAD = 1 << 22, 1 << 16


@contextmanager
def read_table(
    path: str | Path,
    encoding: str | None = None,
    header: bool = True,
    *,
    sheet: str | None = None,
    has_columns: bool = False,
    name: str | None = None,
) -> Iterator[Table]:
    """Open a file of any format, or standard input as "-". A broken one raises InputError.

    `has_columns` settles that text whose name gives no format is a table and not one text a line.
    """
    path = Path(path)
    name = name or ("standard input" if path == STANDARD_INPUT else str(path))
    with open_input(path) as file:
        size = _FILE_HEAD if file.seekable() else _PIPE_HEAD
        head = file.read(size)
        stated = FORMATS.get(path.suffix.lower())
        format = _SIGNATURES.get(head[:4], stated if stated not in ("xlsx", "parquet") else None)
        if format is None and stated and not head:
            raise InputError(f"{name} is empty")
        if format is None and stated:
            raise InputError(
                f"{name} is not what its ending says; export it again, or name it .csv if it is text"
            )
        if sheet is not None and format != "xlsx":
            raise InputError(f"--sheet needs a workbook, and {name} is none")
        if format == "xlsx":
            from .workbook_reader import read_workbook

            yield read_workbook(name, _seekable(name, head, file), header, sheet)
        elif format == "parquet":
            from .parquet_reader import read_parquet

            yield read_parquet(name, _seekable(name, head, file))
        else:
            used = encoding or detect_encoding(head if len(head) < size else whole_lines(head))
            lines = decode_lines(Rewound(head, file), used, name)
            table = _read_text(
                name, "jsonl" if path.suffix.lower() == ".json" else format, lines, header, has_columns
            )
            if not encoding and not used.startswith("utf"):
                table.notes.append(_guess_note(head, used))
            yield table


def _guess_note(head: bytes, encoding: str) -> str:
    """Quotes the first place where the guess matters, so that a wrong one shows."""
    start = max(0, len(head) - len(head.lstrip(bytes(range(128)))) - 12)
    shown = " ".join(head[start : start + 200].decode(encoding, "ignore")[:40].split())
    return f"read as {encoding}: {shown!r}; if that is garbled, name the encoding with --encoding"


def open_input(path: Path) -> AbstractContextManager[BinaryIO]:
    if path == STANDARD_INPUT:
        return nullcontext(sys.stdin.buffer)
    if path.is_dir():
        raise InputError(f"{path} is a folder; name a file in it")
    try:
        return path.open("rb")
    except OSError as error:
        is_a_text = isinstance(error, FileNotFoundError) and " " in path.name and not path.suffix
        hint = "; `analyze` takes a text itself after --text" if is_a_text else ""
        raise InputError(f"cannot read {path}: {error.strerror}{hint}") from None


def _seekable(name: str, head: bytes, file: BinaryIO) -> BinaryIO:
    if file.seekable():
        file.seek(0)
        return file
    content = head + file.read(MAX_WORKBOOK_BYTES)
    if len(content) > MAX_WORKBOOK_BYTES:
        raise InputError(
            f"{name} is over the limit of {MAX_WORKBOOK_BYTES >> 20:,} MB for a pipe; name the file"
        )
    return io.BytesIO(content)


def _read_text(name: str, format: str | None, lines: Iterator[str], header: bool, has_columns: bool) -> Table:
    head = list(islice(lines, 20))
    lines = chain(head, lines)
    if format is None and is_json_object("".join(head)):
        format = "jsonl"
    elif format is None and (has_columns or (header and starts_with_header(head))):
        format = "csv"
    if format == "jsonl":
        return Table(name, format, [], json_records(name, lines))
    if format:
        return read_delimited(name, format, lines, header)
    texts = (line.rstrip("\r\n") for line in lines)
    return Table(name, "text", ["text"], ({"text": text} for text in texts if text))
