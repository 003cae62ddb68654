"""A Hugging Face model in this process, as a LangChain chat model."""

import hashlib
import random
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import torch
from langchain_core.callbacks import CallbackManagerForLLMRun
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessageChunk, BaseMessage
from langchain_core.outputs import ChatGeneration, ChatGenerationChunk, ChatResult
from pydantic import Field

from threeq.core import model_folder

from ..stamps import folder_stamp
from .endpoint import AnswerForm, Endpoint, Sampling
from .faults import RowError, TooLongError
from .local_batches import Batcher, Request
from .local_prompts import PromptEncoder
from .local_weights import context_size, load_language_model


class LocalChat(BaseChatModel):
    """Calls from several threads are generated together."""

    tokenizer: Any = Field(repr=False)
    encoder: PromptEncoder = Field(repr=False)
    batcher: Batcher = Field(repr=False)
    sampling: Sampling
    longest_prompt: int

    @property
    def _llm_type(self) -> str:
        return "huggingface-in-process"

    def _generate(
        self,
        messages: list[BaseMessage],
        stop: list[str] | None = None,
        run_manager: CallbackManagerForLLMRun | None = None,
        **kwargs: Any,
    ) -> ChatResult:
        request = self._request(messages, kwargs.get("choices", ()))
        *_, ending = self._events(request)
        message = self._last_chunk(request, self._decode(request.written), str(ending))
        return ChatResult(generations=[ChatGeneration(message=message)])

    def _stream(
        self,
        messages: list[BaseMessage],
        stop: list[str] | None = None,
        run_manager: CallbackManagerForLLMRun | None = None,
        **kwargs: Any,
    ) -> Iterator[ChatGenerationChunk]:
        request = self._request(messages, kwargs.get("choices", ()))
        shown = 0
        for count, event in enumerate(self._events(request), 1):
            text = self._decode(request.written[:count])
            if isinstance(event, str):
                yield ChatGenerationChunk(message=self._last_chunk(request, text[shown:], event))
            elif not text.endswith("\ufffd"):  # else the rest of a character is in the next token
                yield ChatGenerationChunk(message=AIMessageChunk(content=text[shown:]))
                shown = len(text)

    def _request(self, messages: list[BaseMessage], choices: Sequence[str]) -> Request:
        if not self.encoder.can_read(messages[-1].text):
            raise RowError("its vocabulary has no Chinese; use a multilingual model")
        prompt = self.encoder.encode(messages)
        if len(prompt) > self.longest_prompt:
            raise TooLongError(
                f"{len(prompt)} tokens and the answer overflow its context; lower --max-tokens"
            )
        run_seed = random.random() if self.sampling.seed is None else self.sampling.seed
        seed = int.from_bytes(hashlib.sha256(f"{run_seed} {prompt}".encode()).digest()[:7])
        return Request(
            prompt,
            self.sampling.max_tokens,
            self.sampling.temperature or 0,
            torch.Generator().manual_seed(seed),
            [self._encode(spelling) for choice in choices for spelling in (choice, choice.capitalize())],
        )

    def _events(self, request: Request) -> Iterator[int | str]:
        self.batcher.submit(request)
        try:
            while isinstance(event := request.events.get(), int):
                yield event
            if isinstance(event, Exception):
                raise event
            yield event
        finally:
            request.abandoned = True

    def _encode(self, text: str) -> list[int]:
        return list(self.tokenizer.encode(text, add_special_tokens=False))

    def _decode(self, tokens: list[int]) -> str:
        return str(
            self.tokenizer.decode(tokens, skip_special_tokens=True, clean_up_tokenization_spaces=False)
        )

    def _last_chunk(self, request: Request, text: str, ending: str) -> AIMessageChunk:
        read, written = len(request.prompt), len(request.written)
        return AIMessageChunk(
            content=text,
            response_metadata={"finish_reason": ending},
            usage_metadata={"input_tokens": read, "output_tokens": written, "total_tokens": read + written},
        )


@lru_cache(maxsize=1)
def _loaded(folder: Path, stamp: str) -> tuple[Any, Any, Batcher]:
    """The last model stays loaded, since a benchmark or a chat changes the other options far more often."""
    model, tokenizer = load_language_model(folder)
    return model, tokenizer, Batcher(model, tokenizer)


class LocalEndpoint(Endpoint):
    def __init__(self, name: str, sampling: Sampling) -> None:
        folder = model_folder(name)
        model, tokenizer, batcher = _loaded(folder, stamp := folder_stamp(folder))
        self.context = context_size(model)
        chat = LocalChat(
            tokenizer=tokenizer,
            encoder=PromptEncoder(tokenizer),
            batcher=batcher,
            sampling=sampling,
            longest_prompt=self.context - (0 if model.config.is_encoder_decoder else sampling.max_tokens),
            cache=False,
        )
        super().__init__(chat, name, stamp, sampling)

    def options(self, form: AnswerForm) -> dict[str, Any]:
        return {"choices": form.choices}
