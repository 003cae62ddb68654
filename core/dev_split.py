"""Holding out some of a user's labelled texts, to pick the best weights by."""

import random
from collections.abc import Iterable, Sequence
from typing import Protocol, TypeVar

from .errors import InputError
from .text import letters_only

_MOST_DEV_TEXTS = 500


class HasText(Protocol):
    @property
    def text(self) -> str: ...


Example = TypeVar("Example", bound=HasText)


def hold_out_dev(
    examples: Sequence[Example], seed: int = 0, dev: list[Example] | None = None
) -> tuple[list[Example], list[Example]]:
    """Train and dev, with no text in both. Without `dev`, it is a seeded tenth of the distinct texts."""
    if dev is not None:
        train = without_texts(examples, (example.text for example in dev))
        if not dev or not train:
            raise InputError("--dev must hold labelled texts, and leave some others to train on.")
        return train, dev
    texts = sorted({letters_only(example.text) for example in examples})
    if len(texts) < 2:
        raise InputError("training needs at least two different texts, since one is held out as dev.")
    held = set(random.Random(seed).sample(texts, min(_MOST_DEV_TEXTS, max(1, len(texts) // 10))))
    dev = [example for example in examples if letters_only(example.text) in held]
    return without_texts(examples, held), dev


def without_texts(examples: Iterable[Example], held_out: Iterable[str]) -> list[Example]:
    """The examples whose text is none of `held_out`, whatever its case, spacing or punctuation."""
    banned = set(map(letters_only, held_out))
    return [example for example in examples if letters_only(example.text) not in banned]
