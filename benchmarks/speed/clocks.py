"""Timing a call or a whole command."""

import subprocess
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from statistics import median
from typing import TypeVar

import psutil

from threeq.core import ThreeqError

T = TypeVar("T")


@dataclass(frozen=True)
class Timing:
    measure: str
    unit: str
    threeq: float
    peer: float | None = None

    def row(self) -> dict[str, object]:
        ratio = self.peer and (
            self.threeq / self.peer if self.unit.endswith("/s") else self.peer / self.threeq
        )
        return {**vars(self), "times as fast": ratio}


def seconds(call: Callable[[T], object], arguments: Iterable[T]) -> float:
    """The median over one call for each argument."""
    times = []
    for argument in arguments:
        started = time.perf_counter()
        call(argument)
        times.append(time.perf_counter() - started)
    return median(times)


def run_command(command: Sequence[str], stdin: str = "") -> None:
    finished = subprocess.run(command, input=stdin, capture_output=True, encoding="utf-8")
    if finished.returncode:
        raise ThreeqError(f"a timed command failed: {finished.stderr.strip()[-300:]}")


def seconds_and_megabytes(command: Sequence[str]) -> tuple[float, float]:
    """A command's time, and the most memory that its own process held."""
    started, peak = time.perf_counter(), 0
    process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, process.memory_info().rss)
        time.sleep(0.05)
    if process.returncode:
        raise ThreeqError(f"a timed command failed: {' '.join(command)}")
    return time.perf_counter() - started, peak / 1e6
