"""The limit on calls in flight."""

import threading

from .faults import CrowdedError

_CALLS_TO_WIDEN = 20


class Slots:
    """Calls that crowded each other out would do so again, so the limit drops, then slowly grows back."""

    def __init__(self, most: int) -> None:
        self._most, self._used = most, 0
        self._limit: float = most
        self._changed = threading.Condition()

    def __enter__(self) -> None:
        with self._changed:
            self._changed.wait_for(lambda: self._used + 1 <= self._limit)
            self._used += 1

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        with self._changed:
            self._used -= 1
            if isinstance(error, CrowdedError):
                self._limit = max(1, min(self._limit, self._used))
            else:
                self._limit = min(self._most, self._limit + 1 / _CALLS_TO_WIDEN)
            self._changed.notify(max(0, int(self._limit) - self._used))
