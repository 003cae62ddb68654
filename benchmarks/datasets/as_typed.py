"""Turning pre-tokenised benchmark text back into text as people type it."""

import re
from dataclasses import replace
from itertools import accumulate

from threeq.core import QuadExample, Span

# Each match is white space that a tokeniser put in.
_ADDED_SPACE = re.compile(
    r" +(?=[.,!?;:%)\]])"
    r"|(?<=[($\[]) +"
    r"|(?<=\w) (?=n ?['’] ?t\b)"
    r"|(?<=\w) (?=['’] ?(?:s|t|m|d|re|ve|ll)\b)"
    r"|(?<=['’]) (?=(?:s|t|m|d|re|ve|ll)\b)"
    r"|(?<=\w) (?=[-/] \w)|(?<=\w [-/]) (?=\w)"
    r"|(?<=\d \.) (?=\d)",
    re.IGNORECASE,
)
_QUOTED = re.compile(r'"( )[^"]+?( )"')
_CAPITAL = re.compile(r"(?:^\W*|[.!?] +)([a-z])|\b(i)\b")


def as_typed(example: QuadExample) -> QuadExample:
    """The same labels on ordinary text: "it ' s good ." -> "It's good."."""
    text = example.text
    dropped = {index for match in _ADDED_SPACE.finditer(text) for index in range(*match.span())}
    dropped |= {match.start(group) for match in _QUOTED.finditer(text) for group in (1, 2)}
    new_index = list(accumulate((index not in dropped for index in range(len(text))), initial=0))
    chars = [char for index, char in enumerate(text) if index not in dropped]
    for match in _CAPITAL.finditer("".join(chars)):
        chars[match.end() - 1] = chars[match.end() - 1].upper()
    typed = "".join(chars)

    def moved(span: Span | None) -> Span | None:
        return span and Span.of(typed, new_index[span.start], new_index[span.end])

    quads = (
        quad.model_copy(update={"aspect": moved(quad.aspect), "opinion": moved(quad.opinion)})
        for quad in example.quads
    )
    return replace(example, text=typed, quads=tuple(quads))
