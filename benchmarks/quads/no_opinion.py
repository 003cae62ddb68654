"""How often an extractor answers `[]` to OATS's test sentences that have no quad.

In those splits "no quad" often means "not labelled". So a seeded sample of them was read, before any
extractor's answers were seen, and `oats_labels.tsv` says which hold an opinion. The labels are
model-labelled, and keyed by hashes so that no text of OATS is copied. Nothing may be tuned on them.

An opinion is praise, blame, a recommendation, a wish for a change, or a fact that is plainly good or
bad. Background, advice on use, thanks alone and every doubtful sentence count as none.
"""

import csv
import random
from pathlib import Path
from statistics import fmean
from typing import Any

from threeq.core import QuadExample, text_hash

from ..datasets.quad_sets import quad_split
from .evaluation import QuadEvaluation

_SETS = ("oats-food", "oats-courses", "oats-hotels")
_SAMPLE_SIZE = 100


def unlabelled_samples() -> dict[str, list[QuadExample]]:
    return {name: _sample(name) for name in _SETS}


def _sample(name: str) -> list[QuadExample]:
    distinct = {text_hash(example.text): example for example in quad_split(name, "test") if not example.quads}
    return random.Random(0).sample(list(distinct.values()), _SAMPLE_SIZE)


def opinion_labels(name: str) -> dict[str, str]:
    """The hash of each text of the set's sample -> "opinion" or "none"."""
    with Path(__file__).with_name("oats_labels.tsv").open(encoding="utf-8", newline="") as file:
        return {
            row["hash"]: row["label"] for row in csv.DictReader(file, delimiter="\t") if row["set"] == name
        }


def left_empty(evaluation: QuadEvaluation) -> list[dict[str, Any]]:
    """The share of `[]` in a sample. The last row exposes an extractor that answers it to everything."""
    labels = opinion_labels(evaluation.name)
    answers = [
        (labels[text_hash(example.text)], extraction.quads == [])
        for example, extraction in zip(evaluation.examples, evaluation.extractions, strict=True)
    ]
    groups = {
        "all without a quad": [empty for _, empty in answers],
        "no opinion (model-labelled)": [empty for label, empty in answers if label == "none"],
        "an opinion (model-labelled)": [empty for label, empty in answers if label == "opinion"],
    }
    return [
        {"set": evaluation.name, "sentences": group, "texts": len(empty), "left_empty": 100 * fmean(empty)}
        for group, empty in groups.items()
    ]
