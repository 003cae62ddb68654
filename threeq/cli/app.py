"""The command's entry point: its subcommands, and one line for each error."""

import os
import sys
from typing import Annotated

import typer

from threeq.core import InputError, ThreeqError

from . import memory
from .analyze import analyze
from .bench_polarity import bench_polarity
from .bench_quads import bench_quads
from .bench_speed import bench_speed
from .chat import chat
from .mcp import mcp
from .report import report
from .train_llm import train_llm
from .train_polarity import train_polarity
from .train_quads import train_quads

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"threeq {version('threeq')}")
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[
        bool, typer.Option("--version", help="Show the version.", callback=_show_version, is_eager=True)
    ] = False,
) -> None:
    """Read what English and Chinese texts imply."""


for command in (analyze, report, chat, mcp):
    app.command()(command)
app.add_typer(memory.app, name="memory")

train = typer.Typer(help="Train a model on your own labels.", no_args_is_help=True)
train.command("polarity")(train_polarity)
train.command("quads")(train_quads)
train.command("llm")(train_llm)
app.add_typer(train, name="train")

bench = typer.Typer(help="Measure accuracy and speed.", no_args_is_help=True)
bench.command("polarity")(bench_polarity)
bench.command("quads")(bench_quads)
bench.command("speed")(bench_speed)
app.add_typer(bench, name="bench")


def main() -> None:
    try:
        app(prog_name="threeq")
    except (ThreeqError, OSError) as error:
        if os.environ.get("THREEQ_DEBUG"):
            raise
        print(f"threeq: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
