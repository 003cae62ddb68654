"""The counts behind the report's charts."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from threeq.core import Analysis

from .groups import Grouping, Label
from .topics import Bar, Topics

UNANSWERED = "unanswered"
_MOST_ERRORS = 5


@dataclass(frozen=True)
class Group:
    label: Label
    tally: Counter[str]
    top_complaint: Bar | None


class Summary:
    def __init__(self, rows: Sequence[Analysis], groupings: Sequence[Grouping]) -> None:
        self.rows = rows
        self.tally = _tally(rows)
        texts = [text for row in rows if (text := (row.text or "").strip())]
        self.repeats = len(texts) - len(set(texts))
        self.deciders = Counter(row.decided_by for row in rows if row.polarity and row.decided_by)
        self.errors = Counter(row.error for row in rows if row.error).most_common(_MOST_ERRORS)
        self.with_error = sum(bool(row.error) for row in rows)
        self.with_quads = sum(row.quads is not None for row in rows)
        self.without_opinion = sum(row.quads == [] for row in rows)
        self.categories = Topics(rows, lambda quad: quad.category)
        self.aspects = Topics(rows, lambda quad: quad.aspect.text if quad.aspect else None)
        self.breakdowns = [(grouping, self._groups(grouping)) for grouping in groupings]

    def _groups(self, grouping: Grouping) -> list[Group]:
        members: list[list[Analysis]] = [[] for _ in grouping.labels]
        for row, place in zip(self.rows, grouping.of_row, strict=True):
            members[place].append(row)
        return [
            Group(label, _tally(rows), _top(self.aspects.rank(rows, "negative").bars))
            for label, rows in zip(grouping.labels, members, strict=True)
        ]


def _top(bars: Sequence[Bar]) -> Bar | None:
    """Of several aspects that were each blamed once, none is the top one."""
    return bars[0] if len(bars) == 1 or (bars and bars[0].rows > 1) else None


def _tally(rows: Sequence[Analysis]) -> Counter[str]:
    return Counter(row.polarity or UNANSWERED for row in rows)
