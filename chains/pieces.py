"""Reading a text that overflows an LLM's context, in pieces."""

from collections.abc import Callable
from dataclasses import replace

from threeq.core import Analysis, Polarity, Query, Usage, split_passages, width

# If a text this short overflows, the answers fill the context and cutting it will not help.
SHORTEST_PIECE = 400
_SIGN = {"negative": -1, "neutral": 0, "positive": 1}


def read_in_pieces(query: Query, read: Callable[[Query], Analysis]) -> Analysis:
    """The side with more text behind it wins. Neutral pieces abstain, and a failed one fails the text."""
    parts: list[Analysis] = []
    balance = 0
    for piece in split_passages(query.text, width(query.text) * 3 // 5):
        if piece.text.strip():
            parts.append(part := read(replace(query, text=piece.text)))
            if part.polarity is None:
                break
            balance += _SIGN[part.polarity] * width(piece.text)
    polarity: Polarity = "positive" if balance > 0 else "negative" if balance < 0 else "neutral"
    last = parts[-1]
    return Analysis(
        text=query.text,
        field=query.field,
        polarity=None if last.error else polarity,
        what="\n\n".join(part.what for part in parts if part.what) or None,
        why="\n\n".join(part.why for part in parts if part.why) or None,
        how="\n\n".join(part.how for part in parts if part.how) or None,
        decided_by=last.decided_by,
        error=last.error,
        dialogue=[turn for part in parts for turn in part.dialogue],
        usage=sum((part.usage for part in parts), Usage()),
    )
