"""What a run has done, and its closing line."""

import time
from collections import Counter
from dataclasses import dataclass, field
from functools import cache

from pydantic import TypeAdapter

from threeq.core import Analysis, Usage


@dataclass
class Tally:
    rows: int = 0
    blank: int = 0
    errors: int = 0
    first_error: str | None = None
    deciders: Counter[str] = field(default_factory=Counter)
    usage: Usage = field(default_factory=Usage)
    started: float = field(default_factory=time.monotonic)

    def count(self, analysis: Analysis) -> None:
        self.rows += 1
        if analysis.failed:
            self.errors += 1
            self.first_error = self.first_error or f"row {analysis.row}: {analysis.error}"
        elif analysis.error:
            self.blank += 1
        if analysis.polarity and analysis.decided_by:
            self.deciders[analysis.decided_by] += 1
        if analysis.usage.calls:
            self.usage += analysis.usage

    def add(self, other: "Tally") -> None:
        self.rows += other.rows
        self.blank += other.blank
        self.errors += other.errors
        self.first_error = self.first_error or other.first_error
        self.deciders += other.deciders
        self.usage += other.usage

    def to_json(self) -> str:
        return _codec().dump_json(self).decode()

    @staticmethod
    def from_json(text: str) -> "Tally":
        return _codec().validate_json(text)

    def closing_line(self) -> str:
        """For example "120 rows (2 blank), 1 error, 3.4 s, 0 tokens; decided by embedded: 117"."""
        usage = self.usage
        tokens = _counted(usage.input_tokens + usage.output_tokens, "token")
        if usage.calls:
            tokens += (
                f" ({usage.input_tokens:,} in, {usage.output_tokens:,} out, {_counted(usage.calls, 'call')})"
            )
        rows = _counted(self.rows, "row") + (f" ({self.blank:,} blank)" if self.blank else "")
        seconds = time.monotonic() - self.started
        line = f"{rows}, {_counted(self.errors, 'error')}, {_duration(seconds)}, {tokens}"
        sides = ", ".join(f"{name}: {rows:,}" for name, rows in self.deciders.most_common())
        return f"{line}; decided by {sides}" if sides else line


@cache
def _codec() -> TypeAdapter[Tally]:
    return TypeAdapter(Tally)


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _duration(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.1f} s"
    return f"{seconds / 60:.1f} min" if seconds < 7200 else f"{seconds / 3600:.1f} h"
