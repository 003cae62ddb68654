"""OpenAI, and the servers that speak its protocol."""

import os
from collections.abc import Sequence
from typing import Any
from urllib.parse import urlsplit

import openai
from langchain_core.messages import AIMessage, BaseMessage
from langchain_openai import ChatOpenAI
from pydantic import SecretStr

from threeq.core import ModelError

from .endpoint import SMALLEST_CONTEXT, AnswerForm, Endpoint, Sampling, estimate_tokens
from .faults import PassingError, TooLongError
from .names import key_variable, openai_url
from .reply import Reply

# The SDK adds OpenAI's organisation, project and custom headers from the environment, whatever the server.
_PLAIN_HEADERS = {
    "accept",
    "accept-encoding",
    "connection",
    "content-length",
    "content-type",
    "host",
    "user-agent",
    "x-stainless-raw-response",
}
_THIS_MACHINE = ("localhost", "127.0.0.1", "::1", "0.0.0.0")  # vLLM announces itself as the last
_GIVEN_UP = ("abort", "error")  # vLLM's finish reasons for a call that its engine dropped


class ServerEndpoint(Endpoint):
    is_remote = True

    def __init__(self, name: str, base_url: str | None, sampling: Sampling, timeout: float) -> None:
        url = base_url or openai_url()
        self._is_openai = base_url is None
        self._is_ollama = False  # until a reply says so
        self._key = os.environ.get(key_variable(base_url), "").strip()
        self._refused: set[str] = set()
        client = openai.DefaultHttpxClient(
            follow_redirects=False,
            trust_env=urlsplit(url).hostname not in _THIS_MACHINE,  # no proxy sees a local run's texts
            event_hooks={"request": [] if self._is_openai else [self._keep_openai_secrets]},
        )
        chat = ChatOpenAI(
            model=name,
            base_url=url,
            api_key=SecretStr(self._key or "none"),
            openai_proxy=None,
            http_client=client,
            timeout=openai.Timeout(timeout, connect=min(timeout, 10)),
            max_retries=0,
            use_responses_api=None if self._is_openai else False,
            stream_usage=True,
            cache=False,
        )
        super().__init__(chat, name, f"{name} at {url}", sampling)
        self.place = url
        self.key_advice = f"Set {key_variable(base_url)} to a key that it accepts."

    def _keep_openai_secrets(self, request: Any) -> None:
        for header in set(request.headers) - _PLAIN_HEADERS:
            del request.headers[header]
        if self._key:
            request.headers["authorization"] = f"Bearer {self._key}"

    def options(self, form: AnswerForm) -> dict[str, Any]:
        sampling = self.sampling
        body = {"temperature": sampling.temperature or 0, **self._constraint(form)}
        if sampling.temperature:
            body["top_p"] = 1
        if sampling.seed is not None:
            body["seed"] = sampling.seed
        body = {name: value for name, value in body.items() if name not in self._refused}
        if self._is_openai or "max_tokens" in self._refused:
            return {"max_tokens": sampling.max_tokens, "extra_body": body}
        # ChatOpenAI would rename it to max_completion_tokens, which Ollama ignores.
        return {"extra_body": body | {"max_tokens": sampling.max_tokens}}

    def _constraint(self, form: AnswerForm) -> dict[str, Any]:
        if form.choices and not (self._is_openai or self._is_ollama):
            return {
                "structured_outputs": {"choice": list(form.choices)},  # vLLM
                "grammar": "root ::= " + " | ".join(f'"{choice}"' for choice in form.choices),  # llama.cpp
            }
        if schema := _one_of(form.choices) if form.choices else form.schema:
            described = {"name": "answer", "strict": True, "schema": schema}
            return {"response_format": {"type": "json_schema", "json_schema": described}}
        return {}

    def reply(self, messages: Sequence[BaseMessage], answer: AIMessage) -> Reply:
        notes, reply = answer.response_metadata, Reply.of(answer)
        if notes.get("finish_reason") in _GIVEN_UP:
            raise PassingError(f"its answer ended with {notes['finish_reason']!r}")
        self._is_ollama = notes.get("system_fingerprint") == "fp_ollama"
        if self._is_ollama and _was_cut(messages, reply.prompt_tokens):
            raise TooLongError("Ollama cut the prompt short; raise OLLAMA_CONTEXT_LENGTH")
        return reply

    def gives_way(self, options: dict[str, Any], complaint: str, reached: bool) -> bool:
        sent = options["extra_body"].keys()
        # Once a call has worked, the options of every call are fine: the complaint only quotes the request.
        suspects = sent & {"response_format"} if reached else sent
        named = {name for name in suspects if name in complaint}
        for chosen in ("temperature", "seed"):
            if chosen in named and getattr(self.sampling, chosen) is not None:
                raise ModelError(f"{self.name} rejects this --{chosen}; leave it out. It said: {complaint}")
        # Not every server says which field it does not know. The prompts ask for the same form in words.
        self._refused |= named | (sent & {"grammar", "structured_outputs"})
        if not reached and not named:
            self._refused |= sent & {"response_format"}
        return bool(sent & self._refused)

    def redact(self, message: str) -> str:
        return message.replace(self._key, "[key]") if len(self._key) > 5 else message


def _one_of(choices: Sequence[str]) -> dict[str, Any]:
    """OpenAI takes no schema but a closed object."""
    return {
        "type": "object",
        "properties": {"answer": {"type": "string", "enum": list(choices)}},
        "required": ["answer"],
        "additionalProperties": False,
    }


def _was_cut(messages: Sequence[BaseMessage], tokens_read: int) -> bool:
    """Ollama drops the start of a prompt that overflows. Only the count of tokens shows it."""
    has_fewer_than_words = tokens_read < sum(len(message.text.split()) for message in messages)
    fills_a_context = tokens_read % SMALLEST_CONTEXT == 0 and tokens_read < estimate_tokens(messages[-1].text)
    return tokens_read > 0 and (has_fewer_than_words or fills_a_context)
