"""A text too long for an Excel cell goes on in a sheet of its own, and is joined again when read."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from .grid import Row

SHEET = "long cells"
HEADER = ("cell", "continuation")
_MAX_UNITS = 32_767  # of UTF-16, in which an emoji takes two
_PART = 16_000
_MARK = re.compile(rf' \[goes on in sheet "{SHEET}", cell (\d+)\]\Z')


def fits(text: str) -> bool:
    return len(text) <= _PART or len(text.encode("utf-16-le")) <= 2 * _MAX_UNITS


def split(text: str, number: int) -> tuple[str, list[str]]:
    """What stays in the cell, and the parts for the other sheet."""
    first, *rest = (text[start : start + _PART] for start in range(0, len(text), _PART))
    return f'{first} [goes on in sheet "{SHEET}", cell {number}]', rest


def rejoined(rows: Iterable[Row], parts: Iterable[list[Any]]) -> Iterator[Row]:
    rests: dict[Any, str] = defaultdict(str)
    for number, part, *_ in (part for part in parts if len(part) > 1):
        rests[number] += str(part)

    def whole(cell: Any) -> Any:
        if isinstance(cell, str) and (mark := _MARK.match(cell, _PART)) and int(mark[1]) in rests:
            return cell[:_PART] + rests[int(mark[1])]
        return cell

    return ((line, [whole(cell) for cell in cells]) for line, cells in rows)
