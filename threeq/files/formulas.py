"""Keeping a text from running as a formula when a spreadsheet opens a CSV file."""

import re

# Excel turns "- too small" into #NAME?. Numbers, and an @ without a call ("@united thanks"), are safe.
_FORMULA = re.compile(r"'*\s*(?:=|[-+](?![\d.,]*+(?:[eE][-+]?\d+)?%?\s*\Z)|@.*?[(|])", re.DOTALL)


def looks_like_formula(text: str) -> bool:
    return not text.startswith("'") and _FORMULA.match(text) is not None


def guarded(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) else text


def unguarded(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text
