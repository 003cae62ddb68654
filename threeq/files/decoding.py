"""Bytes to lines of text."""

import codecs
import io
from collections.abc import Iterator
from itertools import count
from typing import Any, BinaryIO

from charset_normalizer import from_bytes

from threeq.core import InputError

from .limits import MAX_ROW_CHARS

# What English and Chinese exports come in. Any other has to be named.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "gb18030", "cp1252"]
# UTF-16's come first, since there a bare 0A or 0D byte can be part of an emoji.
_LINE_ENDS = (b"\n\0", b"\0\n", b"\n", b"\r")
# A decoder works in blocks and cannot name a line, so a bad byte is marked and found in its line.
_BAD_BYTE = "\udcff"
codecs.register_error("threeq.mark", lambda error: (_BAD_BYTE, error.end))


class Rewound(io.RawIOBase):
    """A stream with its first bytes put back, which a pipe cannot do by seeking."""

    def __init__(self, head: bytes, rest: BinaryIO) -> None:
        self._head, self._rest = io.BytesIO(head), rest

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        return self._head.readinto(buffer) or self._rest.readinto1(buffer)  # type: ignore[attr-defined]


def whole_lines(head: bytes) -> bytes:
    """A file's first bytes up to their last line end, so that no character is cut."""
    cut = next((at for at in map(head.rfind, _LINE_ENDS) if at > 0), len(head))
    return head[: cut + cut % 2]


def detect_encoding(sample: bytes) -> str:
    """UTF-8, unless only other encodings fit. If none does, decoding will name the broken line."""
    # GB18030 and Windows-1252 fit almost any bytes, so one cut character would garble a whole file.
    as_utf8 = sample.decode(errors="replace")
    if len(as_utf8) - len(as_utf8.encode("ascii", "ignore")) > 10 * max(1, as_utf8.count("\ufffd")):
        return "utf_8"
    # Reviews are full of symbols that count as mess, so mess only ranks the encodings that fit.
    fitting = from_bytes(sample, cp_isolation=_ENCODINGS, threshold=100, preemptive_behaviour=False)
    is_utf8 = not fitting or any("utf_8" in match.could_be_from_charset for match in fitting)
    return "utf_8" if is_utf8 else fitting[0].encoding


def decode_lines(stream: io.RawIOBase, encoding: str, name: str) -> Iterator[str]:
    """The lines with their own line ends, without a byte-order mark."""
    try:
        text = io.TextIOWrapper(io.BufferedReader(stream), encoding, errors="threeq.mark", newline="")
    except LookupError:
        raise InputError(f"--encoding {encoding} is unknown; try utf-8, gb18030, big5 or cp1252") from None
    for number in count(1):
        try:
            line = text.readline(MAX_ROW_CHARS + 1)
        except UnicodeError as error:
            raise InputError(f"{name} is not {encoding}: {error}") from None
        if not line:
            return
        if number == 1 and "\0" in line[:2]:
            raise InputError(f"{name} starts with a NUL byte; if it is text, try --encoding utf-16-le")
        if _BAD_BYTE in line:
            raise InputError(
                f"{name}, line {number}: not valid {encoding.replace('_', '-')} text; "
                "mend the line, or name the file's encoding with --encoding"
            )
        if len(line) > MAX_ROW_CHARS:
            raise InputError(f"{name}, line {number}: over the limit of {MAX_ROW_CHARS:,} characters a row")
        yield line.removeprefix("\ufeff") if number == 1 else line
