"""The rows as the page's script reads them (assets/data.js). Arrays, since keys would double the file."""

from typing import Any

from threeq.core import POLARITIES, Analysis, Span

from ..files import CORRECTED
from .summary import UNANSWERED, Summary

VERSION = 1
FEELINGS = (*POLARITIES, UNANSWERED)


def row_data(summary: Summary) -> dict[str, Any]:
    deciders = {name: place for place, name in enumerate(summary.deciders)}

    def packed(place: int, row: Analysis) -> list[Any]:
        text = row.text or ""
        quads = [
            [
                FEELINGS.index(quad.polarity),
                summary.categories.of(quad),
                summary.aspects.of(quad),
                _span(text, quad.aspect),
                _span(text, quad.opinion),
            ]
            for quad in row.quads or ()
        ]
        notes = {"what": row.what, "why": row.why, "how": row.how, "error": row.error}
        return [
            row.row,
            text,
            FEELINGS.index(row.polarity or UNANSWERED),
            # The comparison also keeps out NaN, which is not JSON.
            round(row.confidence, 4) if row.confidence is not None and 0 <= row.confidence <= 1 else None,
            deciders.get(row.decided_by or ""),
            [grouping.of_row[place] for grouping, _ in summary.breakdowns],
            quads,
            {name: note for name, note in notes.items() if note},
        ]

    return {
        "version": VERSION,
        "feelings": FEELINGS,
        "deciders": list(deciders),
        "people": [CORRECTED, "memory"],
        "topics": {"category": summary.categories.names, "aspect": summary.aspects.spellings},
        "rows": [packed(place, row) for place, row in enumerate(summary.rows)],
    }


def _span(text: str, span: Span | None) -> list[int] | str | None:
    """Offsets as JavaScript counts them; or the bare words, if someone has since edited the text."""
    if span is None:
        return None
    if text[span.start : span.end] != span.text:
        return span.text
    start = _utf16_length(text[: span.start])
    return [start, start + _utf16_length(span.text)]


def _utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le", "replace")) // 2
