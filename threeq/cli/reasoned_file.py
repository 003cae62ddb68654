"""Reading a user's labelled texts together with the reasoning that `train llm` teaches."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from threeq.chains import ReasonedExample

from ..files import as_text, find_text_column, read_labelled, read_table
from ..files.names import plain
from ..files.result_columns import names_added
from ..files.results import table_results

_ANSWERS = ("what", "why", "how")


def read_reasoned(
    path: Path, text_column: str | None, label_column: str | None, encoding: str | None
) -> list[ReasonedExample]:
    """The rows of `read_labelled` with their what, why and how: an LLM's results, or the user's columns."""
    with read_table(path, encoding, has_columns=True) as table:
        if label_column is None and names_added(table.columns):
            return [
                ReasonedExample(
                    result.text,
                    result.polarity,
                    result.field,
                    _target(result.input),
                    None,
                    _answers(vars(result)),
                )
                for result in table_results(table, text_column)
                if result.text and result.text.strip() and result.polarity
            ]
        column = find_text_column(table, text_column)
        answers = {(as_text(row.get(column)), _target(row)): _answers(row) for row in table.rows}
    return [
        ReasonedExample(**vars(example), answers=answers.get((example.text, example.target), {}))
        for example in read_labelled(path, text_column, label_column, encoding)
    ]


def _answers(row: Mapping[str, Any]) -> dict[str, str]:
    return {plain(name): as_text(cell) or "" for name, cell in row.items() if plain(name) in _ANSWERS}


def _target(row: Mapping[str, Any]) -> str | None:
    cell = next((cell for name, cell in row.items() if plain(name) == "target"), None)
    return (as_text(cell) or "").strip() or None
