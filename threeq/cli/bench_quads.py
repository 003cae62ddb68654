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

_NOT_FOR_EXTRACTORS = ("memory", "quads", "method", "escalate")
_EXAMPLES_SHOWN = 10
Rows = list[dict[str, Any]]
Sets = dict[str, list["QuadExample"]]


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
        Literal["hints", "votes"] | None,
        typer.Option(help="T5 only. hints: text alone against gold pseudo-tokens. votes: F1 over m and k."),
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
    from threeq.benchmarks import Grid, markdown_table, quad_tables, save_scores

    if grid:
        if output is None or diagnose or typed or settings != Settings():
            raise InputError("--grid trains its own models: it needs -o, and takes its settings from --set.")
        rows = list(Grid(output, parse_switches(switches or []), split, limit).run(grid, sets or (), seeds))
        output /= grid
    elif seeds or switches:
        raise InputError("--seeds and --set are options of --grid.")
    elif output and not force and (output.is_file() or any(output.glob("*"))):
        raise InputError(f"{output} is not an empty folder. Name another, or add --force to write over it.")
    elif settings.model != "embedded" or settings.base_url:
        if diagnose or settings.extractor or settings.orders:
            raise InputError("--diagnose, --extractor and --orders are not for an LLM. Leave out --model.")
        chosen = _read_sets(sets, split, limit, typed, settings.field)
        rows = _score(_llm_extractors(settings, chosen), chosen, output)
    else:
        from ..analyzing.checks import check_settings
        from ..local_models import load_extractor

        name = settings.extractor or ("t5" if diagnose else None)
        check_settings(replace(settings, quads=True, extractor=name))
        extractor = load_extractor(name, settings.orders, settings.categories)
        chosen = _unseen(_read_sets(sets, split, limit, typed, settings.field), extractor, asked=bool(sets))
        for_each = dict.fromkeys(chosen, extractor)
        rows = _diagnose(extractor, chosen, diagnose) if diagnose else _score(for_each, chosen, output)
    markdown = markdown_table(rows) if grid or diagnose else quad_tables(rows)
    if output:
        save_scores(output, shlex.join(["threeq", *sys.argv[1:]]), rows, markdown)
    print("\n".join(map(json.dumps, rows)) if as_json else markdown)


def _read_sets(
    names: list[str] | None, split: str, limit: int | None, typed: bool, field: str | None
) -> Sets:
    from threeq.asqp_model import read_quad_file
    from threeq.benchmarks import PAPER_SETS, QUAD_SETS, as_typed, quad_split, sample_examples

    sets = {}
    for name in names or PAPER_SETS:
        is_file = name not in QUAD_SETS and bool(Path(name).suffix or Path(name).exists())
        examples = sample_examples(read_quad_file(Path(name)) if is_file else quad_split(name, split), limit)
        sets[name] = [replace(as_typed(e) if typed else e, field=field or e.field) for e in examples]
    return sets


def _unseen(sets: Sets, extractor: "QuadExtractor", asked: bool) -> Sets:
    """A set that the model was trained on stops the run if it was asked for, and else is left out."""
    from threeq.benchmarks import SeenInTrainingError, check_unseen
    from threeq.core import read_training_hashes

    folder = getattr(extractor, "folder", None)
    if folder is None:
        print("threeq: this extractor's training texts are unknown, and may hold these.", file=sys.stderr)
        return sets
    hashes, unseen = read_training_hashes(folder), {}
    for name, examples in sets.items():
        try:
            check_unseen(name, examples, hashes)
            unseen[name] = examples
        except SeenInTrainingError as error:
            if asked:
                raise
            print(f"threeq: {error}", file=sys.stderr)
    if not unseen:
        raise InputError("no set is left to score. Name a file of texts that the model has not seen.")
    return unseen


def _llm_extractors(settings: Settings, sets: Sets) -> dict[str, "QuadExtractor"]:
    """The LLM is told each set's categories, and shown some of a public set's train split."""
    from threeq.asqp_model import category_sets
    from threeq.benchmarks import QUAD_SETS, quad_split, sample_examples, without_texts
    from threeq.chains import LLMExtractor

    from ..analyzing.checks import check_settings, names_llm
    from ..analyzing.models import Models

    check_settings(replace(settings, quads=True))
    if not names_llm(settings):
        raise InputError("here --model names an LLM. Give a trained folder as --extractor.")
    llm = Models(settings).llm().llm
    extractors: dict[str, QuadExtractor] = {}
    for name, examples in sets.items():
        train = quad_split(name, "train") if name in QUAD_SETS else []
        known = sorted(
            {category for names in category_sets(train or examples).values() for category in names}
        )
        shown = sample_examples(without_texts(train, [example.text for example in examples]), _EXAMPLES_SHOWN)
        extractors[name] = LLMExtractor(llm, settings.categories or known, shown)
    return extractors


def _score(extractors: dict[str, "QuadExtractor"], sets: Sets, output: Path | None) -> Rows:
    from threeq.benchmarks import evaluate_quads, save_predictions

    evaluations = []
    for name, examples in sets.items():
        print(f"scoring {len(examples):,} texts of {name}", file=sys.stderr)
        evaluations.append(evaluate_quads(extractors[name], name, examples))
    if output:
        save_predictions(output, evaluations)
    return [evaluation.summary() for evaluation in evaluations]


def _diagnose(extractor: "QuadExtractor", sets: Sets, kind: str) -> Rows:
    from threeq.asqp_model import T5Extractor
    from threeq.benchmarks import as_known_to, compare_hints, vote_curve

    if not isinstance(extractor, T5Extractor):
        raise InputError("--diagnose looks into the T5 method. Use --extractor t5 or a T5 model's folder.")
    measure = compare_hints if kind == "hints" else vote_curve
    return [
        {"set": name, **row}
        for name, examples in sets.items()
        for row in measure(extractor.model, extractor.method, as_known_to(extractor, examples))
    ]
