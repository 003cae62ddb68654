"""Keeping a text from running as a formula when a spreadsheet opens a CSV file."""

import re

# Excel turns "- too small" into #NAME?. Numbers, and an @ without a call ("@united thanks"), are safe.
_FORMULA = re.compile(r"'*\s*(?:=|[-+](?![\d.,]*+(?:[eE][-+]?\d+)?%?\s*\Z)|@.*?[(|])", re.DOTALL)
# The formulas that could do harm: all that start with =, and others that may call a function or a program.
_CALL = re.compile(r"\s*(?:=|[-+@].*?(?:\w\s*\(|\|))", re.DOTALL)


def guarded(text: str, only_calls: bool = False) -> str:
    return f"'{text}" if (_CALL if only_calls else _FORMULA).match(text) else text


def unguarded(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text
