"""Labelled texts with their reasoning, as the very dialogues that a method would have had."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from langchain_core.messages import BaseMessage

from threeq.core import PolarityExample, Query, Turn
from threeq.memory import Conversation

from ..baselines import VERDICT
from ..labels import read_label
from ..llm_reader import METHODS
from ..steps import Step

TunedMethod = Literal["3q", "direct", "thor"]
NO_REASONING = "lack a what, why or how answer"


class Exchange(NamedTuple):
    messages: list[BaseMessage]
    turn: Turn  # the last of the messages, and its answer


@dataclass(frozen=True)
class ReasonedExample(PolarityExample):
    """`answers` holds what, why and how. Direct needs none: it is taught to state the label."""

    answers: Mapping[str, str] = field(default_factory=dict)

    def flaw(self, method: TunedMethod) -> str | None:
        """Why this dialogue must not be learnt, if so."""
        answers = self._answers(method)
        if not all(answers.get(step.name, "").strip() for step in _steps(method)):
            return NO_REASONING
        if (label := read_label(answers["how"])) != self.polarity:
            return "end at a wrong label" if label else "end at no clear label"
        return None

    def exchanges(self, method: TunedMethod) -> Iterator[Exchange]:
        query, memory = Query(self.text, self.field, self.target), Conversation()
        answers = self._answers(method)
        for step in _steps(method):
            if step.alone:
                memory = Conversation()
            turn = Turn(question=step.question(query, answers), answer=answers[step.name])
            yield Exchange(memory.messages(turn.question), turn)
            memory.append(turn)

    def _answers(self, method: TunedMethod) -> Mapping[str, str]:
        if method == "direct":
            return {"how": VERDICT.format(polarity=self.polarity)}
        return {name: answer.strip() for name, answer in self.answers.items()}


def _steps(method: TunedMethod) -> list[Step]:
    chain: Any = METHODS[method]
    return [chain] if isinstance(chain, Step) else list(chain.steps)
