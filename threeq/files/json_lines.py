"""JSON Lines, read and written."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from pydantic_core import to_json

from threeq.core import InputError

from .limits import MAX_JSON_DEPTH
from .table import Record

_LONE_SURROGATE = re.compile("[\ud800-\udfff]")
# Valid in JSON, but some readers take them for line ends and some terminals for commands.
_UNSAFE = re.compile("[\x7f-\x9f\u2028\u2029]")


def dump_json(value: Any) -> str:
    """One line of strict JSON: dates in ISO form, bytes in base64, NaN as null."""
    line = to_json(value, inf_nan_mode="null", bytes_mode="base64", fallback=str).decode()
    return _UNSAFE.sub(lambda match: f"\\u{ord(match[0]):04x}", line)


def is_json_object(line: str) -> bool:
    return re.match(r'\s*\{\s*"(?:[^"\\]|\\.)*"\s*:', line) is not None


def json_records(name: str, lines: Iterable[str]) -> Iterator[Record]:
    for number, line in enumerate(lines, 1):
        if line.strip():
            yield _record(line, f"{name}, line {number}")


def _record(line: str, place: str) -> Record:
    too_deep = f"{place}: nested deeper than the limit of {MAX_JSON_DEPTH} levels"
    one_a_line = "JSON Lines has one object a line (jq -c '.[]' makes it from an array)"
    try:
        value = json.loads(line, strict=False)
    except RecursionError:
        raise InputError(too_deep) from None
    except json.JSONDecodeError as error:
        cause = f"{error.msg.removesuffix(' at')} at character {error.pos + 1}"
        raise InputError(f"{place}: not JSON ({cause}); {one_a_line}") from None
    except ValueError:
        raise InputError(f"{place}: a number has thousands of digits; put it in quotes") from None
    if line.count("{") + line.count("[") > MAX_JSON_DEPTH and _is_too_deep(value):
        raise InputError(too_deep)
    if "\\ud" in line or "\\uD" in line:
        # Half an emoji, left where an API cut a text short, can be neither encoded nor tokenised.
        value = json.loads(_LONE_SURROGATE.sub("\ufffd", json.dumps(value, ensure_ascii=False)))
    if value is None or isinstance(value, str):
        return {"text": value}
    if not isinstance(value, dict):
        raise InputError(f"{place}: not an object or a string; {one_a_line}")
    return value


def _is_too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(MAX_JSON_DEPTH + 1):
        nested = (
            item.values() if isinstance(item, dict) else item
            for item in level
            if isinstance(item, dict | list)
        )
        level = [child for children in nested for child in children]
    return bool(level)
