"""Dialogues as token ids, with the loss on the answers only."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from langchain_core.messages import AIMessage

from ..llm.local_prompts import PromptEncoder
from ..llm.local_weights import end_tokens
from .examples import Exchange

NO_LOSS = -100  # the label that transformers leaves out


class Lesson(NamedTuple):
    """A chat model has a label for each input. For a seq2seq model, they are the prompt and the answer."""

    inputs: list[int]
    labels: list[int]

    @property
    def length(self) -> int:
        return max(len(self.inputs), len(self.labels))


class LessonWriter:
    def __init__(self, model: Any, tokenizer: Any) -> None:
        self.prompts = PromptEncoder(tokenizer)
        self._tokenizer = tokenizer
        self._ends = end_tokens(model, tokenizer)
        self._is_seq2seq: bool = model.config.is_encoder_decoder

    def lessons(self, exchanges: Iterable[Exchange]) -> list[Lesson]:
        """A prompt that goes on from the last answer extends that lesson, so 3Q's three take one pass."""
        lessons: list[Lesson] = []
        for exchange in exchanges:
            prompt = self.prompts.encode(exchange.messages)
            answer = self._answer(prompt, exchange)
            if self._is_seq2seq:
                lessons.append(Lesson(prompt, answer))
                continue
            goes_on = lessons and _starts_with(prompt, lessons[-1].inputs)
            earlier = lessons.pop().labels if goes_on else []
            lessons.append(
                Lesson(prompt + answer, earlier + [NO_LOSS] * (len(prompt) - len(earlier)) + answer)
            )
        return lessons

    def _answer(self, prompt: list[int], exchange: Exchange) -> list[int]:
        """What the model should write after `prompt`, up to the token that stops it."""
        text = exchange.turn.answer
        if self._tokenizer.chat_template and not self._is_seq2seq:
            # The template knows the spacing before an answer and the token that closes it.
            whole = self.prompts.encode([*exchange.messages, AIMessage(text)])
            ends = [place for place in range(len(prompt), len(whole)) if whole[place] in self._ends]
            if ends and _starts_with(whole, prompt):
                return whole[len(prompt) : ends[0] + 1]
        plain = self._tokenizer(self.prompts.defuse(text), add_special_tokens=False, verbose=False)
        return [*plain.input_ids, self._tokenizer.eos_token_id]


def _starts_with(ids: list[int], start: list[int]) -> bool:
    return ids[: len(start)] == start
