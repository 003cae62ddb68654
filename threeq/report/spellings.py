"""Merging the spellings of one term: "Wi-Fi" and "the wifi", "Batteries" and "battery"."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Container, Iterable

_DETERMINER = re.compile(
    r"^(?:(?:the|this|that|these|those|an?|my|our|your|their|its)\s+(?=\w{2})|[这那][个款家台种件部]|(?:他|她|它)家的?)"
)
_NOT_SPELLING = re.compile(r"[^\w+#]|_")  # "C++" is not "C"
_PLURALS = (
    (re.compile(r"(?<=[a-z]{2}[^s])s$"), ""),
    (re.compile(r"(?<=[sxzho])es$"), ""),
    (re.compile("ies$"), "y"),
)


def merge_spellings(terms: Iterable[str]) -> list[list[str]]:
    """The spellings of each distinct term, the commonest first."""
    counts = Counter(terms)
    keys = {term: _key(term) for term, _ in counts.most_common()}
    known = set(keys.values())
    merged = defaultdict(list)
    for term, key in keys.items():
        merged[_singular(key, known)].append(term)
    return list(merged.values())


def _key(term: str) -> str:
    plain = unicodedata.normalize("NFKC", term).casefold().strip()
    return _NOT_SPELLING.sub("", _DETERMINER.sub("", plain)) or plain


def _singular(key: str, known: Container[str]) -> str:
    """Only a singular that people also wrote. A stemmer would go on to merge "dress" and "dressing"."""
    forms = (plural.sub(ending, key) for plural, ending in _PLURALS)
    return next((form for form in forms if form != key and form in known), key)
