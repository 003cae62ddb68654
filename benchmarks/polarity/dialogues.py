"""The train splits as dialogues, to learn from or to recall. None holds a text that will be scored."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from langchain_core.embeddings import Embeddings

from threeq.chains import ReasonedExample, TunedMethod
from threeq.core import DataSource, InputError, letters_only
from threeq.memory import Case, CaseStore

from ..datasets.near_copies import HeldOut
from ..datasets.polarity_sets import polarity_split, three_q_rows
from .answering import Recaller

_ANSWER_COLUMNS = {
    "ours": {"what": "what_res", "why": "why_res", "how": "how_res"},
    "thor": {"what": "aspect_expr", "why": "opinion_expr", "how": "polarity_expr"},
}
_CASES_RECALLED = 3


def three_q_dialogues(method: TunedMethod, split: str) -> list[ReasonedExample]:
    """The train or dev rows of the 3Q workbook with their answers, less near copies of test texts."""
    sheet = "thor" if method == "thor" else "ours"
    test = HeldOut(example.text for example in polarity_split("3q", "test"))
    return [
        ReasonedExample(
            row["sentence"],
            row["label"],  # type: ignore[arg-type]  # the file's hash is checked
            row.get("field"),
            row.get("target"),
            answers={name: row[column] for name, column in _ANSWER_COLUMNS[sheet].items()},
        )
        for row in three_q_rows(sheet, split)
        if row["sentence"] not in test
    ]


def three_q_source(rows: int) -> DataSource:
    credit = "Cheng et al. 2024; the reasoning is an unnamed LLM's"
    return DataSource("3q", rows, credit, "no licence stated; its sources are partly non-commercial")


def train_cases(name: str, scored: Iterable[str]) -> list[Case]:
    """A public set's train split, less near copies of the `scored` texts. Only 3Q's has reasoning."""
    reasoned = three_q_dialogues("3q", "train") if name == "3q" else []
    turns = {e.text: [exchange.turn for exchange in e.exchanges("3q")] for e in reasoned}
    held_out = HeldOut(scored)
    return [
        Case(text=e.text, field=e.field, polarity=e.polarity, turns=tuple(turns.get(e.text, ())))
        for e in polarity_split(name, "train")
        if e.text not in held_out
    ]


def recall_from(cases: Sequence[Case], embeddings: Embeddings, folder: Path) -> Recaller:
    """Store the cases in an empty `folder`, and recall them as `--memory` would."""
    CaseStore(folder, embeddings).add(cases)
    store = CaseStore(folder, embeddings, read_only=True)  # its search is exact, so a run can be repeated
    return lambda queries: store.search([query.text for query in queries], _CASES_RECALLED)


def check_not_remembered(cases: Iterable[Case], scored: Iterable[str]) -> None:
    remembered = {letters_only(case.text) or case.text for case in cases}
    if count := sum((letters_only(text) or text) in remembered for text in scored):
        raise InputError(
            f"the memory holds {count:,} of the texts to be scored, with their answers. "
            "Score other texts, or leave out --memory."
        )
