"""Placing terms in their text, and tidying the edges of a span."""

import re
from bisect import bisect
from collections.abc import Sequence
from itertools import accumulate

from threeq.core import Span

_CLAUSE_BREAKS = ",;.!?，；。！？"
_CHARS_A_BREAK_ADDS = 20
_STRAY_EDGES = _CLAUSE_BREAKS + ":：、~～-–—/|… \t\r\n"
# Keyboards give straight quotes where a text has curly ones, and some public labels have stray backslashes.
_LOOSE_CHARS = {char: f"[{alike}]" for alike in ("'‘’", '"“”') for char in alike} | {"\\": r"\\?"}
Pair = tuple[Span | None, Span | None]


def locate_pair(text: str, aspect: str | None, opinion: str | None) -> Pair:
    """Spans for a format that gives words and no offsets. None stays None."""
    return closest_pair(text, occurrences(text, aspect), occurrences(text, opinion))


def occurrences(text: str, term: str | None) -> list[Span | None]:
    """In the text's order, and as whole words if there are any such."""
    if term is None:
        return [None]
    # Labels often differ from their text in case and spacing: "can't" for "ca n't".
    loose = r"\s*".join(_LOOSE_CHARS.get(char) or re.escape(char) for char in "".join(term.split()))
    for pattern in (rf"(?<![a-z0-9])(?=\S){loose}(?<=\S)(?![a-z0-9])", rf"(?=\S){loose}(?<=\S)"):
        if found := [match.span() for match in re.finditer(pattern, text, re.IGNORECASE) if match[0]]:
            return [Span.of(text, *span) for span in found]
    raise ValueError(f"the term {term!r} is not in the text")


def closest_pair(text: str, aspects: Sequence[Span | None], opinions: Sequence[Span | None]) -> Pair:
    """Of two terms' occurrences in the text's order, the closest two, in one clause if possible.

    In "rice was fluffy, but the rice was burnt", "burnt" goes with the second "rice".
    """
    if aspects[0] is None or opinions[0] is None or len(aspects) == len(opinions) == 1:
        return aspects[0], opinions[0]
    distance = [0, *accumulate(1 + _CHARS_A_BREAK_ADDS * (char in _CLAUSE_BREAKS) for char in text)]
    candidates = list(filter(None, opinions))

    def neighbours(aspect: Span) -> list[Span]:
        after = bisect(candidates, aspect.start, key=lambda opinion: opinion.start)
        return candidates[max(0, after - 2) : after + 2]

    def gap(pair: tuple[Span, Span]) -> int:
        first, second = pair
        return abs(distance[min(first.end, second.end)] - distance[max(first.start, second.start)])

    return min(((a, opinion) for a in filter(None, aspects) for opinion in neighbours(a)), key=gap)


def trim_span(span: Span | None) -> Span | None:
    """Without stray marks at its edges: ", too dear!" -> "too dear". None if nothing else is left."""
    if span is None or not (text := span.text.strip(_STRAY_EDGES)):
        return None
    start = span.end - len(span.text.lstrip(_STRAY_EDGES))
    return Span(text=text, start=start, end=start + len(text))
