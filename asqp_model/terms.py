"""Finding labelled terms in their text, for formats that give words and no offsets."""

import re
from itertools import product

from threeq.core import Span


def locate_pair(text: str, aspect: str | None, opinion: str | None) -> tuple[Span | None, Span | None]:
    """The occurrences of the two terms that lie closest together. None stays None.

    In "rice was fluffy, but the rice was burnt", ("rice", "burnt") gives the second rice.
    """
    return min(product(_occurrences(text, aspect), _occurrences(text, opinion)), key=lambda pair: _gap(*pair))


def _occurrences(text: str, term: str | None) -> list[Span | None]:
    if term is None:
        return [None]
    # Labels often differ from their text in case and spacing: "can't" for "ca n't".
    loose = r"\s*".join(re.escape(char) for char in term if not char.isspace() and char != "\\")
    for pattern in (rf"(?<![a-z0-9]){loose}(?![a-z0-9])", loose):
        if loose and (matches := list(re.finditer(pattern, text, re.IGNORECASE))):
            return [Span.of(text, *match.span()) for match in matches]
    raise ValueError(f"the term {term!r} is not in the text")


def _gap(first: Span | None, second: Span | None) -> int:
    if first is None or second is None:
        return 0
    return abs(max(first.start, second.start) - min(first.end, second.end))
