"""Names of aspect categories."""

import re
from collections.abc import Iterable

from threeq.core import QuadExample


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
