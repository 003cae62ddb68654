"""What a column's name says about it."""

import re
from collections.abc import Sequence

_TEXT_WORDS = "text|review|comment|content|body|tweet|sentence|message|feedback|verbatim|utterance"
_CHINESE_WORDS = "评论|评价|内容|文本|正文|留言|反馈|句子|点评|评语|評論|評價|內容"
_TEXT_NAME = re.compile(rf"(?:{_TEXT_WORDS})s?$|^(?:post|answer|response|opinion)s?$|(?:{_CHINESE_WORDS})$")
_WHOSE = "customer|client|user|guest|product|verified|full|用户|客户|顾客|买家|商品|微博"
_SURE_NAME = re.compile(rf"[a-z\d_.]+|(?:(?:{_WHOSE}|{_TEXT_WORDS}|{_CHINESE_WORDS})s? ?)+")
_NUMBER_OR_DATE = re.compile(r"[-+]?\d[\d.,:/ T-]*")
_SENTENCE = re.compile(r"[.!。！]$|[，,] ?\w")


def plain(name: str) -> str:
    """A name without case, spacing or punctuation: "Review_Text " -> "reviewtext"."""
    return "".join(filter(str.isalnum, name.casefold()))


def is_number_or_date(cell: str) -> bool:
    return _NUMBER_OR_DATE.fullmatch(cell.strip()) is not None


def is_heading(cell: object) -> bool:
    """Whether a cell could name a column, being neither a number, a date nor a sentence."""
    if not isinstance(cell, str):
        return False
    return not (is_number_or_date(cell) or _SENTENCE.search(cell.strip()))


def looks_like_header(names: Sequence[str]) -> bool:
    """One heading alone could as well be the first of a list of short texts."""
    return all(map(is_heading, names)) and (len(names) > 1 or any(map(names_text, names)))


def names_text(cell: object) -> bool:
    """True for "text", "verified_reviews" and "评论内容", but not for "review_id"."""
    if not isinstance(cell, str) or len(cell) > 30 or len(cell.split()) > 3 or set(cell) & set('"\t;|'):
        return False
    return is_heading(cell) and _TEXT_NAME.search(plain(cell)) is not None


def surely_names_text(cell: object) -> bool:
    """As `names_text`, but not for what people also write as a text: "No comment", "默认评价"."""
    return names_text(cell) and _SURE_NAME.fullmatch(str(cell).strip().casefold()) is not None
