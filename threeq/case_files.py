"""Cases read from users' files, and the export that `memory add` reads back."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from threeq.core import InputError, PolarityExample, Query, Turn
from threeq.memory import Case

from .files import CORRECTED, as_text, read_labelled, read_results, read_table

_VERSION_KEY, _VERSION = "threeq_case", 1
# Where the 3Q data set keeps its answers to What, Why and How.
_ANSWERS = ("what_res", "why_res", "how_res")


def export_line(case: Case) -> str:
    return json.dumps({_VERSION_KEY: _VERSION, "id": case.id, **case.model_dump()}, ensure_ascii=False)


def make_case(place: str, **fields: Any) -> Case:
    try:
        return Case(**fields)
    except ValidationError as error:
        fault = error.errors()[0]
        cause = fault["msg"].removeprefix("Value error, ")
        raise InputError(f"{place}: cannot store its {fault['loc'][0]}: {cause}") from None


def read_cases(
    path: Path, text_column: str | None, label_column: str | None, encoding: str | None, field: str | None
) -> list[Case]:
    """An export, a result table's corrections, or labelled rows. `field` is for rows that have none."""
    if path == Path("3q") and not path.is_file():
        from threeq.benchmarks import polarity_split, three_q_rows

        answers = {row["sentence"]: row for row in three_q_rows("ours", "train")}
        return _labelled("3q", polarity_split("3q", "train"), answers, field)
    with read_table(path, encoding, has_columns=True) as table:
        if _VERSION_KEY in table.columns and label_column is None:
            return [_exported(f"{table.name}, row {n}", row, field) for n, row in enumerate(table.rows, 1)]
        if not path.is_file():
            raise InputError("only an export can be piped in; save other tables, and name the file")
        answers = {}
        if {"sentence", *_ANSWERS} <= set(table.columns):
            text_column = text_column or "sentence"
            answers = {as_text(row.get("sentence")) or "": row for row in table.rows}
    examples = read_labelled(path, text_column, label_column, encoding, only_corrected=True)
    return _labelled(str(path), examples, answers, field)


def read_checked(
    path: Path, rows: int, text_column: str | None, encoding: str | None, field: str | None
) -> list[Case]:
    """A result table's corrections, and the answers that were left standing in its first `rows` rows."""
    results = list(read_results(path, encoding, text_column))
    confirmed = [result for result in results[:rows] if result.decided_by != CORRECTED]
    # These come last, to overrule a repeat of their text that nobody bothered to correct again.
    corrected = [result for result in results if result.decided_by == CORRECTED]
    examples = [
        PolarityExample(result.text, result.polarity, result.field)
        for result in confirmed + corrected
        if result.text and result.text.strip() and result.polarity
    ]
    return _labelled(str(path), examples, {}, field)


def _exported(place: str, row: dict[str, Any], field: str | None) -> Case:
    if (version := row.get(_VERSION_KEY)) != _VERSION:
        raise InputError(f"{place}: this threeq reads exports of format {_VERSION}, not {version!r}")
    stored = {name: row[name] for name in Case.model_fields if name in row}
    return make_case(place, **{**stored, "field": row.get("field") or field})


def _labelled(
    name: str,
    examples: Iterable[PolarityExample],
    answers: Mapping[str, Mapping[str, Any]],
    field: str | None,
) -> list[Case]:
    cases = []
    for example in examples:
        query = Query(example.text, example.field or field)
        turns = _three_q_turns(query, answers[query.text]) if query.text in answers else ()
        place = f"{name}, {query.text[:30]!r}"
        cases.append(
            make_case(place, text=query.text, field=query.field, polarity=example.polarity, turns=turns)
        )
    return cases


def _three_q_turns(query: Query, row: Mapping[str, Any]) -> list[Turn]:
    from threeq.chains import how, what, why

    turns = [
        Turn(question=step.question(query), answer=as_text(row.get(column)) or "")
        for step, column in zip((what, why, how), _ANSWERS, strict=True)
    ]
    return turns if all(turn.answer for turn in turns) else []
