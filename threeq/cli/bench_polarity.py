"""`threeq bench polarity`: the 3Q paper's table, with error bars, for any model and any labelled texts."""

from collections.abc import Sequence
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from threeq.core import InputError

from ..settings import Settings
from .options import with_settings

if TYPE_CHECKING:
    from threeq.core import PolarityExample

Slice = StrEnum("Slice", "implicit english chinese")


@with_settings(without=("model", "method", "quads", "categories"))
def bench_polarity(
    settings: Settings,
    data: Annotated[
        str | None, typer.Argument(help="3q (the default), semeval14, sst, or a file of texts and labels.")
    ] = None,
    methods: Annotated[
        str | None,
        typer.Option(
            "--methods",
            "--method",
            help="Separated by commas: direct, zerocot, thor, 3q (the default with an LLM), 3q-no-field, "
            "3q-no-memory, 3q-cases, embedded (the default without one), t5.",
        ),
    ] = None,
    model: Annotated[
        list[str] | None, typer.Option(help="As in analyze. Repeatable.", rich_help_panel="Model")
    ] = None,
    split: Annotated[Literal["dev", "test"] | None, typer.Option(help="Of 3q. Tune on dev.")] = None,
    only: Annotated[list[Slice] | None, typer.Option(help="Score just these rows. Repeatable.")] = None,
    limit: Annotated[int | None, typer.Option(min=1, help="Score a seeded, stratified sample.")] = None,
    preset: Annotated[
        Literal["paper"] | None, typer.Option(help="Temperature 1, top-p 1 and no recalled cases.")
    ] = None,
    text_column: Annotated[str | None, typer.Option(help="Its name, or its number from 1.")] = None,
    label_column: Annotated[str | None, typer.Option(help="Its name, or its number from 1.")] = None,
    encoding: Annotated[str | None, typer.Option(help="Such as gb18030; found out if not given.")] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Folder that keeps the run, and resumes it.")
    ] = None,
    rescore: Annotated[
        bool, typer.Option("--rescore", help="Score the predictions in -o again, without a model.")
    ] = False,
    force: Annotated[bool, typer.Option("--force", help="Write over the results in that folder.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="One JSON line for each method.")] = False,
) -> None:
    """Score polarity methods on the same labelled texts."""
    from threeq.benchmarks import POLARITY_SETS, choose_rows

    from .contenders import Contenders
    from .polarity_runs import finished_run, report_scores, run_all

    columns = (text_column, label_column, encoding)
    if rescore:
        has_options = settings != Settings() or any(
            (data, methods, model, split, only, limit, preset, *columns)
        )
        if output is None or has_options:
            raise InputError("--rescore needs -o, and takes everything else from that folder.")
        report_scores(finished_run(output), output, as_json)
        return
    data, models = data or "3q", list(dict.fromkeys(model or ()))
    wanted = list(dict.fromkeys(name.strip().lower() for name in methods.split(","))) if methods else []
    if preset:
        settings = _as_in_the_paper(settings, wanted, models)
    title, examples = _read_set(data, split, columns)
    rows = choose_rows([replace(e, field=settings.field or e.field) for e in examples], only or (), limit)
    public_set, texts = data if data in POLARITY_SETS else None, [example.text for example in examples]
    recorded = vars(settings) | {"model": models, "method": wanted, "only": only, "limit": limit}
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        contenders = Contenders(settings, public_set, texts, Path(scratch)).named(wanted, models)
        run = run_all(contenders, title, rows, recorded, output, force)
    report_scores(run, output, as_json)


def _as_in_the_paper(settings: Settings, methods: Sequence[str], models: Sequence[str]) -> Settings:
    from ..analyzing.checks import names_llm

    if not any(names_llm(replace(settings, model=model)) for model in models):
        raise InputError("--preset paper sets how an LLM is asked. Name one with --model.")
    if settings.temperature not in (None, 1) or settings.memory or settings.escalate or "3q-cases" in methods:
        raise InputError("--preset paper goes with no other --temperature, --memory, --escalate or 3q-cases.")
    return replace(settings, temperature=1.0)


def _read_set(
    data: str, split: str | None, columns: tuple[str | None, str | None, str | None]
) -> tuple[str, list["PolarityExample"]]:
    from threeq.benchmarks import POLARITY_SETS, scored_split
    from threeq.core import MAX_TEXT_CHARS

    from ..files import read_labelled

    if data in POLARITY_SETS:
        if any(columns):
            raise InputError("--text-column, --label-column and --encoding are for a file of your own.")
        return scored_split(data, split)
    if data != "-" and not Path(data).exists():
        raise InputError(f"{data} is neither a file nor one of the sets {', '.join(POLARITY_SETS)}.")
    if split:
        raise InputError("--split is for a public set; a file is scored whole.")
    examples = read_labelled(data, *columns)
    if any(len(example.text) > MAX_TEXT_CHARS for example in examples):
        raise InputError(f"{data} has a text of more than {MAX_TEXT_CHARS:,} characters, which is the limit.")
    return Path(data).name, examples
