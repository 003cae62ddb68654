"""Macro-F1 with its interval, and neutral F1, for each method."""

from collections.abc import Sequence
from pathlib import Path

from matplotlib.figure import Figure

from .scores import Scores
from .tables import run_name


def plot_scores(runs: Sequence[Scores], path: Path) -> None:
    figure = Figure(figsize=(9, 1.6 + 0.4 * len(runs)), layout="constrained")
    axes = figure.subplots()
    places = range(len(runs))
    axes.hlines(places, *zip(*(run["f1_interval"] for run in runs), strict=True), color="C0")
    axes.plot([run["f1"] for run in runs], places, "oC0", clip_on=False, label="macro-F1, with 95% interval")
    axes.plot([run["f1_neutral"] for run in runs], places, "xC1", clip_on=False, label="neutral F1")
    axes.set_yticks(places, [f"{run_name(run)} (n={run['rows']:,})" for run in runs], parse_math=False)
    axes.set_title(runs[0]["set"], parse_math=False)
    axes.set(xlim=(0, 100), ylim=(len(runs) - 0.5, -0.5))
    axes.grid(axis="x", alpha=0.3)
    figure.legend(loc="outside lower center", ncols=2, frameon=False)
    figure.savefig(path)
