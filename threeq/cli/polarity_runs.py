"""One run of `bench polarity`: its progress, the folder that resumes it, and its report."""

import json
import shlex
import sys
from collections.abc import Iterator, Mapping, Sequence, Set
from contextlib import closing, contextmanager, nullcontext
from pathlib import Path

import typer

from threeq.benchmarks import (
    Contender,
    PolarityRun,
    keep_prediction,
    polarity_scores,
    polarity_tables,
    seen_notes,
)
from threeq.core import InputError, PolarityExample

from ..files import locked
from ..run.journal import Journal
from ..run.messages import printable, progress, say

_WORK = ".unfinished"


def run_all(
    contenders: Sequence[Contender],
    title: str,
    rows: Mapping[int, PolarityExample],
    settings: Mapping[str, object],
    output: Path | None,
    force: bool,
) -> PolarityRun:
    keys = [contender.keys(rows) for contender in contenders]
    for contender, own in zip(contenders, keys, strict=True):
        if not own:
            raise InputError(f"{title} has no such rows for {contender.method} to be scored on.")
    all_keys, predictions = {key for own in keys for key in own.values()}, []
    with _journal(output, all_keys, force) if output else nullcontext(dict[str, str]()) as journal:
        for contender, own in zip(contenders, keys, strict=True):
            say(f"scoring {contender.method} ({contender.model}) on {len(own):,} rows of {title}")
            made = []
            with progress(len(own)) as show:
                for prediction in contender.predict(rows, journal):
                    made.append(prediction)
                    show(len(made))
            predictions += sorted(made, key=lambda prediction: prediction.row)
        run = PolarityRun(title, shlex.join(["threeq", *sys.argv[1:]]), settings, predictions)
        if output:
            run.save(output)
    return run


def finished_run(folder: Path) -> PolarityRun:
    if (run := PolarityRun.read(folder)) is None:
        raise InputError(f"{folder} holds no finished run of bench polarity.")
    return run


def report_scores(run: PolarityRun, output: Path | None, as_json: bool) -> None:
    scores = polarity_scores(run.title, run.predictions)
    lines = map(json.dumps, scores) if as_json else polarity_tables(scores).split("\n")
    print("\n".join(map(printable, lines)), flush=True)
    if as_json:
        say(*seen_notes(scores))  # the tables hold them already
    if output:
        run.save_scores(output, scores)
    if failed := [prediction for prediction in run.predictions if prediction.failed]:
        say(f"threeq: {len(failed):,} rows got no answer and count as wrong. The first: {failed[0].error}")
        raise typer.Exit(1)


@contextmanager
def _journal(folder: Path, keys: Set[str], force: bool) -> Iterator[Journal]:
    """What the folder already holds of the predictions with these keys. It is deleted if the run finishes."""
    if folder.is_file():
        raise InputError(f"{folder} is a file; name a folder for the results.")
    with locked(folder, folder / _WORK), closing(Journal(folder / _WORK / "journal")) as journal:
        if not force:
            _take_over(folder, keys, journal)
        yield journal
        journal.delete()


def _take_over(folder: Path, keys: Set[str], journal: Journal) -> None:
    """A finished run is extended by one that includes it. Anything else in the folder needs --force."""
    advice = "Name another folder, or add --force to write over it."
    if finished := PolarityRun.read(folder):
        if any(prediction.key not in keys for prediction in finished.predictions):
            raise InputError(f"{folder} holds results of other rows, methods, models or settings. {advice}")
        for prediction in finished.predictions:
            keep_prediction(prediction, journal)
    elif not journal.path.exists() and any(path.name != _WORK for path in folder.iterdir()):
        raise InputError(f"{folder} is not empty. {advice}")
