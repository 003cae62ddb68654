"""Exact-match scores as the quad papers count them: by the terms' words, not their offsets."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from threeq.core import Quad, Span

from .categories import readable_category

Element = Literal["aspect", "category", "opinion", "polarity"]
ELEMENTS: tuple[Element, ...] = get_args(Element)
# Explicit or implicit aspect, then explicit or implicit opinion.
QUAD_TYPES = ("EA&EO", "IA&EO", "EA&IO", "IA&IO")
QuadLists = Sequence[Sequence[Quad]]


@dataclass(frozen=True)
class QuadScore:
    """Counts of distinct quads, summed over texts. The three scores run from 0 to 100."""

    right: int = 0
    predicted: int = 0
    gold: int = 0

    def __add__(self, other: "QuadScore") -> "QuadScore":
        return QuadScore(self.right + other.right, self.predicted + other.predicted, self.gold + other.gold)

    @property
    def precision(self) -> float:
        return 100 * self.right / max(1, self.predicted)

    @property
    def recall(self) -> float:
        return 100 * self.right / max(1, self.gold)

    @property
    def f1(self) -> float:
        return 200 * self.right / max(1, self.predicted + self.gold)


def text_scores(
    predicted: QuadLists, gold: QuadLists, elements: Sequence[Element] = ELEMENTS
) -> list[QuadScore]:
    """One score a text. A quad is right if all of `elements` match; a repeated quad counts once."""
    pairs = [(_keys(p, elements), _keys(g, elements)) for p, g in zip(predicted, gold, strict=True)]
    return [QuadScore(len(found & wanted), len(found), len(wanted)) for found, wanted in pairs]


def quad_score(predicted: QuadLists, gold: QuadLists, elements: Sequence[Element] = ELEMENTS) -> QuadScore:
    return sum(text_scores(predicted, gold, elements), QuadScore())


def quad_f1(predicted: QuadLists, gold: QuadLists, elements: Sequence[Element] = ELEMENTS) -> float:
    return quad_score(predicted, gold, elements).f1


def scores_by_element(predicted: QuadLists, gold: QuadLists) -> dict[str, QuadScore]:
    """Each element alone. Implicit terms are left out: a null is not an extracted term."""

    def having(element: Element, lists: QuadLists) -> QuadLists:
        return [[quad for quad in quads if getattr(quad, element) is not None] for quads in lists]

    return {name: quad_score(having(name, predicted), having(name, gold), [name]) for name in ELEMENTS}


def scores_by_type(predicted: QuadLists, gold: QuadLists) -> dict[str, QuadScore]:
    """The paper's Table 4: each split is the texts that hold a gold quad of that type, scored whole."""
    texts = list(zip(text_scores(predicted, gold), gold, strict=True))
    return {
        kind: sum((score for score, quads in texts if kind in map(quad_type, quads)), QuadScore())
        for kind in QUAD_TYPES
    }


def quad_type(quad: Quad) -> str:
    return QUAD_TYPES[(quad.aspect is None) + 2 * (quad.opinion is None)]


def _keys(quads: Iterable[Quad], elements: Sequence[Element]) -> set[tuple[str | None, ...]]:
    return {tuple(_spelling(getattr(quad, element)) for element in elements) for quad in quads}


def _spelling(value: Span | str | None) -> str | None:
    if isinstance(value, Span):
        return "".join(value.text.casefold().split())
    return value and readable_category(value)
