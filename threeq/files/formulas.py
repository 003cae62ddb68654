"""Keeping a text from running as a formula when a spreadsheet opens a CSV file."""

import re

# After +, - and @, only a call can do harm: "-2" and "@united thanks" are left as they are.
_FORMULA = re.compile(r"'*\s*(?:=|[-+@].*?[(|])", re.DOTALL)


def looks_like_formula(text: str) -> bool:
    return not text.startswith("'") and _FORMULA.match(text) is not None


def guarded(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) else text


def unguarded(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text
