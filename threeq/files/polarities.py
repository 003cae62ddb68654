"""Polarities as people type them."""

from typing import Any

from threeq.core import Polarity

from .columns import as_text
from .names import plain

_SPELLINGS: dict[Polarity, str] = {
    "negative": "negative neg 负面 负向 消极 差评 負面 消極",
    "neutral": "neutral neu 中性 中立 中评",
    "positive": "positive pos 正面 正向 积极 好评 積極",
}
_POLARITIES = {word: polarity for polarity, words in _SPELLINGS.items() for word in words.split()}


def read_polarity(cell: Any) -> Polarity | None:
    return _POLARITIES.get(plain(as_text(cell) or ""))


def is_blank(cell: Any) -> bool:
    return not (as_text(cell) or "").strip()
