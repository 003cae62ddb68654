"""From predictions to one row of scores for each method and model."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from threeq.core import POLARITIES, Usage

from .metrics import calibration_error, compare, confusion, error_types, f1_interval, macro_f1, neutral_f1
from .predictions import Prediction
from .sampling import SLICES

Scores = dict[str, Any]


def polarity_scores(title: str, predictions: Iterable[Prediction]) -> list[Scores]:
    runs: defaultdict[tuple[str, str], list[Prediction]] = defaultdict(list)
    for prediction in predictions:
        runs[prediction.method, prediction.model].append(prediction)
    rows = []
    for (method, model), own in runs.items():
        pairs = [_paired(own, other) for other in runs.values() if other is not own]
        rows.append({"method": method, "model": model, "set": title, **_summary(own), "paired": pairs})
    return rows


def _summary(own: Sequence[Prediction]) -> Scores:
    counts = confusion([p.gold.polarity for p in own], [p.polarity for p in own])
    fields: defaultdict[str | None, list[Prediction]] = defaultdict(list)
    for prediction in own:
        fields[prediction.gold.field].append(prediction)
    unaided = [p.model_copy(update={"polarity": None}) if p.followed_up else p for p in own]
    return {
        **_f1(own),
        "f1_interval": f1_interval(counts),
        "accuracy": float(100 * counts.trace() / len(own)),
        "ece": _ece([p for p in own if p.polarity]),
        **_by_slice(own),
        "by_field": {field: _f1(fields[field]) for field in sorted(filter(None, fields))},
        "without_follow_up": _f1(unaided) | _by_slice(unaided) if any(p.dialogue for p in own) else None,
        "confusion": {
            gold: dict(zip((*POLARITIES, "none"), row.tolist(), strict=True))
            for gold, row in zip(POLARITIES, counts, strict=True)
        },
        "error_types": error_types(counts),
        "followed_up": sum(p.followed_up for p in own),
        "unreadable": sum(p.unreadable for p in own),
        "failed": sum(p.failed for p in own),
        "seen_in_training": sum(p.seen_in_training for p in own),
        **sum((p.usage for p in own), Usage()).model_dump(),
        "seconds": sum(p.seconds for p in own),
    }


def _f1(some: Sequence[Prediction]) -> Scores:
    counts = confusion([p.gold.polarity for p in some], [p.polarity for p in some])
    return {"rows": len(some), "f1": macro_f1(counts), "f1_neutral": neutral_f1(counts)}


def _by_slice(own: Sequence[Prediction]) -> Scores:
    slices = {name: [p for p in own if holds(p.gold)] for name, holds in SLICES.items()}
    return {name: _f1(some) if some else None for name, some in slices.items()}


def _ece(answered: Sequence[Prediction]) -> float | None:
    confidences = [p.confidence for p in answered if p.confidence is not None]
    if not answered or len(confidences) < len(answered):
        return None
    return calibration_error(confidences, [p.polarity == p.gold.polarity for p in answered])


def _paired(own: Sequence[Prediction], other: Sequence[Prediction]) -> Scores:
    """On the rows that both were given."""
    theirs = {p.row: p.polarity for p in other}
    shared = [p for p in own if p.row in theirs]
    gold, answers = [p.gold.polarity for p in shared], [p.polarity for p in shared]
    comparison = compare(gold, answers, [theirs[p.row] for p in shared])
    return {"method": other[0].method, "model": other[0].model, "rows": len(shared), **comparison._asdict()}
