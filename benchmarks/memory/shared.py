"""Scoring and printing for the memory's benchmarks."""

from collections.abc import Sequence

from numpy.typing import ArrayLike
from sklearn.metrics import f1_score

from threeq.core import POLARITIES


def macro_f1(gold: ArrayLike, answers: ArrayLike) -> float:
    """An answer that is no polarity counts as wrong."""
    return 100 * float(f1_score(gold, answers, labels=POLARITIES, average="macro"))


def print_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    for cells in (header, ["---"] * len(header), *rows):
        print(f"| {' | '.join(cells)} |")
