"""Generating for many threads' calls in one batch."""

import atexit
import queue
import threading
import time
from dataclasses import dataclass, field
from typing import Any

import torch

from threeq.core import ModelError, batches_by_tokens

from .local_weights import end_tokens

_BATCH_TOKENS = 32_000
_GATHERING_SECONDS = 0.05


@dataclass
class Request:
    prompt: list[int]
    max_tokens: int
    temperature: float
    generator: torch.Generator
    choices: list[list[int]]
    abandoned: bool = False
    written: list[int] = field(default_factory=list)
    # Each token as it comes, then why the answer ended: "stop", "length" or an error.
    events: queue.SimpleQueue[int | str | Exception] = field(default_factory=queue.SimpleQueue)
    ended: bool = False

    def pick(self, scores: torch.Tensor) -> int:
        """The next token. Each request has its own random numbers, so its neighbours do not change them."""
        scores = scores.float()
        if self.choices:
            done = len(self.written)
            allowed = [choice[done] for choice in self.choices if choice[:done] == self.written]
            mask = torch.full_like(scores, -torch.inf)
            mask[allowed] = 0
            scores = scores + mask
        if not self.temperature:
            return int(scores.argmax())
        return int(
            torch.multinomial((scores / self.temperature).softmax(0).cpu(), 1, generator=self.generator)
        )

    def take(self, token: int, is_end: bool) -> None:
        if not is_end:
            self.written.append(token)
            self.events.put(token)
        if is_end or self.abandoned or self.written in self.choices:
            self.end("stop")
        elif len(self.written) >= self.max_tokens:
            self.end("length")

    def end(self, reason: str | Exception) -> None:
        self.ended = True
        self.events.put(reason)


class Batcher:
    """One thread runs the model, on all the requests that are waiting."""

    def __init__(self, model: Any, tokenizer: Any) -> None:
        self._model = model
        self._ends = end_tokens(model, tokenizer)
        self._padding = min(self._ends) if tokenizer.pad_token_id is None else tokenizer.pad_token_id
        self._waiting: list[Request] = []
        self._thread: threading.Thread | None = None
        self._lock = threading.Lock()
        self._exiting = False

    def submit(self, request: Request) -> None:
        with self._lock:
            self._waiting.append(request)
            if self._thread is None and not self._exiting:
                self._thread = threading.Thread(target=self._serve, daemon=True)
                atexit.register(self._halt)
                self._thread.start()

    def _halt(self) -> None:
        """A daemon thread that is inside torch when Python exits aborts the process."""
        self._exiting = True
        if thread := self._thread:
            thread.join()

    def _serve(self) -> None:
        while True:
            time.sleep(_GATHERING_SECONDS)
            with self._lock:
                requests, self._waiting = self._waiting, []
                if not requests or self._exiting:
                    self._thread = None
                    if not self._exiting:
                        atexit.unregister(self._halt)
                    return
            for batch in batches_by_tokens(requests, lambda r: len(r.prompt) + r.max_tokens, _BATCH_TOKENS):
                try:
                    self._generate(batch)
                except Exception as error:
                    cause = str(error).partition("\n")[0]
                    for request in batch:
                        request.end(
                            ModelError(f"the model failed: {cause}. If memory ran out, lower --concurrency.")
                        )

    def _generate(self, batch: list[Request]) -> None:
        def choose(_: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
            chosen = torch.full_like(scores, -torch.inf)
            for row, request in enumerate(batch):
                token = self._padding if request.ended else request.pick(scores[row])
                chosen[row, token] = 0
                if not request.ended:
                    request.take(token, token in self._ends)
            return chosen

        def finished(ids: torch.Tensor, _: Any, **__: Any) -> torch.Tensor:
            return torch.tensor([request.ended or self._exiting for request in batch], device=ids.device)

        side = "right" if self._model.config.is_encoder_decoder else "left"
        prompts = [torch.tensor(request.prompt, device=self._model.device) for request in batch]
        pad = torch.nn.utils.rnn.pad_sequence
        self._model.generate(
            input_ids=pad(prompts, True, self._padding, side),
            attention_mask=pad([torch.ones_like(prompt) for prompt in prompts], True, 0, side),
            max_new_tokens=max(request.max_tokens for request in batch),
            pad_token_id=self._padding,
            logits_processor=[choose],
            stopping_criteria=[finished],
        )
