"""Reading labelled texts: a user's own labels, or our results with their corrections."""

from pathlib import Path

from threeq.core import InputError, Polarity, PolarityExample

from .columns import as_text, column_named, find_text_column
from .names import plain
from .polarities import is_blank, read_polarity
from .reading import read_table
from .result_columns import names_added
from .results import CORRECTED, table_results
from .table import Record, Table

_LABEL_NAMES = ("label", "polarity", "sentiment", "标签", "情感", "极性")
_SIGNS: dict[str, Polarity] = {"-1": "negative", "0": "neutral", "1": "positive"}


def read_labelled(
    path: str | Path,
    text_column: str | None = None,
    label_column: str | None = None,
    encoding: str | None = None,
    *,
    only_corrected: bool = False,
) -> list[PolarityExample]:
    """The rows that have both a text and a label.

    In a result table a filled correction wins, and `only_corrected` leaves out the model's own answers.
    """
    with read_table(path, encoding, has_columns=True) as table:
        if label_column is None and names_added(table.columns):
            return [
                PolarityExample(result.text, result.polarity, result.field)
                for result in table_results(table, text_column)
                if result.text and result.text.strip() and result.polarity
                if result.decided_by == CORRECTED or not only_corrected
            ]
        return _examples(table, find_text_column(table, text_column), _find_label_column(table, label_column))


def _find_label_column(table: Table, wanted: str | None) -> str:
    if wanted is not None:
        return column_named(table, wanted, "--label-column")
    named = [column for name in _LABEL_NAMES for column in table.columns if plain(column) == name]
    worded = [column for column in table.columns if _holds_polarities(table, column)]
    candidates = [column for column in named if column in worded][:1] or worded or named
    if len(candidates) != 1:
        listed = ", ".join(map(repr, candidates or table.columns))
        raise InputError(
            f"which column of {table.name} holds the labels? Name one of {listed} with --label-column"
        )
    return candidates[0]


def _holds_polarities(table: Table, column: str) -> bool:
    cells = [record[column] for record in table.sample if not is_blank(record.get(column))]
    return 2 * sum(read_polarity(cell) is not None for cell in cells) > len(cells)


def _examples(table: Table, text_column: str, label_column: str) -> list[PolarityExample]:
    rows = [
        (number, record, str(record[label_column]).strip().removesuffix(".0"))
        for number, record in enumerate(table.rows, 1)
        if not is_blank(record.get(text_column)) and not is_blank(record.get(label_column))
    ]
    # 0 and 1 alone, or 0 to 2, mean something else in every data set. With a -1 they are signs.
    signs = _SIGNS if any(label == "-1" for _, _, label in rows) else {}
    by_name = {plain(column): column for column in table.columns}

    def cell(record: Record, name: str) -> str | None:
        return (as_text(record.get(by_name.get(name, name))) or "").strip() or None

    examples = []
    for number, record, label in rows:
        if not (polarity := signs.get(label) or read_polarity(label)):
            raise InputError(
                f"{table.name}, row {number}: {label[:40]!r} in column {label_column!r} is unclear; "
                "write negative, neutral or positive (or -1, 0 and 1)"
            )
        text = as_text(record[text_column]) or ""
        examples.append(PolarityExample(text, polarity, cell(record, "field"), cell(record, "target")))
    return examples
