"""Splitting and comparing texts in English and Chinese."""

import hashlib
import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import pairwise

from .results import Span

_CHINESE = re.compile(r"[\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003134f]")
_CLOSERS = r"""["'”’」』）)\]]*"""
_ABBREVIATIONS = ("mr", "mrs", "ms", "dr", "st", "vs", "e.g", "i.e", "a.m", "p.m", "u.s", "approx")
_AFTER_NO_ABBREVIATION = "".join(rf"(?<!\b{re.escape(word)})" for word in _ABBREVIATIONS)
# A run of marks is matched from its first mark only, or a long run would take quadratic time.
_SENTENCE_END = re.compile(
    rf"[。！？]++{_CLOSERS}\s*"
    rf"|(?<![.!?]){_AFTER_NO_ABBREVIATION}[.!?]++{_CLOSERS}(?:\s+|(?={_CHINESE.pattern}))"
    r"|(?:\n|<br\s?/?>)\s*",
    re.IGNORECASE,
)
# Where a sentence that is too long is cut, best first.
_WEAKER_BREAKS = (re.compile(r"(?:\\n|[;；…])\s*"), re.compile(r"[,，、]\s*"), re.compile(r"\s+"))


def has_chinese(text: str) -> bool:
    return _CHINESE.search(text) is not None


def width(text: str) -> int:
    """Length in Latin letters' worth: a Chinese character says about as much as three."""
    return len(text) + 2 * len(_CHINESE.findall(text))


def split_sentences(text: str, max_width: int = 400) -> list[Span]:
    """The text's sentences, each at most `max_width` wide. Joined, they are the text again.

    "Good. Too dear!" -> "Good. " and "Too dear!"
    """
    return [
        Span.of(text, start, end)
        for sentence in _cut(text, 0, len(text), _SENTENCE_END)
        for start, end in _fit(text, *sentence, max_width, _WEAKER_BREAKS)
    ]


def split_passages(text: str, max_width: int) -> list[Span]:
    """Runs of whole sentences, each at most `max_width` wide. Joined, they are the text again."""
    parts = _fit(text, 0, len(text), max_width, (_SENTENCE_END, *_WEAKER_BREAKS))
    return [Span.of(text, start, end) for start, end in parts]


def _cut(text: str, start: int, end: int, breaks: re.Pattern[str]) -> Iterator[tuple[int, int]]:
    cuts = {start, end, *(match.end() for match in breaks.finditer(text, start, end))}
    return pairwise(sorted(cuts))


def _fit(
    text: str, start: int, end: int, max_width: int, breaks: Sequence[re.Pattern[str]]
) -> list[tuple[int, int]]:
    if width(text[start:end]) <= max_width:
        return [(start, end)]
    if not breaks:
        return list(pairwise([*range(start, end, max(1, max_width // 3)), end]))
    parts: list[tuple[int, int]] = []
    for piece in _cut(text, start, end, breaks[0]):
        for piece_start, piece_end in _fit(text, *piece, max_width, breaks[1:]):
            if parts and width(text[parts[-1][0] : piece_end]) <= max_width:
                parts[-1] = (parts[-1][0], piece_end)
            else:
                parts.append((piece_start, piece_end))
    return parts


def letters_only(text: str) -> str:
    """The text without case, spacing or punctuation: "It ' s OK." -> "itsok"."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).casefold()))


def text_hash(text: str) -> str:
    """What a model keeps of a training text, so that a test set can be checked against it."""
    return hashlib.blake2b(letters_only(text).encode(), digest_size=6).hexdigest()
