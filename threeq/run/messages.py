"""Notes and progress on standard error: a bar on a terminal, a line every half minute in a log."""

import re
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

# Control characters, and the marks that turn the direction of writing.
_UNPRINTABLE = re.compile("[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_LOG_SECONDS = 30


def printable(text: str) -> str:
    """The text at the same length, with nothing that a terminal would obey."""
    return _UNPRINTABLE.sub(lambda match: " " if match[0].isspace() else "\ufffd", text)


def say(*notes: str) -> None:
    for note in notes:
        print(printable(note), file=sys.stderr)


@contextmanager
def progress(total: int | None, shown: bool = True) -> Iterator[Callable[[int], None]]:
    """A function to call with the number of rows that are done."""
    if not shown:
        yield lambda _: None
    elif sys.stderr.isatty():
        yield from _bar(total)
    else:
        yield _log(total)


def _bar(total: int | None) -> Iterator[Callable[[int], None]]:
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    columns = (BarColumn(), MofNCompleteColumn(), "rows", TimeRemainingColumn())
    console = Console(stderr=True)
    with Progress(
        *columns, console=console, transient=True, redirect_stdout=False, refresh_per_second=4
    ) as bar:
        task = bar.add_task("", total=total)
        yield lambda done: bar.update(task, completed=done)


def _log(total: int | None) -> Callable[[int], None]:
    logged_at = time.monotonic()

    def update(done: int) -> None:
        nonlocal logged_at
        if time.monotonic() - logged_at > _LOG_SECONDS:
            logged_at = time.monotonic()
            say(f"{done:,} of {total:,} rows" if total else f"{done:,} rows")

    return update
