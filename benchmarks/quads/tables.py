"""Quad scores as Markdown."""

from collections.abc import Mapping, Sequence
from typing import Any

Row = Mapping[str, Any]


def markdown_table(rows: Sequence[Row]) -> str:
    """The first row's keys are the columns. A missing score is an empty cell."""
    lines = [
        list(rows[0]),
        ["---"] * len(rows[0]),
        *([_cell(value) for value in row.values()] for row in rows),
    ]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.1f}"
    return "" if value is None else str(value).replace("|", r"\|")


def quad_tables(summaries: Sequence[Row]) -> str:
    overall = [
        {
            "set": row["set"],
            "texts": row["texts"],
            "errors": row["errors"],
            "P": row["precision"],
            "R": row["recall"],
            "F1": row["f1"],
            "95% interval": "{:.1f} to {:.1f}".format(*row["f1_interval"]),
            "F1 without category": row["f1_without_category"],
            "no quad, got `[]`": _share_left_empty(row),
        }
        for row in summaries
    ]
    by_type, by_element = (
        [{"set": row["set"], **row[key]} for row in summaries] for key in ("f1_by_type", "f1_by_element")
    )
    return (
        f"{markdown_table(overall)}\n\n"
        "F1 on texts with a quad whose aspect (A) and opinion (O) are explicit (E) or implicit (I):\n\n"
        f"{markdown_table(by_type)}\n\nF1 of each element alone:\n\n{markdown_table(by_element)}"
    )


def _share_left_empty(row: Row) -> str | None:
    count = row["texts_without_quads"]
    return f"{row['left_empty']:.1f}% of {count}" if count else None
