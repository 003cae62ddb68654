"""Recognising training texts that are copies, or near copies, of held-out ones."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from threeq.core import has_chinese, letters_only

_SHARED = 0.7


class HeldOut:
    """`text in held_out` when most of the shorter of the two texts stands in the other too."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._exact = {letters_only(text) for text in texts}
        self._sizes: list[int] = []
        self._holders: defaultdict[str, list[int]] = defaultdict(list)
        for index, runs in enumerate(map(_runs, self._exact)):
            self._sizes.append(len(runs))
            for run in runs:
                self._holders[run].append(index)

    def __contains__(self, text: str) -> bool:
        letters = letters_only(text)
        runs = _runs(letters)
        shared = Counter(index for run in runs for index in self._holders.get(run, ()))
        # A few shared runs are a stock phrase ("the food was great"), not a copy.
        return letters in self._exact or any(
            count >= max(5, _SHARED * min(len(runs), self._sizes[index])) for index, count in shared.items()
        )


def _runs(letters: str) -> set[str]:
    size = 4 if has_chinese(letters) else 16
    return {letters[start : start + size] for start in range(len(letters) - size + 1)}
