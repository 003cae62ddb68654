"""Polarity scores as Markdown."""

from collections.abc import Iterator, Sequence

from threeq.core import POLARITIES

from ..quads.tables import markdown_table
from .paper import quoted_figures
from .sampling import SLICES
from .scores import Scores

_MOST_FIELDS = 30


def polarity_tables(runs: Sequence[Scores]) -> str:
    title = runs[0]["set"]
    sections = {
        f"Macro-F1 on {title}. An unreadable or missing answer counts as wrong.": list(map(_overall, runs)),
        "Without the follow-up question, F1 / neutral F1:": [
            {"method": run_name(run), "rows followed up": run["followed_up"], "all": _pair(unaided)}
            | {name: _pair(unaided[name]) for name in SLICES}
            for run in runs
            if (unaided := run["without_follow_up"])
        ],
        "Paired differences in F1, with a permutation test:": list(_differences(runs)),
        "By field, F1 / neutral F1:": _by_field(runs),
        "Answers for each gold polarity, as negative / neutral / positive / none. Errors in percent of rows: "
        "A reads feeling into a neutral text, B misses a feeling, C reverses it.": list(map(_errors, runs)),
        "Cost:": list(map(_cost, runs)),
    }
    parts = [f"{caption}\n\n{markdown_table(_filled(rows))}" for caption, rows in sections.items() if rows]
    parts[1:1] = [f"**{note}**" for note in seen_notes(runs)]
    if title == "3q test":
        parts.append(quoted_figures({run["method"] for run in runs}))
    return "\n\n".join(parts)


def run_name(run: Scores) -> str:
    return ", ".join(dict.fromkeys((run["method"], run["model"])))


def seen_notes(runs: Sequence[Scores]) -> list[str]:
    return [
        f"{run_name(run)} was trained on {run['seen_in_training']:,} of its {run['rows']:,} texts, "
        "so its score may be too high."
        for run in runs
        if run["seen_in_training"]
    ]


def _overall(run: Scores) -> Scores:
    return {
        "method": run_name(run),
        "rows": run["rows"],
        "F1": run["f1"],
        "95% interval": _interval(run["f1_interval"]),
        "neutral F1": run["f1_neutral"],
        **{f"{name} F1 / neutral": _pair(run[name]) for name in SLICES},
        "ECE": run["ece"],
        "unreadable": run["unreadable"],
        "failed": run["failed"],
    }


def _differences(runs: Sequence[Scores]) -> Iterator[Scores]:
    for place, run in enumerate(runs):
        for pair in run["paired"][:place]:  # each pair once: against the runs before it
            yield {
                "method": run_name(run),
                "minus": run_name(pair),
                "rows": pair["rows"],
                "difference": f"{pair['difference']:+.1f}",
                "95% interval": _interval(pair["interval"]),
                "p": f"{pair['p']:.4f}",
            }


def _by_field(runs: Sequence[Scores]) -> list[Scores]:
    """The largest fields; the JSON has them all."""
    sizes = {field: own["rows"] for field, own in max(runs, key=lambda run: run["rows"])["by_field"].items()}
    return [
        {"field": " ".join(field.split()), "rows": sizes[field]}
        | {run_name(run): _pair(run["by_field"].get(field)) for run in runs}
        for field in sorted(sizes, key=sizes.__getitem__, reverse=True)[:_MOST_FIELDS]
        if len(sizes) > 1
    ]


def _errors(run: Scores) -> Scores:
    answers = {gold: " / ".join(map(str, run["confusion"][gold].values())) for gold in POLARITIES}
    return {"method": run_name(run), **answers, **run["error_types"]}


def _cost(run: Scores) -> Scores:
    kinds = ("calls", "input_tokens", "output_tokens", "seconds")
    return {"method": run_name(run)} | {kind.replace("_", " "): run[kind] for kind in kinds}


def _pair(scores: Scores | None) -> str | None:
    if scores is None:
        return None
    return f"{scores['f1']:.1f} / " + ("-" if scores["f1_neutral"] is None else f"{scores['f1_neutral']:.1f}")


def _interval(ends: Sequence[float]) -> str:
    return "{:.1f} to {:.1f}".format(*ends)


def _filled(rows: Sequence[Scores]) -> list[Scores]:
    """Without the columns that are empty in every row."""
    used = [column for column in rows[0] if any(row[column] is not None for row in rows)]
    return [{column: row[column] for column in used} for row in rows]
