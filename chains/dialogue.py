"""One text's exchange with an LLM. Each text has its own, so none reaches another's."""

from collections.abc import Sequence

from langchain_core.runnables import RunnableConfig

from threeq.core import Analysis, Query, RecalledCase, Turn, Usage
from threeq.memory import Conversation

from .control import Control
from .llm.client import LLM
from .llm.endpoint import FREE_TEXT, SMALLEST_CONTEXT, AnswerForm, estimate_tokens
from .llm.faults import TooLongError
from .llm.reply import Reply


class Dialogue:
    def __init__(
        self,
        query: Query,
        llm: LLM,
        control: Control,
        cases: Sequence[RecalledCase] = (),
        past: Sequence[Turn] = (),
    ) -> None:
        """`past` are the turns that tell the LLM of the recalled `cases`."""
        self.query, self.cases = query, cases
        self._llm, self._control, self._past = llm, control, past
        self.answers: dict[str, str] = {}
        self.transcript: list[Turn] = []
        self.usage = Usage()
        self.last_reply = Reply(text="")
        self.forget()

    def forget(self) -> None:
        self._memory = Conversation(self._past)
        self._prompt_tokens = 0

    def ask(
        self,
        question: str,
        config: RunnableConfig | None,
        name: str | None = None,
        form: AnswerForm = FREE_TEXT,
    ) -> Reply:
        def show(answer: str) -> None:
            if self._control.watch and name:
                self._control.watch(self.analysis().model_copy(update={name: answer}))

        messages = self._memory.messages(question)
        reply = self._llm.ask(messages, self._control, config, form, show if self._control.watch else None)
        self.usage += reply.usage
        # A server may make room by dropping the oldest turn, which holds the text. Only the count shows it.
        shrank = 0 < reply.prompt_tokens < self._prompt_tokens
        if shrank and sum(estimate_tokens(message.text) for message in messages) > SMALLEST_CONTEXT:
            raise TooLongError("the server dropped the start of the dialogue")
        self._prompt_tokens, self.last_reply = reply.prompt_tokens, reply
        turn = Turn(question=question, answer=reply.text)
        self._memory.append(turn)
        self.transcript.append(turn)
        if name:
            self.answers[name] = reply.text
        return reply

    def analysis(self) -> Analysis:
        """All that has been said so far, without a verdict."""
        return Analysis(
            text=self.query.text,
            field=self.query.field,
            what=self.answers.get("what") or None,
            why=self.answers.get("why") or None,
            how=self.answers.get("how") or None,
            cases=list(self.cases),
            dialogue=list(self.transcript),
            usage=self.usage,
        )
