"""Names of aspect categories, and of the fields that have them."""

import re
from collections.abc import Collection, Iterable

from threeq.core import QuadExample

_CHINESE_FIELDS = {"餐厅": "restaurant", "餐饮": "restaurant", "美食": "restaurant", "酒店": "hotel"}


def known_field(asked: str | None, fields: Collection[str]) -> str | None:
    """The one of a model's fields that is meant: "Restaurant" and "餐厅" find "restaurants"."""
    if asked is None or asked in fields:
        return asked
    return next((field for field in fields if _plain(field) == _plain(asked)), None)


def _plain(field: str) -> str:
    name = field.strip().casefold().removesuffix("s")
    return _CHINESE_FIELDS.get(name, name)


def readable_category(name: str) -> str:
    """One spelling for all data sets: "FOOD#STYLE_OPTIONS" -> "food style options"."""
    return " ".join(re.sub(r"[#_]", " ", name).lower().split())


def category_sets(examples: Iterable[QuadExample]) -> dict[str | None, tuple[str, ...]]:
    """The categories that occur in each field, sorted. A field without any is left out."""
    names: dict[str | None, set[str]] = {}
    for example in examples:
        for quad in example.quads:
            if quad.category is not None:
                names.setdefault(example.field, set()).add(quad.category)
    return {field: tuple(sorted(found)) for field, found in names.items()}
