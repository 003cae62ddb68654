"""What the shipped T5 extractor is trained on, epoch by epoch."""

import random
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice

from threeq.asqp_model import sentence_examples
from threeq.core import Quad, QuadExample, Span, has_chinese

from ..datasets.model_made import labelled_quads, written_quads
from ..datasets.near_copies import HeldOut
from ..datasets.polarity_sets import polarity_split
from ..datasets.quad_sets import quad_split, quad_texts

ACOS = ("acos-rest", "acos-laptop")
OATS = ("oats-food", "oats-courses", "oats-hotels")
# Texts an epoch of the first round, shown without field or categories.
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
# Texts an epoch of the second round, all with a quad, shown without field or categories.
_SECOND_ROUND = {
    "oats-food": 250,
    "oats-courses": 150,
    "oats-hotels": 150,
    "memd-books": 150,
    "phone": 50,
    "memd-clothing": 150,
    "acos-rest": 50,
    "acos-laptop": 50,
    "written": 1100,
    "labelled": 750,
}

Sentences = dict[str, list[QuadExample]]


@dataclass(frozen=True)
class Share:
    """`count` texts of one set go into each epoch, or into each of the first `epochs`."""

    name: str
    examples: list[QuadExample]
    count: int
    epochs: int | None = None


def training_sentences() -> tuple[Sentences, list[QuadExample]]:
    """Each set's sentences, and the twentieth of the model-made ones that is kept back for dev."""
    made = {
        "written": [example for field in written_quads("en") for example in field.examples],
        "labelled": [example for example in labelled_quads() if not has_chinese(example.text)],
    }
    dev = [_in_field(e, None) for examples in made.values() for e in _sentences(examples[::20])]
    scored = quad_texts([*_GENERAL, "rest16"]) + quad_texts([*ACOS, *OATS], "dev") + [e.text for e in dev]
    scored += [example.text for name in ("3q", "semeval14") for example in polarity_split(name, "test")]
    held_out = HeldOut(scored)
    data = {name: _public_sentences(name) for name in _GENERAL}
    data |= {name: _sentences(examples) for name, examples in made.items()}
    return {name: [e for e in examples if e.text not in held_out] for name, examples in data.items()}, dev


def first_round(data: Sentences) -> Iterator[Share]:
    yield Share("acos-rest", data["acos-rest"], 2100)
    yield Share("acos-laptop", data["acos-laptop"], 2500)
    # MEMD has ACOS's categories but other habits of labelling, so the last epochs go without it.
    yield Share("memd-restaurant", _all_in_field(data["memd-restaurant"], "restaurants"), 900, epochs=4)
    for name, count in _GENERAL.items():
        yield Share(name, _all_in_field(data[name], None), count)
    for name, plain in _plain_oats(data).items():
        yield from _in_every_field(name, plain, 120, 45)


def second_round(data: Sentences) -> Iterator[Share]:
    """More of the weaker field, of texts from other fields, and of plain facts."""
    yield Share("acos-rest", data["acos-rest"], 1500)
    yield Share("acos-laptop", data["acos-laptop"], 3600)
    relabelled = {example.text for example in data["labelled"]}
    for name, count in _SECOND_ROUND.items():
        yield Share(name, _all_in_field([e for e in data[name] if e.quads], None), count)
    for name, general, each_field in (("labelled", 650, 110), ("written", 200, 40)):
        yield from _in_every_field(name, [e for e in data[name] if not e.quads], general, each_field)
    # Of OATS's three sets, only this one's sentences without a quad mostly hold no opinion.
    plain = [e for e in _plain_oats(data)["oats-food"] if e.text not in relabelled]
    yield from _in_every_field("oats-food", plain, 400, 30)


def training_epochs(
    shares: Iterable[Share], epochs: int
) -> tuple[list[list[QuadExample]], dict[str, set[str]]]:
    """The examples of each epoch, and the texts that each set gave."""
    rng = random.Random(0)
    mixed: list[list[QuadExample]] = [[] for _ in range(epochs)]
    used: dict[str, set[str]] = {}
    for share in shares:
        stream = _endless(share.examples, rng)
        for examples in mixed[: share.epochs]:
            drawn = list(islice(stream, share.count))
            examples += drawn
            used.setdefault(share.name, set()).update(example.text for example in drawn)
    return mixed, used


def _in_every_field(name: str, plain: list[QuadExample], general: int, each_field: int) -> Iterator[Share]:
    """ACOS has no sentence without a quad, so its two fields borrow some."""
    for field, count in ((None, general), ("restaurants", each_field), ("laptops", each_field)):
        yield Share(name, _all_in_field(plain, field), count)


def _plain_oats(data: Sentences) -> Sentences:
    """Each OATS set's sentences with neither a quad nor a common opinion word."""
    opinions = _common_opinions([example for public in _GENERAL for example in data[public]])
    return {
        name: [e for e in data[name] if not e.quads and opinions.isdisjoint(e.text.lower().split())]
        for name in OATS
    }


def _sentences(examples: Iterable[QuadExample]) -> list[QuadExample]:
    return [sentence for example in examples for sentence in sentence_examples(example)]


def _public_sentences(name: str) -> list[QuadExample]:
    examples = _sentences(quad_split(name, "train"))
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


def _all_in_field(examples: list[QuadExample], field: str | None) -> list[QuadExample]:
    return [_in_field(example, field) for example in examples]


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
