"""Running many slow calls at once, and handing back their results in order."""

import contextvars
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from typing import Any, TypeVar

T = TypeVar("T")


class Workers:
    """A pool of daemon threads. ThreadPoolExecutor would make Ctrl-C wait for every call in flight."""

    def __init__(self, size: int) -> None:
        self._spare = size
        self._tasks: deque[tuple[Future[Any], Callable[[], Any]]] = deque()
        self._lock = threading.Lock()

    def submit(self, work: Callable[..., T], *arguments: Any) -> Future[T]:
        future: Future[T] = Future()
        context = contextvars.copy_context()  # LangChain keeps its callbacks there
        with self._lock:
            self._tasks.append((future, lambda: context.run(work, *arguments)))
            if self._spare:
                self._spare -= 1
                threading.Thread(target=self._work, daemon=True).start()
        return future

    def _work(self) -> None:
        while True:
            with self._lock:
                if not self._tasks:
                    self._spare += 1
                    return
                future, work = self._tasks.popleft()
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(work())
                except BaseException as error:
                    future.set_exception(error)


def look_ahead(started: Iterable[T], is_done: Callable[[T], bool], limit: int) -> Iterator[T]:
    """The same items, drawing up to `limit` more while the oldest is unfinished."""
    waiting: deque[T] = deque()
    for item in started:
        waiting.append(item)
        while waiting and (len(waiting) > limit or is_done(waiting[0])):
            yield waiting.popleft()
    yield from waiting
