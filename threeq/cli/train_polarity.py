"""`threeq train polarity`: the embedded reader's training, on the user's own labels."""

import shlex
import sys
from pathlib import Path
from typing import Annotated

import typer


def train_polarity(
    file: Annotated[Path, typer.Argument(help="A table of texts and labels, or corrected results.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="Folder for the model.")],
    dev: Annotated[
        Path | None, typer.Option(help="Rows that pick the best weights; else a tenth of FILE.")
    ] = None,
    text_column: Annotated[str | None, typer.Option(help="Its name, or its number from 1.")] = None,
    label_column: Annotated[str | None, typer.Option(help="Its name, or its number from 1.")] = None,
    encoding: Annotated[str | None, typer.Option(help="Such as gb18030; found out if not given.")] = None,
    base: Annotated[
        str | None, typer.Option(help="An encoder or a trained model, in place of the shipped one.")
    ] = None,
    full: Annotated[
        bool, typer.Option("--full", help="Train all of --base, with dropout, rather than adapters.")
    ] = False,
    epochs: Annotated[int, typer.Option(min=1, help="Passes over FILE.")] = 3,
    batch_size: Annotated[int, typer.Option(min=1, help="Texts a step.")] = 16,
    learning_rate: Annotated[float | None, typer.Option(min=1e-9, help="4e-4, or 5e-5 with --full.")] = None,
    seed: Annotated[int, typer.Option(min=0, max=2**32, help="Seed of every random choice.")] = 0,
    force: Annotated[bool, typer.Option("--force", help="Write over a finished model.")] = False,
) -> None:
    """Train a polarity model. After a kill, the same command goes on where it stopped."""
    from threeq.core import InputError, check_new_model_folder, hold_out_dev, is_trained_model

    from ..files import read_labelled
    from .training import encoder_recipe, provenance

    if full and (base is None or is_trained_model(Path(base))):
        raise InputError("--full trains a whole encoder from the start. Name it with --base.")
    check_new_model_folder(output, force)
    examples = read_labelled(file, text_column, label_column, encoding)
    if len({example.polarity for example in examples}) < 2:
        raise InputError(f"{file} needs texts of at least two different polarities to learn from.")
    chosen = read_labelled(dev, text_column, label_column, encoding) if dev else None
    train, held_out = hold_out_dev(examples, seed, chosen)
    print(f"training on {len(train):,} texts, with {len(held_out):,} for dev", file=sys.stderr)

    from threeq.chains import train_reader

    recipe = encoder_recipe(
        base,
        epochs=epochs,
        batch_size=batch_size,
        learning_rate=learning_rate or (5e-5 if full else 4e-4),
        seed=seed,
        **({"rank": None, "dropout": True} if full else {}),
    )
    train_reader(train, held_out, output, recipe, provenance(file, len(train)))
    use = shlex.join(["threeq", "analyze", "FILE", "--model", str(output)])
    print(f"Use the model with: {use}", file=sys.stderr)
