"""Timings of whole commands, start-up included."""

import sys
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from threeq.core import EncoderRecipe, model_folder

from .clocks import Timing, run_command, seconds, seconds_and_megabytes

THREEQ = (sys.executable, "-m", "threeq")
_TEXT = "The screen died in week two."
_PEER = "import sys, transformers; transformers.pipeline('text-classification', sys.argv[1])(sys.argv[2])"


def start_up() -> Iterator[Timing]:
    yield Timing("threeq --help", "ms", 1000 * seconds(run_command, [(*THREEQ, "--help")] * 5))
    on_disk = str(model_folder(EncoderRecipe.base))  # by its name, the peer would also wait for the hub
    commands = ((*THREEQ, "analyze", "--text", _TEXT), (sys.executable, "-c", _PEER, on_disk, _TEXT))
    ours, theirs = (seconds(run_command, [command] * 3) for command in commands)
    yield Timing("first answer from the CLI; peer: pipeline", "s", ours, theirs)


def whole_files(short: list[str], long: list[str], rows: int) -> Iterator[Timing]:
    runs = {
        "CLI": (short[:rows], "out.csv", ()),
        "CLI, ten times the rows": (short[: 10 * rows], "out.csv", ()),
        "CLI with --quads": (short[:rows], "out.xlsx", ("--quads",)),
        "CLI with --quads, long texts": (long[: max(1, rows // 4)], "out.xlsx", ("--quads",)),
    }
    if find_spec("ray"):
        runs["Ray"] = (short[:rows], "parts", ("--ray", "local"))
    for name, (lines, output, options) in runs.items():
        with TemporaryDirectory() as folder:
            source = Path(folder, "texts.txt")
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
