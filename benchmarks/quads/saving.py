"""Keeping a measurement: every prediction beside its gold quads, the scores, and what produced them."""

import json
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

from .evaluation import QuadEvaluation

_FORMAT_VERSION = 1


def described(record: Mapping[str, Any]) -> str:
    """The record as JSON, with its format and the versions of the packages that it depends on."""
    versions = {package: version(package) for package in ("threeq", "torch", "transformers")}
    return json.dumps({"format": _FORMAT_VERSION, "versions": versions, **record}, indent=1, default=str)


def save_scores(folder: Path, command: str, rows: Sequence[Mapping[str, Any]], markdown: str) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "scores.json").write_text(described({"command": command, "rows": rows}), "utf-8")
    (folder / "scores.md").write_text(f"{markdown}\n\n```sh\n{command}\n```\n", "utf-8")


def save_predictions(folder: Path, evaluations: Sequence[QuadEvaluation]) -> None:
    rows = (
        {
            "set": evaluation.name,
            "text": example.text,
            "field": example.field,
            "gold": [quad.model_dump() for quad in example.quads],
            "predicted": extraction.quads and [quad.model_dump() for quad in extraction.quads],
            "error": extraction.error,
        }
        for evaluation in evaluations
        for example, extraction in zip(evaluation.examples, evaluation.extractions, strict=True)
    )
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "predictions.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows), "utf-8")
