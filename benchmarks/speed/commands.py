"""Timings of whole commands, start-up included."""

import sys
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from threeq.core import EncoderRecipe

from .clocks import Timing, run_command, seconds, seconds_and_megabytes

THREEQ = (sys.executable, "-m", "threeq")
_TEXT = "The screen died in week two."
_PEER = (
    f"from transformers import pipeline; pipeline('text-classification', {EncoderRecipe.base!r})({_TEXT!r})"
)


def start_up() -> Iterator[Timing]:
    yield Timing("threeq --help", "ms", 1000 * seconds(run_command, [(*THREEQ, "--help")] * 5))
    commands = ((*THREEQ, "analyze", "--text", _TEXT), (sys.executable, "-c", _PEER))
    ours, theirs = (seconds(run_command, [command] * 3) for command in commands)
    yield Timing("first answer from the CLI; peer: pipeline", "s", ours, theirs)


def whole_files(texts: list[str], rows: int) -> Iterator[Timing]:
    runs = {
        "CLI": (rows, "out.csv", ()),
        "CLI, ten times the rows": (10 * rows, "out.csv", ()),
        "CLI with --quads": (rows, "out.xlsx", ("--quads",)),
    }
    if find_spec("ray"):
        runs["Ray"] = (rows, "parts", ("--ray", "local"))
    for name, (count, output, options) in runs.items():
        with TemporaryDirectory() as folder:
            source, lines = Path(folder, "texts.txt"), texts[:count]
            source.write_text("\n".join(lines), "utf-8")
            time, memory = seconds_and_megabytes(
                (*THREEQ, "analyze", str(source), "-o", f"{folder}/{output}", *options)
            )
        yield Timing(f"{name}, {len(lines):,} rows", "rows/s", len(lines) / time)
        if name != "Ray":
            yield Timing(f"{name}, peak memory", "MB", memory)


def repl_line(texts: list[str]) -> Timing:
    one, many = (
        seconds(lambda lines: run_command((*THREEQ, "chat"), "\n".join(lines)), [each])
        for each in (texts[:1], texts)
    )
    return Timing("one more line in the REPL", "ms", 1000 * (many - one) / (len(texts) - 1))
