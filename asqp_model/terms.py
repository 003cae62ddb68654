"""Placing terms in their text, and tidying the edges of a span."""

import re
from collections.abc import Iterable
from itertools import product

from threeq.core import Span

_CLAUSE_BREAKS = ",;.!?，；。！？"
_CHARS_A_BREAK_ADDS = 20
_STRAY_EDGES = _CLAUSE_BREAKS + ":：、~～-–—/|… \t\r\n"


def locate_pair(text: str, aspect: str | None, opinion: str | None) -> tuple[Span | None, Span | None]:
    """Spans for a format that gives words and no offsets. None stays None."""
    return closest_pair(text, _occurrences(text, aspect), _occurrences(text, opinion))


def closest_pair(
    text: str, aspects: Iterable[Span | None], opinions: Iterable[Span | None]
) -> tuple[Span | None, Span | None]:
    """The occurrences of two terms that lie closest together, in one clause if possible.

    In "rice was fluffy, but the rice was burnt", "burnt" goes with the second "rice".
    """
    return min(product(aspects, opinions), key=lambda pair: _gap(text, *pair))


def trim_span(span: Span | None) -> Span | None:
    """Without stray marks at its edges: ", too dear!" -> "too dear". None if nothing else is left."""
    if span is None or not (text := span.text.strip(_STRAY_EDGES)):
        return None
    start = span.end - len(span.text.lstrip(_STRAY_EDGES))
    return Span(text=text, start=start, end=start + len(text))


def _occurrences(text: str, term: str | None) -> list[Span | None]:
    if term is None:
        return [None]
    # Labels often differ from their text in case and spacing: "can't" for "ca n't".
    loose = r"\s*".join(re.escape(char) for char in term if not char.isspace() and char != "\\")
    for pattern in (rf"(?<![a-z0-9]){loose}(?![a-z0-9])", loose):
        if loose and (matches := list(re.finditer(pattern, text, re.IGNORECASE))):
            return [Span.of(text, *match.span()) for match in matches]
    raise ValueError(f"the term {term!r} is not in the text")


def _gap(text: str, first: Span | None, second: Span | None) -> int:
    if first is None or second is None:
        return 0
    start, end = sorted((min(first.end, second.end), max(first.start, second.start)))
    return end - start + _CHARS_A_BREAK_ADDS * sum(char in _CLAUSE_BREAKS for char in text[start:end])
