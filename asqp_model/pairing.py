"""The quad paper's Algorithm 1: sort reviews by how they express opinions, then pair unlike ones."""

import random
from collections.abc import Iterable, Sequence
from typing import Literal

from threeq.core import Quad, QuadExample

ReviewType = Literal["implicit", "explicit", "mixed"]


def review_type(quads: Iterable[Quad]) -> ReviewType:
    """A review without a quad, which the paper's data never has, counts as explicit."""
    implicit = [term is None for quad in quads for term in (quad.aspect, quad.opinion)]
    if not any(implicit):
        return "explicit"
    return "implicit" if all(implicit) else "mixed"


def pair_reviews(examples: Iterable[QuadExample], rng: random.Random) -> list[tuple[QuadExample, ...]]:
    """Every example once, in a pair or alone. Only reviews of one field are paired."""
    fields: dict[str | None, list[QuadExample]] = {}
    for example in examples:
        fields.setdefault(example.field, []).append(example)
    return [group for reviews in fields.values() for group in _pair_within_field(reviews, rng)]


def _pair_within_field(reviews: list[QuadExample], rng: random.Random) -> list[tuple[QuadExample, ...]]:
    rng.shuffle(reviews)
    implicit, explicit, mixed = (
        [review for review in reviews if review_type(review.quads) == kind]
        for kind in ("implicit", "explicit", "mixed")
    )
    groups: list[tuple[QuadExample, ...]] = []
    for first, second in ((implicit, explicit), (implicit, mixed), (explicit, mixed)):
        while first and second:
            groups.append(tuple(rng.sample([first.pop(), second.pop()], 2)))
    return groups + [(review,) for review in (*implicit, *explicit, *mixed)]


def join_reviews(reviews: Sequence[QuadExample], between: str = " ") -> QuadExample:
    text, quads = reviews[0].text, list(reviews[0].quads)
    for review in reviews[1:]:
        quads += [quad.shifted(len(text + between)) for quad in review.quads]
        text += between + review.text
    return QuadExample(text, tuple(quads), reviews[0].field)
