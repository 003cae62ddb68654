"""The quads that the shipped encoder is trained on, and the forms in which it sees them."""

import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from threeq.asqp_model import join_reviews, pair_reviews
from threeq.core import QuadExample, has_chinese, width

from ..datasets.as_typed import as_typed
from ..datasets.model_made import labelled_quads, written_quads
from ..datasets.near_copies import HeldOut
from ..datasets.quad_sets import quad_split
from .general_categories import GENERAL_CATEGORIES, general_category

# Passes over each set in one round. MEMD's Books and foodbeverage stay out, to show how the model travels.
_PASSES = {
    "acos-rest": 1.8,
    "acos-laptop": 1.3,
    "zhijiang-makeup": 0.22,
    "zhijiang-laptop": 0.7,
    "memd-restaurant": 0.6,
    "memd-hotel": 0.3,
    "memd-clothing": 1.0,
    "oats-courses": 0.2,
    "oats-hotels": 0.2,
    "fsqp": 0.2,
    "phone": 0.15,
}
_WRITTEN_PASSES, _LABELLED_PASSES = 1.7, 1.2
# Fields that label in a way of their own. The rest share the style that an unknown field gets.
STYLES = {"restaurants": 1, "laptops": 2, "化妆品": 5}
# These sets leave many opinions unlabelled. They teach categories, and no user gets their style.
THIN_STYLES = {"local businesses": 3, "phones": 4, "hotels": 6, "courses": 6}
_ZHIJIANG_NAMES = {
    "整体": "overall",
    "使用体验": "feel in use",
    "功效": "effect",
    "价格": "price",
    "物流": "shipping",
    "气味": "smell",
    "包装": "packaging",
    "其他": "other",
    "真伪": "authenticity",
    "服务": "service",
    "尺寸": "size",
    "成分": "ingredients",
    "新鲜度": "freshness",
}
_OURS = ("written", "labelled")
_MAX_WIDTH, _MAX_OPINION_WIDTH = 300, 44


@dataclass(frozen=True)
class QuadSource:
    name: str
    examples: list[QuadExample]
    passes: float
    translations: dict[str, str] = field(default_factory=dict)


def quad_sources(held_out: HeldOut) -> Iterator[QuadSource]:
    def usable(examples: Iterable[QuadExample]) -> list[QuadExample]:
        return [example for example in examples if _is_short(example) and example.text not in held_out]

    for name, passes in _PASSES.items():
        # A public text without a quad has often just been overlooked.
        examples = usable(example for example in quad_split(name, "train") if example.quads)
        yield QuadSource(name, examples, passes, _ZHIJIANG_NAMES if name == "zhijiang-makeup" else {})
    for written in (*written_quads("en"), *written_quads("zh")):
        yield QuadSource("written", usable(written.examples), _WRITTEN_PASSES, written.translations)
    yield QuadSource("labelled", usable(labelled_quads()), _LABELLED_PASSES, GENERAL_CATEGORIES)


def lessons(
    source: QuadSource, share: float, epoch: int, plain_facts: Sequence[str], rng: random.Random
) -> list[QuadExample]:
    """A share of a source's examples. An example's field says which categories it chooses among."""
    count = round(share * len(source.examples))
    examples = rng.sample(source.examples, count)
    if examples and all(example.quads for example in source.examples):
        facts = [text for text in plain_facts if has_chinese(text) == has_chinese(examples[0].text)]
        examples += [QuadExample(text, (), examples[0].field) for text in rng.sample(facts, count // 20)]
    # The benchmarks are scored as published, so their tokenised form must stay familiar too.
    typed_share = 0.5 if source.name.startswith("acos") else 0.0 if source.name in _OURS else 0.85
    examples = [as_typed(example) if rng.random() < typed_share else example for example in examples]
    rng.shuffle(examples)
    # Pairs teach it to read several sentences at once, as it must when it quotes a passage.
    paired = len(examples) // 14
    examples[:paired] = map(join_reviews, pair_reviews(examples[:paired], rng))
    examples = [_under_some_names(example, source, epoch, rng) for example in examples]
    return _with_run_ons(examples, rng) if source.name == "written" else examples


def _with_run_ons(examples: list[QuadExample], rng: random.Random) -> list[QuadExample]:
    """Written texts are shorter than real ones, so some are strung together."""
    general = [example for example in examples if example.field == "general"]
    strung = general[: len(general) * 2 // 3]
    between = rng.choice(["，", "，", " "]) if strung and has_chinese(strung[0].text) else " "
    run_ons = [join_reviews(strung[start : start + 3], between) for start in range(0, len(strung), 3)]
    return [*run_ons, *(example for example in examples if example not in strung)]


def _under_some_names(
    example: QuadExample, source: QuadSource, epoch: int, rng: random.Random
) -> QuadExample:
    """Mostly its own categories; else their translations, or the general ones in either language."""

    def general(name: str) -> str | None:
        return general_category(name) or general_category(source.translations.get(name, ""))

    draw = rng.random()
    general_share = 0.1 if source.name.startswith("acos") else 0.4 if source.name == "written" else 0.25
    if draw < general_share and example.field not in (*THIN_STYLES, "general"):
        if draw < general_share / 5:
            return _renamed(example, "通用", lambda name: GENERAL_CATEGORIES.get(general(name) or ""))
        return _renamed(example, "general", general)
    # A written field fills a batch or two, so all of it is translated at once.
    if source.translations and (epoch % 3 == 1 if source.name == "written" else draw > 0.88):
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
