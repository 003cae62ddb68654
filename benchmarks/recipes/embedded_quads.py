"""The quads that the shipped encoder is trained on, and the forms in which it sees them."""

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from threeq.asqp_model import join_reviews, pair_reviews
from threeq.core import QuadExample, has_chinese, width

from ..datasets.as_typed import as_typed
from ..datasets.model_made import written_quads
from ..datasets.near_copies import HeldOut
from ..datasets.quad_sets import quad_split
from .general_categories import GENERAL_CATEGORIES, general_category

# Passes over each set. MEMD's Books and foodbeverage stay out, to show how the model travels.
PASSES = {
    "acos-rest": 12.0,
    "acos-laptop": 9.0,
    "zhijiang-makeup": 1.8,
    "zhijiang-laptop": 5.0,
    "memd-restaurant": 2.0,
    "memd-hotel": 1.0,
    "memd-clothing": 2.0,
    "oats-food": 0.7,
    "oats-courses": 0.7,
    "oats-hotels": 0.8,
    "fsqp": 0.6,
    "phone": 0.7,
}
_WRITTEN_PASSES = 5.0
# Fields that label in a way of their own. The rest share the style that an unknown field gets.
STYLES = {"restaurants": 1, "laptops": 2, "local businesses": 3, "phones": 4, "化妆品": 5}
_ZHIJIANG_NAMES = {
    "整体": "overall",
    "使用体验": "feel in use",
    "功效": "effect",
    "价格": "price",
    "物流": "shipping",
}
_ZHIJIANG_NAMES |= {
    "气味": "smell",
    "包装": "packaging",
    "其他": "other",
    "真伪": "authenticity",
    "服务": "service",
}
_ZHIJIANG_NAMES |= {"尺寸": "size", "成分": "ingredients", "新鲜度": "freshness"}
_MAX_WIDTH, _MAX_OPINION_WIDTH = 260, 36


@dataclass(frozen=True)
class QuadSource:
    name: str
    examples: list[QuadExample]
    passes: float
    translations: dict[str, str] = field(default_factory=dict)


def quad_sources(held_out: HeldOut) -> Iterator[QuadSource]:
    def usable(examples: Sequence[QuadExample]) -> list[QuadExample]:
        return [example for example in examples if _is_short(example) and example.text not in held_out]

    for name, passes in PASSES.items():
        translations = _ZHIJIANG_NAMES if name == "zhijiang-makeup" else {}
        yield QuadSource(name, usable(quad_split(name, "train")), passes, translations)
    for written in (*written_quads("en"), *written_quads("zh")):
        yield QuadSource("written", usable(written.examples), _WRITTEN_PASSES, written.translations)


def lessons(
    source: QuadSource, epoch: int, plain_facts: Sequence[str], rng: random.Random
) -> list[QuadExample]:
    """What an epoch takes from a source. An example's field says which categories it chooses among."""
    count = round(min(1.0, source.passes - epoch) * len(source.examples))
    if count <= 0:
        return []
    examples = rng.sample(source.examples, count)
    if all(example.quads for example in source.examples):
        facts = [text for text in plain_facts if has_chinese(text) == has_chinese(examples[0].text)]
        examples += [QuadExample(text, (), examples[0].field) for text in rng.sample(facts, count // 14)]
    # The benchmarks are scored as published, so their tokenised form must stay familiar too.
    typed_share = 0.5 if source.name.startswith("acos") else 0.0 if source.name == "written" else 0.85
    examples = [as_typed(example) if rng.random() < typed_share else example for example in examples]
    rng.shuffle(examples)
    # Pairs teach it to read several sentences at once, as it must when it quotes a passage.
    paired = len(examples) // 14
    examples[:paired] = map(join_reviews, pair_reviews(examples[:paired], rng))
    return [_under_some_names(example, source, epoch, rng) for example in examples]


def _under_some_names(
    example: QuadExample, source: QuadSource, epoch: int, rng: random.Random
) -> QuadExample:
    """Mostly its own categories; else their translations, or the general ones in either language."""

    def general(name: str) -> str | None:
        return general_category(name) or general_category(source.translations.get(name, ""))

    draw = rng.random()
    general_share = 0.1 if source.name.startswith("acos") else 0.25
    # FSQP and the phone reviews mark other spans than the common style does.
    if draw < general_share and source.name not in ("fsqp", "phone"):
        if draw < general_share / 5:
            return _renamed(example, "通用", lambda name: GENERAL_CATEGORIES.get(general(name) or ""))
        return _renamed(example, "general", general)
    # A written field fills one batch, so all of it is translated at once.
    if source.translations and (epoch % 2 if source.name == "written" else draw > 0.92):
        return _renamed(example, f"{example.field}, translated", source.translations.get)
    return example


def _renamed(example: QuadExample, new_field: str, rename: Callable[[str], str | None]) -> QuadExample:
    quads = (
        quad.model_copy(update={"category": quad.category and rename(quad.category)})
        for quad in example.quads
    )
    return replace(example, quads=tuple(quads), field=new_field)


def _is_short(example: QuadExample) -> bool:
    opinions = [width(quad.opinion.text) for quad in example.quads if quad.opinion]
    return width(example.text) <= _MAX_WIDTH and max(opinions, default=0) <= _MAX_OPINION_WIDTH
