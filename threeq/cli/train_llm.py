"""`threeq train llm`: a LoRA adapter that has learnt a method's dialogues."""

import shlex
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from ..run.messages import say

if TYPE_CHECKING:
    from threeq.chains import ReasonedExample, TunedMethod

_PUBLIC_SET = "3q"


def train_llm(
    file: Annotated[
        str, typer.Argument(help="3q for the paper's train split, a labelled table, or an LLM's results.")
    ],
    output: Annotated[Path, typer.Option("--output", "-o", help="Folder for the adapter.")],
    base: Annotated[str, typer.Option(help="A chat or seq2seq model, on the hub or in a folder.")],
    method: Annotated[
        Literal["3q", "direct", "thor"],
        typer.Option(help="Direct needs only labels; the others need what, why and how columns too."),
    ] = "3q",
    dev: Annotated[
        Path | None, typer.Option(help="Rows that pick the best weights; else a tenth of FILE.")
    ] = None,
    limit: Annotated[
        int | None, typer.Option(min=1, help="Train on a seeded, stratified sample; dev is a tenth as large.")
    ] = None,
    text_column: Annotated[str | None, typer.Option(help="Its name, or its number from 1.")] = None,
    label_column: Annotated[str | None, typer.Option(help="Its name, or its number from 1.")] = None,
    encoding: Annotated[str | None, typer.Option(help="Such as gb18030; found out if not given.")] = None,
    rank: Annotated[int, typer.Option(min=1, max=512, help="Of the adapters.")] = 16,
    epochs: Annotated[int, typer.Option(min=1, help="Passes over FILE.")] = 3,
    batch_size: Annotated[int, typer.Option(min=1, help="Sequences a step, for each process.")] = 8,
    learning_rate: Annotated[float, typer.Option(min=0, help="At its peak.")] = 3e-4,
    max_length: Annotated[int, typer.Option(min=1, help="Dialogues with more tokens are left out.")] = 2048,
    low_memory: Annotated[
        bool, typer.Option("--low-memory", help="Compute activations again rather than keep them.")
    ] = False,
    seed: Annotated[int, typer.Option(min=0, max=2**32, help="Seed of every random choice.")] = 0,
    force: Annotated[bool, typer.Option("--force", help="Write over a finished model.")] = False,
) -> None:
    """Fine-tune an LLM on a method's dialogues. After a kill, the same command goes on where it stopped."""
    from threeq.benchmarks import three_q_source
    from threeq.core import InputError, check_new_model_folder

    from .training import provenance

    base = base.removeprefix("hf:")
    if not base.strip() or Path(base).resolve() == output.resolve():
        raise InputError("--base must name a model, and -o another folder for its adapter.")
    check_new_model_folder(output, force)
    train, held_out = _read(file, dev, method, (text_column, label_column, encoding), seed)
    if limit:
        train, held_out = _sample(train, limit), _sample(held_out, max(1, limit // 10))
    say(f"read {len(train):,} dialogues, with {len(held_out):,} for dev")
    origin = provenance(Path(file), len(train))
    if file == _PUBLIC_SET:
        origin = replace(origin, sources=[three_q_source(len(train))])

    from threeq import chains

    recipe = chains.LLMRecipe(
        base, method, rank, epochs, batch_size, learning_rate, max_length, low_memory, seed
    )
    score = chains.train_llm(train, held_out, output, recipe, origin)
    use = shlex.join(["threeq", "analyze", "FILE", "--model", f"hf:{output}", "--method", method])
    say(f"dev likelihood {score:.1f}% a token. Use the model with: {use}")


def _read(
    file: str,
    dev: Path | None,
    method: "TunedMethod",
    columns: tuple[str | None, str | None, str | None],
    seed: int,
) -> tuple[list["ReasonedExample"], list["ReasonedExample"]]:
    from threeq.benchmarks import three_q_dialogues
    from threeq.core import hold_out_dev

    from .reasoned_file import read_reasoned

    is_public = file == _PUBLIC_SET
    examples = three_q_dialogues(method, "train") if is_public else read_reasoned(Path(file), *columns)
    if dev:
        return hold_out_dev(examples, seed, read_reasoned(dev, *columns))
    return (examples, three_q_dialogues(method, "dev")) if is_public else hold_out_dev(examples, seed)


def _sample(examples: list["ReasonedExample"], limit: int) -> list["ReasonedExample"]:
    from threeq.benchmarks import choose_rows

    return [examples[number - 1] for number in choose_rows(examples, limit=limit)]
