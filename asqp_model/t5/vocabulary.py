"""Text to T5's tokens and back to offsets, and the tokens that the method adds."""

import re
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from tokenizers import Tokenizer

from threeq.core import Span, has_chinese, loading

Tokens = tuple[int, ...]
START, END, UNKNOWN = 0, 1, 2

# Each added token, and the words whose mean embedding it starts from.
_ELEMENT_WORDS = {"A": "aspect", "C": "category", "O": "opinion", "S": "sentiment"}
ADDED_TOKENS = {
    **{f"[{element}]": word for element, word in _ELEMENT_WORDS.items()},
    "[SSEP]": "also",
    "<null>": "none it",
    **{
        f"<{kind}_vtoken_{element.lower()}>": f"{kind} {word}"
        for kind in ("implicit", "explicit")
        for element, word in _ELEMENT_WORDS.items()
    },
}
# T5's embedding matrix has 28 rows past the end of its vocabulary.
FIRST_ADDED = 32100
ADDED = {name: FIRST_ADDED + index for index, name in enumerate(ADDED_TOKENS)}
MARKERS = {element: ADDED[f"[{element}]"] for element in _ELEMENT_WORDS}
SEPARATOR, NULL = ADDED["[SSEP]"], ADDED["<null>"]

# Benchmarks write "do n ' t" and "it ' s"; these must come out as "don't" and "it's" do.
_LETTERS = r"(?:[^\W_]|[\u0300-\u036f])"
_WORD = re.compile(
    rf"[a-z]{{1,6}}? ?n ?['’] ?t\b|['’] ?(?:s|m|d|re|ve|ll)\b|{_LETTERS}+|(\S)(?: ?\1)*", re.IGNORECASE
)


@dataclass(frozen=True)
class Sentence:
    """A text's tokens. `starts` and `ends` map the token index of each word's edge to its offset."""

    text: str
    tokens: Tokens
    starts: dict[int, int]
    ends: dict[int, int]

    def tokens_of(self, span: Span) -> Tokens:
        """The tokens of all words that the span touches."""
        words = zip(self.starts.items(), self.ends.items(), strict=True)
        touched = [(i, j) for (i, start), (j, end) in words if start < span.end and span.start < end]
        return self.tokens[touched[0][0] : touched[-1][1]] if touched else ()

    def find(self, tokens: Tokens) -> list[Span]:
        """Each run of whole words that has these tokens."""
        size = len(tokens)
        return [
            Span.of(self.text, start, self.ends[index + size])
            for index, start in self.starts.items()
            if size and index + size in self.ends and self.tokens[index : index + size] == tokens
        ]


class Vocabulary:
    """Reads text word by word, so that case and spacing change nothing and no text is a special token."""

    def __init__(self, base_folder: Path) -> None:
        with loading(base_folder / "tokenizer.json"):
            self._tokenizer = Tokenizer.from_str((base_folder / "tokenizer.json").read_text("utf-8"))
        self._space = self._tokenizer.token_to_id("▁")
        self._word_tokens = lru_cache(maxsize=50_000)(self._tokenize)

    def read(self, text: str) -> Sentence:
        tokens: list[int] = []
        starts, ends = {}, {}
        for word in _WORD.finditer(text):
            spelling = (word[1] or word[0]).lower().replace(" ", "").replace("’", "'")
            if word_tokens := self._word_tokens(spelling):
                starts[len(tokens)] = word.start()
                tokens += word_tokens
                ends[len(tokens)] = word.end()
        return Sentence(text, tuple(tokens), starts, ends)

    def can_read(self, text: str) -> bool:
        """False for Chinese, and for a text that is mostly in another script that T5 lacks."""
        words = re.findall(r"[^\W\d_]+", text.lower())
        unknown = sum(len(word) for word in words if UNKNOWN in self._word_tokens(word))
        return not has_chinese(text) and 2 * unknown <= sum(map(len, words))

    def _tokenize(self, word: str) -> Tokens:
        known = "I" if word == "i" else word.encode(errors="replace").decode()
        tokens = tuple(self._tokenizer.encode(known, add_special_tokens=False).ids)
        if word[0].isalnum():
            return tokens
        # T5 knows punctuation as glued to the word before it, and knows no emoji.
        return () if UNKNOWN in tokens else tuple(token for token in tokens if token != self._space)
