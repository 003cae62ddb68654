"""Every call to an LLM passes through here: the limit on calls in flight, the retries and the journal."""

import hashlib
import json
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError
from dataclasses import dataclass
from typing import Any, Protocol

from langchain_core.messages import AIMessage, AIMessageChunk, BaseMessage, HumanMessage
from langchain_core.runnables import RunnableConfig

from threeq.core import ModelError, ThreeqError

from ..control import Control
from ..labels import without_thinking
from .endpoint import FREE_TEXT, AnswerForm, Endpoint
from .faults import PassingError, RejectedError, RowError, classify
from .reply import Reply
from .retries import retrying
from .slots import Slots

_SUSPECT_FAULTS = 20  # rows that fail one after another before the model itself is doubted
_JOURNAL_FORMAT = 1
_HARMLESS_QUESTION = 'Given the sentence "Hello.", what is the sentiment polarity towards it?'

Watch = Callable[[str], None]


class Journal(Protocol):
    """Finished work that outlives the process. It must be safe to use from several threads."""

    def get(self, key: str, /) -> str | None: ...
    def __setitem__(self, key: str, value: str, /) -> None: ...


@dataclass(frozen=True)
class _Call:
    messages: Sequence[BaseMessage]
    control: Control
    config: RunnableConfig | None = None
    form: AnswerForm = FREE_TEXT
    watch: Watch | None = None


class LLM:
    def __init__(self, endpoint: Endpoint, concurrency: int = 8, journal: Journal | None = None) -> None:
        self.endpoint, self.name, self.concurrency = endpoint, endpoint.name, concurrency
        self._journal = journal
        self._slots = Slots(concurrency)
        self._replies = 0
        self._faults_since_reply = 0

    def ask(
        self,
        messages: Sequence[BaseMessage],
        control: Control,
        config: RunnableConfig | None = None,
        form: AnswerForm = FREE_TEXT,
        watch: Watch | None = None,
    ) -> Reply:
        """Raises RowError if only this call is at fault, and ModelError if the run must stop."""
        asked = [_JOURNAL_FORMAT, self.endpoint.identity, repr(form), [(m.type, m.content) for m in messages]]
        key = hashlib.sha256(json.dumps(asked).encode()).hexdigest()
        if self._journal is not None and (kept := self._journal.get(key)):
            return Reply.model_validate_json(kept)
        replies_seen: list[int] = []

        def attempt() -> Reply:
            replies_seen.append(self._replies)
            # The reply is kept before its slot is freed, so a kill loses only the calls in flight.
            with self._slots:
                reply = self._negotiate(_Call(messages, control, config, form, watch))
                if self._journal is not None:
                    self._journal[key] = reply.model_dump_json()
                return reply

        def others_get_through() -> bool:
            return self._replies > replies_seen[-2]

        try:
            return retrying(control.sleep, others_get_through)(attempt)
        except PassingError as error:
            cause = f"failed {len(replies_seen)} times in a row ({error})"
            if others_get_through() or self._answers_at_all(control):
                raise RowError(f"the call {cause}") from error
            self._replies = 0  # the next run hears at once if the server is still gone
            raise self._stop(control, f"{cause}. {_advice(error)}") from error
        except RowError as error:
            self._doubt_the_model(error, control)
            raise

    def _doubt_the_model(self, error: RowError, control: Control) -> None:
        """Spent credit, a missing chat template or too high a --max-tokens looks like many bad rows."""
        self._faults_since_reply += 1
        if self._faults_since_reply >= _SUSPECT_FAULTS:
            self._faults_since_reply = 0
            if not self._answers_at_all(control):
                cause = f"rejects every text ({error}). Mend that, then run this again."
                raise self._stop(control, cause) from error

    def _stop(self, control: Control, cause: str) -> ModelError:
        control.stop(error := ModelError(f"{self.endpoint.place} {cause}"))
        return error

    def _answers_at_all(self, control: Control) -> bool:
        """With no other call to go by, this tells a text that breaks the server from an outage."""
        try:
            with self._slots:
                self._negotiate(_Call([HumanMessage(_HARMLESS_QUESTION)], control))
        except (PassingError, RowError):
            return False
        return True

    def _negotiate(self, call: _Call) -> Reply:
        """Send the call, and again without any option that the model rejects."""
        try:
            while True:
                call.control.check()
                options = self.endpoint.options(call.form)
                try:
                    reply = self.endpoint.reply(call.messages, self._send(call, options))
                except RejectedError as error:
                    if not self.endpoint.gives_way(options, str(error), reached=self._replies > 0):
                        raise
                else:
                    self._replies += 1
                    self._faults_since_reply = 0
                    return reply
        except ThreeqError as error:
            call.control.stop(error)
            raise

    def _send(self, call: _Call, options: dict[str, Any]) -> AIMessage:
        chat = self.endpoint.chat
        try:
            if call.watch is None:
                return chat.invoke(call.messages, call.config, **options)
            message = AIMessageChunk(content="")
            for chunk in chat.stream(call.messages, call.config, **options):
                call.control.check()
                # A model that cannot stream gives one whole message.
                message = message + chunk if isinstance(chunk, AIMessageChunk) else chunk
                call.watch(without_thinking(message.text))
            return message
        except (ThreeqError, RowError, CancelledError):
            raise
        except Exception as error:
            # Someone who is watching would rather hear at once that the server is gone.
            raise classify(error, self.endpoint, reached=self._replies > 0 and not call.watch) from error


def _advice(error: PassingError) -> str:
    if error.status == 429:
        return "Wait or lower --concurrency, then run this again."
    return "Check the server, or lower --concurrency or raise --timeout if it is busy; then run this again."
