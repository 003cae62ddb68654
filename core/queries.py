"""What the readers and extractors are asked, and what they are trained on."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from .results import Polarity, Quad

MAX_TEXT_CHARS = 100_000


@dataclass(frozen=True)
class Query:
    """A text to read. `target` is the entity that THOR asks about."""

    text: str
    field: str | None = None
    target: str | None = None


@dataclass(frozen=True)
class PolarityExample:
    text: str
    polarity: Polarity
    field: str | None = None
    target: str | None = None
    implicit: bool | None = None


@dataclass(frozen=True)
class QuadExample:
    """A text with all of its quads. Examples of one `field` share a set of categories."""

    text: str
    quads: tuple[Quad, ...]
    field: str | None = None


@dataclass(frozen=True)
class Extraction:
    """A text's quads, or why they cannot be had."""

    quads: list[Quad] | None
    error: str | None = None


class QuadExtractor(Protocol):
    def extract(self, queries: Sequence[Query]) -> list[Extraction]:
        """One extraction for each query, in order."""
