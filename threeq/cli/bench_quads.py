"""`threeq bench quads`: score an extractor, or run the quad paper's experiments."""

import json
import shlex
import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from threeq.core import InputError

from ..settings import Settings
from .options import with_settings
from .train_quads import Switches

if TYPE_CHECKING:
    from threeq.core import QuadExample, QuadExtractor

    from .quad_runs import Sets

_NOT_FOR_EXTRACTORS = ("memory", "quads", "method", "escalate")
Rows = list[dict[str, Any]]


@with_settings(without=_NOT_FOR_EXTRACTORS)
def bench_quads(
    settings: Settings,
    sets: Annotated[
        list[str] | None,
        typer.Argument(
            help="Public sets or labelled files; by default acos-laptop, acos-rest, rest15, rest16."
        ),
    ] = None,
    split: Annotated[Literal["dev", "test"], typer.Option(help="Of a public set. Tune on dev.")] = "test",
    limit: Annotated[
        int | None, typer.Option(min=1, help="Score a seeded sample of this many texts a set.")
    ] = None,
    typed: Annotated[
        bool, typer.Option("--as-typed", help="Undo the sets' tokenising and lower case.")
    ] = False,
    diagnose: Annotated[
        Literal["hints", "votes", "no-opinion"] | None,
        typer.Option(
            help="hints (T5): text alone against gold pseudo-tokens. votes (T5): F1 over m and k. "
            "no-opinion: how many sentences without an opinion get no quad."
        ),
    ] = None,
    grid: Annotated[
        str | None,
        typer.Option(
            help="Train and score table1, table2, table3, table5, table9, orders or threshold into -o."
        ),
    ] = None,
    seeds: Annotated[int | None, typer.Option(min=1, help="Runs for each cell of the grid.")] = None,
    switches: Switches = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Folder that keeps the results.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Write over the results in that folder.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="One JSON line for each row of scores.")] = False,
) -> None:
    """Score quads by exact match, from text alone."""
    from threeq.asqp_model import parse_switches
    from threeq.benchmarks import (
        PAPER_SETS,
        Grid,
        markdown_table,
        quad_tables,
        save_scores,
        unlabelled_samples,
    )

    from .quad_runs import as_asked, read_sets

    if output and output.is_file():
        raise InputError(f"{output} is a file; name a folder for the results.")
    if grid:
        if output is None or diagnose or typed or settings != Settings():
            raise InputError("--grid trains its own models: it needs -o, and takes its settings from --set.")
        rows = list(Grid(output, parse_switches(switches or []), split, limit).run(grid, sets or (), seeds))
        output /= grid
    elif seeds or switches:
        raise InputError("--seeds and --set are options of --grid.")
    elif output and not force and any(output.glob("*")):
        raise InputError(f"{output} is not empty. Name another folder, or add --force to write over it.")
    elif diagnose == "no-opinion" and (sets or limit or split != "test"):
        raise InputError("--diagnose no-opinion has its own texts. Leave out sets, --limit and --split.")
    else:
        whole = unlabelled_samples() if diagnose == "no-opinion" else read_sets(sets or PAPER_SETS, split)
        rows = _measure(settings, as_asked(whole, limit, typed, settings.field), bool(sets), diagnose, output)
    markdown = markdown_table(rows) if grid or diagnose else quad_tables(rows)
    if output:
        save_scores(output, shlex.join(["threeq", *sys.argv[1:]]), rows, markdown)
    print("\n".join(map(json.dumps, rows)) if as_json else markdown)


def _measure(
    settings: Settings, sets: "Sets", named: bool, diagnose: str | None, output: Path | None
) -> Rows:
    from threeq.benchmarks import evaluate_quads, left_empty, save_predictions

    from .quad_runs import llm_extractors, local_extractors

    of_t5 = diagnose in ("hints", "votes")
    if of_t5:
        settings = replace(settings, extractor=settings.extractor or "t5")
    is_llm = settings.model != "embedded" or settings.base_url
    extractors = llm_extractors(settings, sets) if is_llm else local_extractors(settings, sets, named)
    rows, evaluations = [], []
    for name, extractor in extractors.items():
        print(f"scoring {len(sets[name]):,} texts of {name}", file=sys.stderr)
        if of_t5:
            rows += [{"set": name, **row} for row in _look_into_t5(extractor, sets[name], diagnose)]
        else:
            evaluations.append(evaluation := evaluate_quads(extractor, name, sets[name]))
            rows += left_empty(evaluation) if diagnose else [evaluation.summary()]
    if output and evaluations:
        save_predictions(output, evaluations)
    return rows


def _look_into_t5(extractor: "QuadExtractor", examples: list["QuadExample"], kind: str | None) -> Rows:
    from threeq.asqp_model import T5Extractor
    from threeq.benchmarks import as_known_to, compare_hints, vote_curve

    if not isinstance(extractor, T5Extractor):
        raise InputError(f"--diagnose {kind} looks into the T5 method. Use --extractor t5 or a T5's folder.")
    measure = compare_hints if kind == "hints" else vote_curve
    return list(measure(extractor.model, extractor.method, as_known_to(extractor, examples)))
