"""Reading labelled quads: the papers' `####` lines, or threeq's own JSON Lines results."""

import ast
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, StringConstraints, ValidationError

from threeq.core import MAX_TEXT_CHARS, InputError, Polarity, Quad, QuadExample, Span

from .terms import closest_pair, occurrences

_SHAPE = "expected text####[[aspect, category, polarity, opinion], ...] or a JSON Lines result"
_HASH_ORDER = ("aspect", "category", "polarity", "opinion")
_Name = Annotated[str, StringConstraints(strip_whitespace=True)]


class _Term(BaseModel):
    text: str
    start: int | None = None

    def places_in(self, text: str) -> list[Span | None]:
        """People who correct a term leave its old offsets, so the term's text wins."""
        if not self.text.strip():
            return [None]
        if self.start is not None and self.start >= 0 and text.startswith(self.text, self.start):
            return [Span.of(text, self.start, self.start + len(self.text))]
        return occurrences(text, self.text)


_TermOrWords = Annotated[_Term | None, BeforeValidator(lambda t: {"text": t} if isinstance(t, str) else t)]


class _Label(BaseModel):
    aspect: _TermOrWords
    opinion: _TermOrWords
    category: _Name | None
    polarity: Polarity

    def quad_in(self, text: str) -> Quad:
        places = (term.places_in(text) if term else [None] for term in (self.aspect, self.opinion))
        aspect, opinion = closest_pair(text, *places)
        return Quad(aspect=aspect, opinion=opinion, category=self.category or None, polarity=self.polarity)


class _Result(BaseModel):
    """The parts of a result that training reads."""

    text: str | None
    field: _Name | None = None
    quads: list[_Label] | None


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
            raise InputError(f"{path}, line {number}: {_cause(error)}.") from error
        if example:
            examples.append(example)
    if not examples:
        raise InputError(f"{path} holds no text with quads: {_SHAPE}.")
    return examples


def _cause(error: ValueError) -> str:
    if not isinstance(error, ValidationError):
        return str(error)
    first = error.errors()[0]
    place = ".".join(map(str, first["loc"]))
    given = f", not {first['input']!r}" if first["type"] == "literal_error" else ""
    return f"{place}: {first['msg']}{given}" if place else first["msg"].replace("line 1 ", "")


def _parse_line(line: str, field: str | None) -> QuadExample | None:
    """None for a line that has no answer to learn from: an empty one, a blank text, or `quads: null`."""
    if not line.startswith("{") or line.endswith("]"):
        return parse_hash_line(line, field) if line else None
    result = _Result.model_validate_json(line)
    if result.quads is None or not result.text or not result.text.strip():
        return None
    return _example(result.text, result.quads, result.field or field)


def parse_hash_line(line: str, field: str | None = None) -> QuadExample:
    text, labels = split_hash_line(line)
    named = (dict(zip(_HASH_ORDER, map(_unless_null, label), strict=True)) for label in labels)
    return _example(text, map(_Label.model_validate, named), field)


def split_hash_line(line: str) -> tuple[str, list[list[str]]]:
    """The text of a `####` line, and its labels as lists of four strings."""
    text, separator, literal = line.rpartition("####")
    if not separator or not text.strip():
        raise ValueError(_SHAPE)
    try:
        labels: Any = ast.literal_eval(literal.strip())
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        labels = None
    if not isinstance(labels, list):
        raise ValueError("what follows #### is not a list. Check its brackets, commas and straight quotes")
    for number, label in enumerate(labels, 1):
        if not isinstance(label, list | tuple) or [type(part) for part in label] != [str] * 4:
            raise ValueError(f"quad {number} is not four strings: {', '.join(_HASH_ORDER)}. 'NULL' is none")
    return text, labels


def _unless_null(label: str) -> str | None:
    return None if label.strip() == "NULL" else label


def _example(text: str, labels: Iterable[_Label], field: str | None) -> QuadExample:
    if len(text) > MAX_TEXT_CHARS:
        raise ValueError(f"the text is longer than {MAX_TEXT_CHARS:,} characters")
    return QuadExample(text, tuple(dict.fromkeys(label.quad_in(text) for label in labels)), field)
