"""Constrained decoding: the paper's Table 6, made strict enough that every answer parses."""

from collections.abc import Container, Generator, Iterable, Sequence
from typing import NamedTuple

from .labels import Labels
from .vocabulary import END, MARKERS, NULL, SEPARATOR, Sentence, Tokens


class _Choice(NamedTuple):
    """What may fill a slot: `tokens` from `start` up to any index in `ends`."""

    tokens: Tokens
    start: int
    ends: Container[int]


class Grammar:
    """Follows one answer token by token. `allowed` holds what may come next, and is empty at the end.

    A term is `<null>` or a run of whole words of the text; a category or polarity is one of its set.
    """

    def __init__(self, sentences: Sequence[Sentence], order: str, labels: Labels) -> None:
        terms = [_Choice(s.tokens, start, s.ends) for s in sentences for start in s.starts] + _whole(
            [(NULL,)]
        )
        choices = {
            "A": terms,
            "O": terms,
            "C": _whole(labels.categories.values()),
            "S": _whole(labels.polarities.values()),
        }
        self._steps = _answer(order, choices)
        self.allowed = next(self._steps)

    def advance(self, token: int) -> None:
        self.allowed = self._steps.send(token)


def _whole(names: Iterable[Tokens]) -> list[_Choice]:
    return [_Choice(tokens, 0, (len(tokens),)) for tokens in names]


def _answer(order: str, choices: dict[str, list[_Choice]]) -> Generator[list[int], int, None]:
    followers = [[MARKERS[element]] for element in order[1:]] + [[SEPARATOR, END]]
    token = yield [MARKERS[order[0]], END]
    while token != END:
        for element, closing in zip(order, followers, strict=True):
            token = yield from _slot(choices[element], closing)
        if token == SEPARATOR:
            token = yield [MARKERS[order[0]]]
    yield []


def _slot(choices: list[_Choice], closing: list[int]) -> Generator[list[int], int, int]:
    """Narrow the choices with each token, until one of `closing` ends the slot and is returned."""
    length = 0
    while True:
        may_close = length > 0 and any(choice.start + length in choice.ends for choice in choices)
        choices = [choice for choice in choices if choice.start + length < len(choice.tokens)]
        following = [choice.tokens[choice.start + length] for choice in choices]
        token = yield [*dict.fromkeys(following), *(closing if may_close else ())]
        if token in closing:
            return token
        choices = [
            choice for choice, next_token in zip(choices, following, strict=True) if next_token == token
        ]
        length += 1
