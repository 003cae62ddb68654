"""`threeq train quads`: an extractor from the user's own labelled texts."""

import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

if TYPE_CHECKING:
    from threeq.asqp_model import Method

Switches = Annotated[
    list[str] | None,
    typer.Option(
        "--set",
        metavar="SWITCH=VALUE",
        help="Change one switch of the T5 method, such as orders=5, paired=0 or lora_rank=0. Repeatable.",
    ),
]


def train_quads(
    file: Annotated[
        Path, typer.Argument(help="text####[[...]] lines, or results of `analyze --quads` as JSON Lines.")
    ],
    output: Annotated[Path, typer.Option("--output", "-o", help="Folder for the model.")],
    dev: Annotated[
        Path | None, typer.Option(help="Texts that pick the best weights; else a tenth of FILE.")
    ] = None,
    field: Annotated[
        str | None, typer.Option(help="What the texts are about, for rows that don't say.")
    ] = None,
    extractor: Annotated[
        Literal["fast", "t5"] | None,
        typer.Option(help="Which kind to train: fast, or t5 if --preset, --base or --set is given."),
    ] = None,
    preset: Annotated[
        str | None,
        typer.Option(
            help="T5 only: adapt (go on from the shipped model; the default), lora (from the base model; "
            "the default with --base), paper, paper-1pct, paper-5pct or paper-10pct."
        ),
    ] = None,
    base: Annotated[
        str | None,
        typer.Option(help="A model on the hub or in a folder, to start from in place of the shipped one."),
    ] = None,
    epochs: Annotated[int | None, typer.Option(min=1, help="Passes over FILE.")] = None,
    seed: Annotated[int, typer.Option(min=0, max=2**32, help="Seed of every random choice.")] = 0,
    switches: Switches = None,
    force: Annotated[bool, typer.Option("--force", help="Write over a finished model.")] = False,
) -> None:
    """Train a quad extractor. After a kill, the same command goes on where it stopped."""
    from threeq import asqp_model
    from threeq.core import InputError, check_new_model_folder, hold_out_dev

    from .training import encoder_recipe, provenance

    if extractor == "fast" and (preset or switches):
        raise InputError("--preset and --set are options of the T5 extractor. Leave out --extractor fast.")
    is_t5 = extractor == "t5" or (extractor is None and bool(preset or base or switches))
    method = (
        _t5_method(preset, {"base": base, "epochs": epochs, "seed": seed}, switches or []) if is_t5 else None
    )
    check_new_model_folder(output, force)
    examples = asqp_model.read_quad_file(file, field)
    train, held_out = hold_out_dev(examples, seed, asqp_model.read_quad_file(dev, field) if dev else None)
    print(f"training on {len(train):,} texts, with {len(held_out):,} for dev", file=sys.stderr)

    origin = provenance(file, len(train))
    if method:
        score = asqp_model.train_t5(train, held_out, output, method, origin)
    else:
        recipe = encoder_recipe(base, epochs=epochs or 8, batch_size=16, learning_rate=4e-4, seed=seed)
        score = asqp_model.train_fast_extractor(train, held_out, output, recipe, origin)
    use = shlex.join(["threeq", "analyze", "FILE", "--quads", "--extractor", str(output)])
    print(f"dev F1 {score:.1f}. Use the model with: {use}", file=sys.stderr)


def _t5_method(preset: str | None, options: dict[str, object], switches: list[str]) -> "Method":
    from threeq.asqp_model import parse_switches, preset_method

    changes = {name: value for name, value in options.items() if value is not None} | parse_switches(switches)
    if Path(base := str(changes.get("base", ""))).is_dir() and base:
        changes["base"] = str(Path(base).resolve())  # the model is used from other folders too
    fits_shipped = changes.keys().isdisjoint({"base", "lora_rank"})
    return preset_method(preset or ("adapt" if fits_shipped else "lora"), changes)
