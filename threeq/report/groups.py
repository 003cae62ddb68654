"""Sorting rows into groups by a column that the user named."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from ..files import as_text
from .months import Months

MOST_GROUPS = 100
_LONGEST_SCALE = 24
_NUMBER = re.compile(r"-?(0|[1-9]\d*)(\.\d+)?")

# A value of the column, or a stand-in that no value can be mistaken for.
Label = tuple[Literal["value", "blank", "others"], str]
_BLANK: Label = ("blank", "")
_OTHERS: Label = ("others", "")


@dataclass(frozen=True)
class Grouping:
    column: str
    labels: list[Label]
    of_row: list[int]  # places in `labels`
    by_month: bool
    order_is_guessed: bool


def group_by(column: str, cells: Sequence[Any]) -> Grouping:
    """Months and ratings come in their own order; other values by size, the rarest pooled."""
    values = [_value(cell) for cell in cells]
    months = Months(set(values) - {""})
    values = [months.of.get(value, value) for value in values]
    ranked = [value for value, _ in Counter(filter(None, values)).most_common()]
    if months.of:
        dated = set(months.of.values())
        shown = [*sorted(dated), *[value for value in ranked if value not in dated][:MOST_GROUPS]]
    elif len(ranked) <= _LONGEST_SCALE and all(map(_NUMBER.fullmatch, ranked)):
        shown = sorted(ranked, key=float)
    else:
        shown = ranked[:MOST_GROUPS]
    labels: list[Label] = [("value", value) for value in shown]
    labels += [_OTHERS] * (len(shown) < len(ranked)) + [_BLANK] * ("" in values)
    places = {value: place for place, value in enumerate(shown)} | {"": len(labels) - 1}
    of_row = [places.get(value, len(shown)) for value in values]
    return Grouping(column, labels, of_row, bool(months.of), months.order_is_guessed)


def _value(cell: Any) -> str:
    if isinstance(cell, float) and cell.is_integer():
        cell = int(cell)
    return " ".join((as_text(cell) or "").split())
