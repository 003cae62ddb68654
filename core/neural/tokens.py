"""The encoder's tokenizer, the same in training and at inference."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tokenizers import Tokenizer

from ..errors import ModelError

MAX_TOKENS = 512
_BRACKETS = re.compile("[<＜﹤]")


@dataclass(frozen=True)
class Tokens:
    """A text's token ids with their character ranges. The first and last token frame the text."""

    ids: list[int]
    offsets: list[tuple[int, int]]

    def windows(self) -> list[list[int]]:
        """The ids in runs that the encoder can take, each framed like the whole."""
        first, *body, last = self.ids
        room = MAX_TOKENS - 2
        return [[first, *body[start : start + room], last] for start in range(0, len(body) or 1, room)]

    def first_window(self) -> "Tokens":
        ids = self.windows()[0]
        return Tokens(ids, self.offsets[: len(ids) - 1] + self.offsets[-1:])


class TextTokenizer:
    def __init__(self, base: Path) -> None:
        path = base / "tokenizer.json"
        if not path.is_file():
            raise ModelError(f"{base} cannot be a base model: it has no tokenizer.json.")
        try:
            self._tokenizer = Tokenizer.from_file(str(path))
        except Exception as error:  # tokenizers raises nothing narrower
            raise ModelError(f"cannot load {path}: {error}. If it is damaged, download it again.") from error
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._tokenizer.encode_special_tokens = True

    def __call__(self, texts: Sequence[str]) -> list[Tokens]:
        # A lone surrogate becomes one "?", which keeps the offsets. "</s>" is in the vocabulary
        # itself, so its bracket is swapped for one that keeps it from acting as a control token.
        plain = [_BRACKETS.sub("‹", text.encode("utf-8", "replace").decode()) for text in texts]
        return [Tokens(encoding.ids, encoding.offsets) for encoding in self._tokenizer.encode_batch(plain)]
