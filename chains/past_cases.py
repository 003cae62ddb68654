"""Turning recalled cases into earlier turns of a dialogue, as many as there is room for."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from threeq.core import Query, RecalledCase, Turn

from .baselines import VERDICT, direct
from .labels import read_label
from .llm.endpoint import estimate_tokens
from .three_q import why

if TYPE_CHECKING:
    from threeq.memory import Case

Similar = Sequence[tuple["Case", float]]


def as_turns(similar: Similar, room: int, with_reasoning: bool) -> tuple[list[RecalledCase], list[Turn]]:
    """The cases that fit in `room` tokens, and their turns. The best case is told last, nearest the text."""
    cases: list[RecalledCase] = []
    turns: list[Turn] = []
    for case, similarity in similar:
        for told in _tellings(case, with_reasoning):
            size = sum(estimate_tokens(turn.question) + estimate_tokens(turn.answer) for turn in told)
            if size <= room:
                room -= size
                turns[:0] = told
                cases.append(
                    RecalledCase(id=case.id, text=case.text, polarity=case.polarity, similarity=similarity)
                )
                break
    return cases, turns


def _tellings(case: "Case", with_reasoning: bool) -> list[list[Turn]]:
    """Ways to tell a case, fullest first. Reasoning that a person has since overruled is left out."""
    verdict = VERDICT.format(polarity=case.polarity)
    brief = [Turn(question=direct.question(Query(case.text)), answer=verdict)]
    whole = list(case.turns[:3])
    is_three_q = len(whole) == 3 and whole[1].question == why.prompt
    if with_reasoning and is_three_q and read_label(whole[2].answer) == case.polarity:
        return [whole, brief]
    return [brief]
