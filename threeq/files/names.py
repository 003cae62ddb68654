"""What a column's name says about it."""

import re
from collections.abc import Sequence

_TEXT_WORDS = "text|review|comment|content|body|tweet|sentence|message|feedback|verbatim|utterance"
_TEXT_NAME = re.compile(
    rf"(?:{_TEXT_WORDS})s?$|^(?:post|answer|response|opinion)s?$|(?:评论|评价|内容|文本|正文|留言|反馈|句子|点评|评语|評論|評價|內容)$"
)
_NUMBER_OR_DATE = re.compile(r"[-+]?\d[\d.,:/ T-]*")
_SENTENCE = re.compile(r"[.!。！]$|[，,] ?\w")


def plain(name: str) -> str:
    """A name without case, spacing or punctuation: "Review_Text " -> "reviewtext"."""
    return "".join(filter(str.isalnum, name.casefold()))


def is_heading(cell: object) -> bool:
    """Whether a cell could name a column, being neither a number, a date nor a sentence."""
    if not isinstance(cell, str):
        return False
    return not (_NUMBER_OR_DATE.fullmatch(cell.strip()) or _SENTENCE.search(cell.strip()))


def looks_like_header(names: Sequence[str]) -> bool:
    """One heading alone could as well be the first of a list of short texts."""
    return all(map(is_heading, names)) and (len(names) > 1 or any(map(names_text, names)))


def names_text(cell: object) -> bool:
    """True for "text", "verified_reviews" and "评论内容", but not for "review_id"."""
    if not isinstance(cell, str) or len(cell) > 30 or len(cell.split()) > 3 or set(cell) & set('"\t;|'):
        return False
    return is_heading(cell) and _TEXT_NAME.search(plain(cell)) is not None
