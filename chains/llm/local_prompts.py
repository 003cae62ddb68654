"""Chat messages as the token ids that a Hugging Face model reads."""

import re
from collections.abc import Sequence
from typing import Any

from langchain_core.messages import BaseMessage

from threeq.core import has_chinese

_ROLES = {"human": "user", "ai": "assistant", "system": "system"}


class PromptEncoder:
    """Uses the model's own chat template. A model without one, such as Flan-T5, reads the turns as lines."""

    def __init__(self, tokenizer: Any) -> None:
        self._tokenizer = tokenizer
        markers = [token.content for token in tokenizer.added_tokens_decoder.values() if token.special]
        self._marker = re.compile("|".join(map(re.escape, [*markers, "[INST]", "[/INST]"])))
        self._knows_chinese = tokenizer.unk_token_id not in tokenizer.encode("的", add_special_tokens=False)

    def can_read(self, text: str) -> bool:
        return self._knows_chinese or not has_chinese(text)

    def encode(self, messages: Sequence[BaseMessage]) -> list[int]:
        """If the last message is not the model's own, the ids end where its answer begins."""
        turns = [{"role": _ROLES[message.type], "content": self.defuse(message.text)} for message in messages]
        if templated := bool(self._tokenizer.chat_template):
            asks = messages[-1].type != "ai"
            prompt = self._tokenizer.apply_chat_template(turns, add_generation_prompt=asks, tokenize=False)
        else:
            prompt = "\n".join(turn["content"] for turn in turns)
        ids: list[int] = self._tokenizer(prompt, add_special_tokens=not templated, verbose=False).input_ids
        return ids

    def defuse(self, text: str) -> str:
        """Keep a user's text from ending a turn: "</s>" -> "< /s>"."""
        return self._marker.sub(lambda marker: f"{marker[0][0]} {marker[0][1:]}", text)
