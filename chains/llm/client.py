"""Every call to an LLM passes through here: the limit on calls in flight, the retries and the journal."""

import hashlib
import json
import random
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError
from typing import Any, Protocol

from langchain_core.messages import BaseMessage, HumanMessage
from langchain_core.runnables import RunnableConfig
from tenacity import RetryCallState, Retrying, retry_if_exception_type

from threeq.core import ModelError, ThreeqError

from ..control import Control
from ..labels import without_thinking
from .endpoint import FREE_TEXT, AnswerForm, Endpoint
from .faults import PassingError, RejectedError, RowError, classify
from .reply import Reply

ATTEMPTS = 7
FIRST_WAIT = 0.5  # seconds; it doubles each time
_LONGEST_WAIT = 60
_RATE_LIMITED_ATTEMPTS = 20
_SUSPECT_FAULTS = 20  # rows that fail one after another before the model itself is doubted
_JOURNAL_FORMAT = 1
_HARMLESS_QUESTION = 'Given the sentence "Hello.", what is the sentiment polarity towards it?'

Watch = Callable[[str], None]


class Journal(Protocol):
    """Finished work that outlives the process. It must be safe to use from several threads."""

    def get(self, key: str, /) -> str | None: ...
    def __setitem__(self, key: str, value: str, /) -> None: ...


class LLM:
    def __init__(self, endpoint: Endpoint, concurrency: int = 8, journal: Journal | None = None) -> None:
        self.endpoint, self.name, self.concurrency = endpoint, endpoint.name, concurrency
        self._journal = journal
        self._slots = threading.BoundedSemaphore(concurrency)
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
        call = [_JOURNAL_FORMAT, self.endpoint.identity, repr(form), [(m.type, m.content) for m in messages]]
        key = hashlib.sha256(json.dumps(call).encode()).hexdigest()
        if self._journal is not None and (kept := self._journal.get(key)):
            return Reply.model_validate_json(kept)
        replies_seen: list[int] = []

        def attempt() -> Reply:
            replies_seen.append(self._replies)
            # The reply is kept before its slot is freed, so a kill loses only the calls in flight.
            with self._slots:
                reply = self._call(messages, control, config, form, watch)
                if self._journal is not None:
                    self._journal[key] = reply.model_dump_json()
                return reply

        def others_get_through() -> bool:
            return self._replies > replies_seen[-2]

        def give_up(state: RetryCallState) -> bool:
            patient = (
                state.attempt_number >= ATTEMPTS and _fault(state).status == 429 and others_get_through()
            )
            return state.attempt_number >= (_RATE_LIMITED_ATTEMPTS if patient else ATTEMPTS)

        retrying = Retrying(
            control.sleep, give_up, _back_off, retry_if_exception_type(PassingError), reraise=True
        )
        try:
            return retrying(attempt)
        except PassingError as error:
            cause = f"failed {len(replies_seen)} times in a row ({error})"
            if others_get_through() or self._answers_at_all(control):
                raise RowError(f"the call {cause}") from error
            self._replies = 0
            raise self._stop(control, f"{cause}. {_advice(error)}") from error
        except RowError as error:
            # Spent credit, a missing chat template or too high a --max-tokens looks like a bad row.
            self._faults_since_reply += 1
            if self._faults_since_reply >= _SUSPECT_FAULTS:
                self._faults_since_reply = 0
                if not self._answers_at_all(control):
                    cause = f"rejects every text ({error}). Mend that, then run this again."
                    raise self._stop(control, cause) from error
            raise

    def _stop(self, control: Control, cause: str) -> ModelError:
        control.stop(error := ModelError(f"{self.endpoint.place} {cause}"))
        return error

    def _answers_at_all(self, control: Control) -> bool:
        """With no other call to go by, this tells a text that breaks the server from an outage."""
        try:
            with self._slots:
                self._call([HumanMessage(_HARMLESS_QUESTION)], control, None, FREE_TEXT, None)
        except (PassingError, RowError):
            return False
        return True

    def _call(
        self,
        messages: Sequence[BaseMessage],
        control: Control,
        config: RunnableConfig | None,
        form: AnswerForm,
        watch: Watch | None,
    ) -> Reply:
        try:
            while True:
                control.check()
                options = self.endpoint.options(form)
                try:
                    return self._send(messages, control, config, options, watch)
                except RejectedError as error:
                    if not self.endpoint.gives_way(options, str(error), reached=self._replies > 0):
                        raise
        except ThreeqError as error:
            control.stop(error)
            raise

    def _send(
        self,
        messages: Sequence[BaseMessage],
        control: Control,
        config: RunnableConfig | None,
        options: dict[str, Any],
        watch: Watch | None,
    ) -> Reply:
        chat = self.endpoint.chat
        try:
            if watch is None:
                message = chat.invoke(messages, config, **options)
            else:
                for number, chunk in enumerate(chat.stream(messages, config, **options)):
                    control.check()
                    message = message + chunk if number else chunk  # type: ignore[assignment]
                    watch(without_thinking(message.text))
        except (ThreeqError, RowError, CancelledError):
            raise
        except Exception as error:
            # Someone who is watching would rather hear at once that the server is gone.
            raise classify(error, self.endpoint, reached=self._replies > 0 and watch is None) from error
        self._replies += 1
        self._faults_since_reply = 0
        return Reply.of(message)


def _fault(state: RetryCallState) -> PassingError:
    fault = state.outcome and state.outcome.exception()
    assert isinstance(fault, PassingError)
    return fault


def _back_off(state: RetryCallState) -> float:
    doubled: float = FIRST_WAIT * 2 ** (state.attempt_number - 1) * random.uniform(0.75, 1.25)
    return min(max(doubled, _fault(state).retry_after), _LONGEST_WAIT)


def _advice(error: PassingError) -> str:
    if error.status == 429:
        return "Wait or lower --concurrency, then run this again."
    return "Check the server, or raise --timeout if it is only slow; then run this again."
