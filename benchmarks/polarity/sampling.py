"""Choosing the rows of a set that are scored."""

import random
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from threeq.core import InputError, PolarityExample, has_chinese

from ..datasets.polarity_sets import polarity_split

# The splits that can be scored, the default first.
POLARITY_SETS = {"3q": ("test", "dev"), "semeval14": ("test",), "sst": ("dev",)}
SLICES: dict[str, Callable[[PolarityExample], bool]] = {
    "implicit": lambda example: bool(example.implicit),
    "english": lambda example: not has_chinese(example.text),
    "chinese": lambda example: has_chinese(example.text),
}


def scored_split(name: str, split: str | None) -> tuple[str, list[PolarityExample]]:
    """A public set's title, such as "3q test", and its rows."""
    split = split or POLARITY_SETS[name][0]
    if split not in POLARITY_SETS[name]:
        raise InputError(f"{name} is scored on its {POLARITY_SETS[name][0]} split only; leave out --split.")
    return f"{name} {split}", polarity_split(name, split)


def choose_rows(
    examples: Sequence[PolarityExample], only: Iterable[str] = (), limit: int | None = None
) -> dict[int, PolarityExample]:
    """The rows in all the slices named, by their number in the set, which counts from 1.

    A sample keeps the shares of polarity, language and implicitness, and is part of every larger one.
    """
    wanted = [SLICES[name] for name in only]
    strata: defaultdict[object, list[int]] = defaultdict(list)
    for number, example in enumerate(examples, 1):
        if all(holds(example) for holds in wanted):
            strata[example.polarity, has_chinese(example.text), example.implicit].append(number)
    rng = random.Random(0)
    places: dict[int, float] = {}
    for numbers in strata.values():
        rng.shuffle(numbers)
        offset = rng.random()
        places |= {number: (rank + offset) / len(numbers) for rank, number in enumerate(numbers)}
    return {number: examples[number - 1] for number in sorted(sorted(places, key=places.__getitem__)[:limit])}
