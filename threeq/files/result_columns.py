"""The columns that a result table adds to the user's own.

Where a name is taken, ours gets a prefix: polarity, then threeq_polarity, then threeq2_polarity.
So the highest prefix in a table always marks the newest results, however columns were moved.
"""

import re
from collections.abc import Iterable

VERSION_KEY, VERSION = "threeq_format", 1
OURS = (
    "polarity",
    "confidence",
    "what",
    "why",
    "how",
    "quads",
    "cases",
    "decided_by",
    "error",
    "row",
    "text_column",
    "field",
    "correction",
)
_PROSE = ("what", "why", "how", "error")
_NAME = re.compile(rf"(threeq([2-9]|[1-9]\d{{1,5}})?_)?({'|'.join(OURS)})")


def generations(columns: Iterable[str], key: str) -> dict[int, str]:
    """The columns that go by one of our names, newest first."""
    found = {}
    for column in columns:
        if (match := _NAME.fullmatch(column.strip().casefold())) and match[3] == key:
            found[int(match[2] or 1) if match[1] else 0] = column
    return dict(sorted(found.items(), reverse=True))


def names_to_add(columns: Iterable[str]) -> dict[str, str]:
    columns = list(columns)
    newest = {key: max(generations(columns, key), default=-1) for key in OURS}
    return {key: {-1: "", 0: "threeq_"}.get(n, f"threeq{n + 1}_") + key for key, n in newest.items()}


def names_added(columns: Iterable[str]) -> dict[str, str]:
    """Our newest columns in a result table, from which people may have deleted some; else empty."""
    columns = list(columns)
    added = {key: next(iter(found.values())) for key in OURS if (found := generations(columns, key))}
    if "polarity" not in added or not added.keys() & {"decided_by", "text_column", "correction"}:
        return {}
    # The user's own "why" stands in front, and is left over when they delete our empty "threeq_why".
    in_front = [
        name for name in columns[: columns.index(added["polarity"])] if name.strip().casefold() in _PROSE
    ]
    return {key: column for key, column in added.items() if column not in in_front}
