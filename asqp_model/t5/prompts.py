"""What the encoder is given: field, text, and the element order with or without pseudo-tokens."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from threeq.core import Quad

from .method import Prompting
from .vocabulary import ADDED, END, MARKERS, NULL, Sentence, Tokens


class Hint(NamedTuple):
    """What pseudo-tokens tell the model: whether some aspect, and some opinion, is implicit."""

    implicit_aspect: bool
    implicit_opinion: bool

    @classmethod
    def of(cls, quads: Sequence[Quad]) -> "Hint":
        return cls(any(quad.aspect is None for quad in quads), any(quad.opinion is None for quad in quads))


ALL_HINTS = [Hint(aspect, opinion) for aspect in (False, True) for opinion in (False, True)]


def order_prompt(order: str, hint: Hint | None, null_token: bool) -> Tokens:
    """For "AO": `[A] [O]` without a hint, `[A] <null> [O] <implicit_vtoken_o>` for an implicit aspect."""
    if hint is None:
        return tuple(MARKERS[element] for element in order)
    kind = "implicit" if any(hint) else "explicit"
    slots = {element: ADDED[f"<{kind}_vtoken_{element.lower()}>"] for element in order}
    if null_token:
        slots |= {element: NULL for element, implicit in zip("AO", hint, strict=True) if implicit}
    return tuple(token for element in order for token in (MARKERS[element], slots[element]))


def source_tokens(
    field: Tokens, reviews: Iterable[tuple[Sentence, Hint | None]], order: str, prompting: Prompting
) -> Tokens:
    """One review, or a pair joined by `</s>`, each with its own prompt."""
    tokens = field
    for sentence, hint in reviews:
        prompt = order_prompt(order, hint, prompting.null_token)
        tokens += (prompt + sentence.tokens) if prompting.position == "pre" else (sentence.tokens + prompt)
        tokens += (END,)
    return tokens
