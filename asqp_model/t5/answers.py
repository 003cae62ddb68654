"""What the decoder writes: `[A] soup [O] cold [C] food quality [S] negative [SSEP] [A] ... </s>`."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from threeq.core import Quad, Span

from ..terms import closest_pair, trim_span
from .labels import Labels
from .vocabulary import END, MARKERS, NULL, SEPARATOR, Sentence, Tokens

_ELEMENTS = {marker: element for element, marker in MARKERS.items()}


def write_answer(reviews: Iterable[tuple[Sentence, Sequence[Quad]]], order: str, labels: Labels) -> Tokens:
    written = dict.fromkeys(
        _write_quad(sentence, quad, order, labels)
        for sentence, quads in reviews
        for quad in sorted(quads, key=place_in_text)
    )
    return (*[token for quad in written for token in (SEPARATOR, *quad)][1:], END)


def place_in_text(quad: Quad) -> tuple[float, float, str]:
    """Sorts quads as the text has them; those without a term go last."""
    ends: list[float] = [term.end for term in (quad.aspect, quad.opinion) if term] or [math.inf]
    return max(ends), min(ends), quad.category or ""


def _write_quad(sentence: Sentence, quad: Quad, order: str, labels: Labels) -> Tokens:
    slots = {
        "A": sentence.tokens_of(quad.aspect) if quad.aspect else (),
        "O": sentence.tokens_of(quad.opinion) if quad.opinion else (),
        "C": labels.categories.get(quad.category, ()),
        "S": labels.polarities[quad.polarity],
    }
    return tuple(token for element in order for token in (MARKERS[element], *(slots[element] or (NULL,))))


def read_answer(tokens: Tokens, log_probs: Sequence[float], sentence: Sentence, labels: Labels) -> list[Quad]:
    """The quads, each with the probability of its tokens. Without constraints some may not parse."""
    quads: dict[Quad, float] = {}
    cuts = [-1, *(index for index, token in enumerate(tokens) if token in (SEPARATOR, END))]
    for before, end in pairwise(cuts):
        if quad := _read_quad(dict(_slots(tokens[before + 1 : end])), sentence, labels):
            # The separator in front is the choice to give this quad at all.
            quads.setdefault(quad, math.exp(sum(log_probs[max(0, before) : end])))
    return [quad.model_copy(update={"confidence": probability}) for quad, probability in quads.items()]


def _slots(tokens: Tokens) -> Iterator[tuple[str, Tokens]]:
    cuts = [index for index, token in enumerate(tokens) if token in _ELEMENTS]
    for start, end in pairwise([*cuts, len(tokens)]):
        yield _ELEMENTS[tokens[start]], tokens[start + 1 : end]


def _read_quad(slots: dict[str, Tokens], sentence: Sentence, labels: Labels) -> Quad | None:
    aspects, opinions = (_spans(slots.get(element, ()), sentence) for element in "AO")
    polarities = [name for name, tokens in labels.polarities.items() if tokens == slots.get("S")]
    categories = [name for name, tokens in labels.categories.items() if tokens == slots.get("C")]
    if not (aspects and opinions and polarities and (categories or not labels.categories)):
        return None
    aspect, opinion = map(trim_span, closest_pair(sentence.text, aspects, opinions))
    return Quad(aspect=aspect, opinion=opinion, category=next(iter(categories), None), polarity=polarities[0])


def _spans(tokens: Tokens, sentence: Sentence) -> Sequence[Span | None]:
    return [None] if tokens == (NULL,) else sentence.find(tokens)
