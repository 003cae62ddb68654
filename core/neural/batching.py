"""Grouping sequences of similar length, so that little of a batch is padding."""

import math
import random
from collections.abc import Callable, Iterable
from typing import TypeVar

T = TypeVar("T")


def batches_by_tokens(items: Iterable[T], length: Callable[[T], int], max_tokens: int) -> list[list[T]]:
    """Shortest first; a batch holds at most `max_tokens` once padded, or one longer item."""
    batches: list[list[T]] = []
    for item in sorted(items, key=length):
        if not batches or (len(batches[-1]) + 1) * length(item) > max_tokens:
            batches.append([])
        batches[-1].append(item)
    return batches


def shuffled_batches(
    items: Iterable[T], length: Callable[[T], int], size: int, rng: random.Random
) -> list[list[T]]:
    """One epoch of training batches, in random order, with other neighbours each time."""
    ordered = sorted(items, key=lambda item: length(item) * rng.uniform(0.95, 1.05))
    count = math.ceil(len(ordered) / size)  # all about as large: a last batch of two would be all noise
    batches = [ordered[len(ordered) * n // count : len(ordered) * (n + 1) // count] for n in range(count)]
    rng.shuffle(batches)
    return batches
