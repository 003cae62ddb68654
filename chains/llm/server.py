"""OpenAI, and the servers that speak its protocol."""

import os
from typing import Any
from urllib.parse import urlsplit

import openai
from langchain_openai import ChatOpenAI
from pydantic import SecretStr

from threeq.core import ModelError

from .endpoint import AnswerForm, Endpoint, Sampling
from .names import key_variable, openai_url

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


class ServerEndpoint(Endpoint):
    is_remote = True

    def __init__(self, name: str, base_url: str | None, sampling: Sampling, timeout: float) -> None:
        url = base_url or openai_url()
        self._is_openai = base_url is None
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
        sampling, choices = self.sampling, form.choices
        body: dict[str, Any] = {"temperature": sampling.temperature or 0}
        if sampling.temperature:
            body["top_p"] = 1
        if sampling.seed is not None:
            body["seed"] = sampling.seed
        if choices and not self._is_openai:
            body["structured_outputs"] = {"choice": list(choices)}  # vLLM
            body["grammar"] = "root ::= " + " | ".join(f'"{choice}"' for choice in choices)  # llama.cpp
        if form.schema:
            described = {"name": "answer", "strict": True, "schema": form.schema}
            body["response_format"] = {"type": "json_schema", "json_schema": described}
        body = {name: value for name, value in body.items() if name not in self._refused}
        if self._is_openai or "max_tokens" in self._refused:
            return {"max_tokens": sampling.max_tokens, "extra_body": body}
        # ChatOpenAI would rename it to max_completion_tokens, which Ollama ignores.
        return {"extra_body": body | {"max_tokens": sampling.max_tokens}}

    def gives_way(self, options: dict[str, Any], complaint: str, reached: bool) -> bool:
        sent = options["extra_body"].keys()
        # Once a call has worked, the options are fine: the complaint only quotes the request.
        named = set() if reached else {name for name in sent if name in complaint}
        for chosen in ("temperature", "seed"):
            if chosen in named and getattr(self.sampling, chosen) is not None:
                raise ModelError(f"{self.name} rejects this --{chosen}; leave it out. It said: {complaint}")
        # Not every server says which field it does not know, and the follow-up works without these two.
        self._refused |= named | (sent & {"grammar", "structured_outputs"})
        if not reached and not named:
            self._refused |= sent & {"response_format"}  # the prompt describes the JSON too
        return bool(sent & self._refused)

    def redact(self, message: str) -> str:
        return message.replace(self._key, "[key]") if len(self._key) > 5 else message
