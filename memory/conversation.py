"""One text's memory M: the question-answer pairs so far (3Q paper, section 3.2)."""

from collections.abc import Iterable

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage

from threeq.core import Turn


class Conversation:
    def __init__(self, turns: Iterable[Turn] = ()) -> None:
        self.turns = list(turns)

    def append(self, turn: Turn) -> None:
        self.turns.append(turn)

    def messages(self, question: str) -> list[BaseMessage]:
        """The past pairs, then the question. The roles alternate strictly, as Llama 2's template demands."""
        past = [message for t in self.turns for message in (HumanMessage(t.question), AIMessage(t.answer))]
        return [*past, HumanMessage(question)]
