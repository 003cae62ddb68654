"""Holding out dev texts from a user's only file."""

import random
from collections.abc import Sequence

from threeq.core import InputError, QuadExample, letters_only

_MOST_DEV_TEXTS = 500


def hold_out_dev(
    examples: Sequence[QuadExample], seed: int = 0
) -> tuple[list[QuadExample], list[QuadExample]]:
    """Train and dev: a seeded tenth of the distinct texts, so that no repeated text is in both."""
    texts = sorted({letters_only(example.text) for example in examples})
    if len(texts) < 2:
        raise InputError("training needs at least two different texts, since one is held out as dev.")
    held = set(random.Random(seed).sample(texts, min(_MOST_DEV_TEXTS, max(1, len(texts) // 10))))
    return (
        [example for example in examples if letters_only(example.text) not in held],
        [example for example in examples if letters_only(example.text) in held],
    )
