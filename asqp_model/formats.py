"""Reading labelled quads: the papers' `####` lines, or threeq's own JSON Lines results."""

import ast
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from threeq.core import MAX_TEXT_CHARS, POLARITIES, Analysis, InputError, Quad, QuadExample, Span

from .terms import locate_pair

_SHAPE = "expected text####[[aspect, category, polarity, opinion], ...] or a JSON Lines result"


def read_quad_file(path: Path, field: str | None = None) -> list[QuadExample]:
    """Every example of the file; the first faulty line raises. `field` is for rows that name none."""
    try:
        lines = path.read_text("utf-8-sig").split("\n")
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8 and try again.") from error
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}.") from error
    examples = []
    for number, line in enumerate(lines, 1):
        try:
            example = _parse_line(line.strip(), field)
        except ValueError as error:
            raise InputError(f"{path}, line {number}: {error}.") from error
        if example:
            examples.append(example)
    if not examples:
        raise InputError(f"{path} holds no text with quads: {_SHAPE}.")
    return examples


def _parse_line(line: str, field: str | None) -> QuadExample | None:
    if not line:
        return None
    is_result = line.startswith("{") and not line.endswith("]")
    example = _parse_result(line, field) if is_result else parse_hash_line(line, field)
    if example and len(example.text) > MAX_TEXT_CHARS:
        raise ValueError(f"the text is longer than {MAX_TEXT_CHARS:,} characters")
    return example


def split_hash_line(line: str) -> tuple[str, list[list[str]]]:
    """The text of a `####` line, and its labels as lists of four strings."""
    text, separator, literal = line.rpartition("####")
    try:
        labels: Any = ast.literal_eval(literal.strip()) if separator and text.strip() else None
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        labels = None
    if not isinstance(labels, list) or not all(map(_is_four_strings, labels)):
        raise ValueError(_SHAPE)
    return text, labels


def _is_four_strings(label: object) -> bool:
    return isinstance(label, list | tuple) and [type(part) for part in label] == [str] * 4


def parse_hash_line(line: str, field: str | None = None) -> QuadExample:
    text, labels = split_hash_line(line)
    quads = []
    for aspect, category, polarity, opinion in labels:
        if polarity not in POLARITIES:
            raise ValueError(f"the polarity {polarity!r} is not one of {', '.join(POLARITIES)}")
        spans = locate_pair(text, _unless_null(aspect), _unless_null(opinion))
        quads.append(
            Quad(aspect=spans[0], opinion=spans[1], category=_unless_null(category), polarity=polarity)
        )
    return QuadExample(text, tuple(dict.fromkeys(quads)), field)


def _unless_null(label: str) -> str | None:
    return None if label.strip() in ("", "NULL") else label.strip()


def _parse_result(line: str, field: str | None) -> QuadExample | None:
    """None for a row that has no answer to learn from: a blank text, or `quads: null`."""
    try:
        result = Analysis.model_validate_json(line)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        raise ValueError(f"{place}: {first['msg']}" if place else first["msg"]) from error
    if result.quads is None or not result.text or not result.text.strip():
        return None
    quads = tuple(_with_true_offsets(result.text, quad) for quad in result.quads)
    return QuadExample(result.text, quads, result.field or field)


def _with_true_offsets(text: str, quad: Quad) -> Quad:
    """People who correct a term leave its old offsets, so the term's text wins."""
    spans = (quad.aspect, quad.opinion)
    if not all(span is None or _is_in_place(span, text) for span in spans):
        spans = locate_pair(text, *(span.text if span else None for span in spans))
    return Quad(aspect=spans[0], opinion=spans[1], category=quad.category or None, polarity=quad.polarity)


def _is_in_place(span: Span, text: str) -> bool:
    return 0 <= span.start < span.end <= len(text) and text[span.start : span.end] == span.text
