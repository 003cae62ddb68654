"""The command's entry point: its subcommands, and one line for each error."""

import importlib
import importlib.util
import os
import sys

import typer

from threeq.core import InputError, ThreeqError

app = typer.Typer(
    help="Read what English and Chinese texts imply.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
train = typer.Typer(help="Train a model on your own labels.", no_args_is_help=True)
bench = typer.Typer(help="Measure accuracy and speed.", no_args_is_help=True)
for _name in (
    "analyze chat report mcp memory train_polarity train_quads train_llm bench_polarity bench_quads bench_speed"
).split():
    if importlib.util.find_spec(f"threeq.cli.{_name}"):
        _module = importlib.import_module(f"threeq.cli.{_name}")
        _group, _, _command = _name.rpartition("_")
        if _name == "memory":
            app.add_typer(_module.app, name=_name)
        else:
            {"": app, "train": train, "bench": bench}[_group].command(_command)(getattr(_module, _name))
app.add_typer(train, name="train")
app.add_typer(bench, name="bench")


def main() -> None:
    try:
        app(prog_name="threeq")
    except (ThreeqError, OSError) as error:
        if os.environ.get("THREEQ_DEBUG"):
            raise
        print(f"threeq: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
