"""What the threads of one run share: its stop signal, and the error that ended it."""

import threading
from collections.abc import Callable
from concurrent.futures import CancelledError, Future, wait
from typing import TypeVar

from threeq.core import Analysis

T = TypeVar("T")


class Control:
    def __init__(self, watch: Callable[[Analysis], None] | None = None) -> None:
        self.watch = watch  # shown each partial result; an LLM streams only if this is set
        self._stopped = threading.Event()
        self._error: Exception | None = None

    def stop(self, error: Exception | None = None) -> None:
        if not self._stopped.is_set():
            self._error = error
            self._stopped.set()

    def check(self) -> None:
        if self._stopped.is_set():
            raise self._error or CancelledError()

    def sleep(self, seconds: float) -> None:
        self._stopped.wait(seconds)
        self.check()

    def result(self, future: Future[T]) -> T:
        # Waiting in slices notices another thread's error, and on Windows lets Ctrl-C through.
        while not wait([future], timeout=0.1).done:
            self.check()
        return future.result()
