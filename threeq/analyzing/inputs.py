"""From what a caller passes to a query, or to the reason that it cannot be read."""

from collections.abc import Mapping
from typing import Any

from threeq.core import MAX_TEXT_CHARS, Analysis, Query

from ..settings import Settings

Input = str | Mapping[str, Any] | Query | None


def as_query(item: Input, settings: Settings) -> Query | Analysis:
    """An Analysis is the finished result of an input that no model need see."""
    given = vars(item) if isinstance(item, Query) else item if isinstance(item, Mapping) else {"text": item}
    text, field = given.get("text"), _name(given.get("field")) or _name(settings.field)
    if "text" not in given:
        return Analysis(text=None, field=field, error='the input has no "text" key')
    if _is_empty(text):
        return Analysis(text=None, field=field, error="the text is blank")
    if not isinstance(text, str):
        return Analysis(text=None, field=field, error=f"the text is a {type(text).__name__}, not a string")
    if not text.strip():
        return Analysis(text=text, field=field, error="the text is blank")
    if (encodable := _encodable(text)) != text:
        return Analysis(text=encodable, field=field, error="the text holds half of a UTF-16 surrogate pair")
    if len(text) > MAX_TEXT_CHARS:
        error = f"the text has {len(text):,} characters; the limit is {MAX_TEXT_CHARS:,}"
        return Analysis(text=text, field=field, error=error)
    return Query(text, field, _name(given.get("target")) if settings.method == "thor" else None)


def _is_empty(value: object) -> bool:
    """None, or one of pandas' empty cells: NaN, which differs from itself, and NA."""
    return value is None or (isinstance(value, float) and value != value) or type(value).__name__ == "NAType"


def _name(value: object) -> str | None:
    return None if _is_empty(value) else _encodable(str(value).strip()) or None


def _encodable(text: str) -> str:
    return text.encode(errors="replace").decode()
