"""Training progress on standard error: a bar on a terminal, a line a minute in a log."""

import time
from statistics import fmean
from typing import Self

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress


class TrainingProgress:
    def __init__(self, done: int, steps: int, shown: bool) -> None:
        self._console = Console(stderr=True, quiet=not shown, highlight=False)
        columns = (*Progress.get_default_columns(), MofNCompleteColumn())
        self._bar = Progress(*columns, console=self._console, transient=True)
        self._task = self._bar.add_task("training", total=steps, completed=done)
        self._done, self._steps = done, steps
        self._losses: list[float] = []
        self._logged_at = time.monotonic()
        if done:
            self._console.print(f"resuming after step {done} of {steps}")

    def __enter__(self) -> Self:
        self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._bar.stop()

    def advance(self, loss: float) -> None:
        self._done += 1
        self._losses.append(loss)
        self._bar.update(self._task, advance=1, description=f"loss {fmean(self._losses[-50:]):.3f}")
        if not self._console.is_terminal and time.monotonic() - self._logged_at > 60:
            self._console.print(f"step {self._done} of {self._steps}: loss {fmean(self._losses):.3f}")
            self._losses, self._logged_at = [], time.monotonic()

    def report(self, score: float) -> None:
        self._console.print(f"step {self._done} of {self._steps}: dev score {score:.2f}")
