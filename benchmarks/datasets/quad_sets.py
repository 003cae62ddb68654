"""The public quad sets, all in one shape: character offsets and readable categories."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from threeq.asqp_model import readable_category
from threeq.core import DataSource, InputError, QuadExample

from .quad_readers import read_memd, read_offsets, read_terms, read_zhijiang

_SPLITS = ("train", "dev", "test")
_LOW_RESOURCE = (*_SPLITS, "train-1pct", "train-5pct", "train-10pct")


@dataclass(frozen=True)
class QuadSet:
    location: str
    field: str
    credit: str
    read: Callable[[str, str], Iterator[QuadExample]] = read_terms
    splits: tuple[str, ...] = _SPLITS
    terms: str = "published for research; no licence checked for other use"


QUAD_SETS = {
    "rest15": QuadSet("rest15", "restaurants", "Zhang et al. 2021", splits=_LOW_RESOURCE),
    "rest16": QuadSet("rest16", "restaurants", "Zhang et al. 2021", splits=_LOW_RESOURCE),
    "acos-rest": QuadSet("acos-rest", "restaurants", "Cai et al. 2021", splits=_LOW_RESOURCE),
    "acos-laptop": QuadSet("acos-laptop", "laptops", "Cai et al. 2021", splits=_LOW_RESOURCE),
    "oats-food": QuadSet("en-oats/amazon_ff", "groceries", "Chebolu et al. 2024"),
    "oats-courses": QuadSet("en-oats/coursera", "courses", "Chebolu et al. 2024"),
    "oats-hotels": QuadSet("en-oats/hotels", "hotels", "Chebolu et al. 2024"),
    "memd-books": QuadSet("en-memd/Books", "books", "Cai et al. 2023", read_memd),
    "memd-clothing": QuadSet("en-memd/Clothing", "clothing", "Cai et al. 2023", read_memd),
    "memd-hotel": QuadSet("en-memd/Hotel", "lodging", "Cai et al. 2023", read_memd),
    "memd-restaurant": QuadSet("en-memd/Restaurant", "dining", "Cai et al. 2023", read_memd),
    "fsqp": QuadSet("en-fsqp", "local businesses", "Bai et al. 2024"),
    "phone": QuadSet("en-phone", "phones", "Zhou et al. 2023", read_offsets),
    "foodbeverage": QuadSet("zh-foodbeverage", "食品饮料", "Zhou et al. 2023", read_offsets),
    "zhijiang-makeup": QuadSet("zh-zhijiang/Train_makeup", "化妆品", "Zhijiang Cup 2019", read_zhijiang),
    "zhijiang-laptop": QuadSet("zh-zhijiang/Train_laptop", "笔记本电脑", "Zhijiang Cup 2019", read_zhijiang),
}


def quad_split(name: str, split: str) -> list[QuadExample]:
    if name not in QUAD_SETS:
        raise InputError(f"there is no quad set called {name!r}. Choose from {', '.join(QUAD_SETS)}.")
    source = QUAD_SETS[name]
    if split not in source.splits:
        raise InputError(f"{name} has no split called {split!r}. Choose from {', '.join(source.splits)}.")
    examples = []
    for example in source.read(source.location, split):
        quads = (quad.model_copy(update={"category": _category(quad.category)}) for quad in example.quads)
        examples.append(QuadExample(example.text, tuple(dict.fromkeys(quads)), source.field))
    return examples


def quad_source(name: str, rows: int) -> DataSource:
    """The set's line in a model card."""
    return DataSource(name, rows, QUAD_SETS[name].credit, QUAD_SETS[name].terms)


def quad_texts(names: Iterable[str], split: str = "test") -> list[str]:
    return [example.text for name in names for example in quad_split(name, split)]


def _category(name: str | None) -> str | None:
    """Without repeats: "通用-物流#物流速度" -> "物流速度"; "Overall#Overall" -> "overall"."""
    # MEMD and OATS each have a few labels that are no category.
    if name is None or name == "None" or name.startswith("polarity "):
        return None
    entity, _, attribute = re.sub("^(通用|食品饮料)-", "", name).lower().rpartition("#")
    return readable_category(attribute if entity in attribute else f"{entity} {attribute}")
