"""A user's file, whatever its format, as named columns and a stream of records."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import Any

Record = dict[str, Any]
SAMPLE_ROWS = 200


@dataclass
class Table:
    """`rows` can be read once. A JSON Lines record holds only the keys of its own line."""

    name: str
    format: str
    columns: list[str]
    rows: Iterator[Record]
    # The heading as the file spells it, where that is blank, padded or used twice.
    headings: dict[str, str] = field(default_factory=dict)
    # What was assumed or left out while reading, for the user to know.
    notes: list[str] = field(default_factory=list)
    arrow_schema: Any = None
    # Recorded by the workbooks and Parquet files that threeq writes.
    result_version: str | None = None
    sample: list[Record] = field(init=False)

    def __post_init__(self) -> None:
        self.sample = list(islice(self.rows, SAMPLE_ROWS))
        self.rows = chain(self.sample, self.rows)
        if not self.columns:
            self.columns = list(dict.fromkeys(chain.from_iterable(self.sample)))
