"""What the shipped T5 extractor is trained on, epoch by epoch."""

import random
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

from threeq.asqp_model import sentence_examples
from threeq.core import DataSource, Quad, QuadExample, Span

from ..datasets.near_copies import HeldOut
from ..datasets.polarity_sets import polarity_split
from ..datasets.quad_sets import quad_source, quad_split, quad_texts

ACOS = ("acos-rest", "acos-laptop")
OATS = ("oats-food", "oats-courses", "oats-hotels")
# Texts an epoch, shown without field or categories.
_GENERAL = {
    "acos-rest": 100,
    "acos-laptop": 200,
    "oats-food": 450,
    "oats-courses": 350,
    "oats-hotels": 350,
    "memd-books": 200,
    "memd-clothing": 200,
    "memd-hotel": 100,
    "memd-restaurant": 100,
    "phone": 150,
}
_PRONOUN = re.compile(r"it|its|they|them|th[ie]se?|that|those|s?he|him|her|one", re.IGNORECASE)
_INTENSIFIER = re.compile(r"((very|so|really|pretty|super|extremely|quite|absolutely) )+", re.IGNORECASE)


@dataclass(frozen=True)
class _Share:
    """`count` texts of one set go into each of the first `epochs` epochs."""

    name: str
    examples: list[QuadExample]
    count: int
    epochs: int


def training_epochs(epochs: int) -> tuple[list[list[QuadExample]], list[DataSource]]:
    rng = random.Random(0)
    mixed: list[list[QuadExample]] = [[] for _ in range(epochs)]
    used: dict[str, set[str]] = {}
    for share in _shares(epochs):
        stream = _endless(share.examples, rng)
        for examples in mixed[: share.epochs]:
            drawn = list(islice(stream, share.count))
            examples += drawn
            used.setdefault(share.name, set()).update(example.text for example in drawn)
    return mixed, [quad_source(name, len(texts)) for name, texts in used.items()]


def _shares(epochs: int) -> Iterator[_Share]:
    scored = quad_texts([*_GENERAL, "rest16"]) + quad_texts([*ACOS, *OATS], "dev")
    scored += [example.text for name in ("3q", "semeval14") for example in polarity_split(name, "test")]
    held_out = HeldOut(scored)
    data = {name: [e for e in _sentences(name) if e.text not in held_out] for name in _GENERAL}

    yield _Share("acos-rest", data["acos-rest"], 2100, epochs)
    yield _Share("acos-laptop", data["acos-laptop"], 2500, epochs)
    # MEMD has ACOS's categories but other habits of labelling, so the last epochs go without it.
    dining = [_in_field(example, "restaurants") for example in data["memd-restaurant"]]
    yield _Share("memd-restaurant", dining, 900, (epochs + 1) // 2)
    for name, count in _GENERAL.items():
        yield _Share(name, [_in_field(example, None) for example in data[name]], count, epochs)
    # ACOS has no sentence without a quad, so its two fields borrow some.
    opinions = _common_opinions([example for examples in data.values() for example in examples])
    for name in OATS:
        plain = [e for e in data[name] if not e.quads and opinions.isdisjoint(e.text.lower().split())]
        for field, count in ((None, 120), ("restaurants", 45), ("laptops", 45)):
            yield _Share(name, [_in_field(example, field) for example in plain], count, epochs)


def _sentences(name: str) -> list[QuadExample]:
    examples = [sentence for example in quad_split(name, "train") for sentence in sentence_examples(example)]
    if name == "phone":  # it leaves many opinions unlabelled
        examples = [example for example in examples if example.quads]
    return (
        examples if name in ACOS else [replace(e, quads=tuple(map(_as_in_acos, e.quads))) for e in examples]
    )


def _as_in_acos(quad: Quad) -> Quad:
    """ACOS takes a pronoun for an implicit aspect, and leaves "very" out of an opinion."""
    aspect, opinion = quad.aspect, quad.opinion
    if aspect and _PRONOUN.fullmatch(aspect.text):
        aspect = None
    if opinion and (match := _INTENSIFIER.match(opinion.text)):
        opinion = Span(text=opinion.text[match.end() :], start=opinion.start + match.end(), end=opinion.end)
    return quad.model_copy(update={"aspect": aspect, "opinion": opinion})


def _in_field(example: QuadExample, field: str | None) -> QuadExample:
    quads = (quad if field else quad.model_copy(update={"category": None}) for quad in example.quads)
    return QuadExample(example.text, tuple(quads), field)


def _common_opinions(examples: list[QuadExample]) -> set[str]:
    """Words that are mostly labelled as an opinion. A text with one and no quad was overlooked."""
    labelled = Counter(quad.opinion.text.lower() for e in examples for quad in e.quads if quad.opinion)
    written = Counter(word for example in examples for word in example.text.lower().split())
    return {word for word, count in labelled.items() if count >= max(3, written[word] / 5)}


def _endless(examples: list[QuadExample], rng: random.Random) -> Iterator[QuadExample]:
    while True:
        yield from rng.sample(examples, len(examples))
