"""The folder that keeps a run: every prediction, what produced them, and the scores."""

import json
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from threeq.core import InputError

from ..quads.saving import described, save_scores
from .predictions import Prediction
from .scores import Scores
from .tables import polarity_tables

_RUN, _PREDICTIONS = "run.json", "predictions.jsonl"
_FORMAT_VERSION = 1


@dataclass(frozen=True)
class PolarityRun:
    title: str
    command: str
    settings: Mapping[str, Any]
    predictions: Sequence[Prediction]

    @classmethod
    def read(cls, folder: Path) -> Self | None:
        """None if no run has finished in the folder."""
        if not (folder / _RUN).exists():
            return None
        try:
            run = json.loads((folder / _RUN).read_bytes())
            if run["format"] > _FORMAT_VERSION:
                raise InputError(f"{folder} has format {run['format']}; upgrade threeq to read it.")
            with (folder / _PREDICTIONS).open("rb") as lines:
                predictions = [Prediction.model_validate_json(line) for line in lines]
            if len(predictions) != run["predictions"]:
                raise ValueError("some predictions are missing")
            return cls(run["set"], run["command"], run["settings"], predictions)
        except (OSError, ValueError, KeyError, TypeError) as error:
            cause = str(error).partition("\n")[0]
            raise InputError(f"{folder} is damaged ({cause}). Run its command again with --force.") from None

    def save(self, folder: Path) -> None:
        lines = "".join(prediction.model_dump_json() + "\n" for prediction in self.predictions)
        run = {"set": self.title, "command": self.command, "commit": _commit(), "settings": self.settings}
        about = described(run | {"predictions": len(self.predictions)})
        for name, content in ((_PREDICTIONS, lines), (_RUN, about)):
            partial = folder / f"{name}.partial"
            partial.write_text(content, "utf-8")
            partial.replace(folder / name)

    def save_scores(self, folder: Path, scores: Sequence[Scores]) -> None:
        from .plot import plot_scores  # matplotlib is slow to import

        save_scores(folder, self.command, scores, polarity_tables(scores) + "\n\n![F1](scores.svg)")
        plot_scores(scores, folder / "scores.svg")


def _commit() -> str | None:
    """Of threeq itself, if it runs from a checkout."""
    root = Path(__file__).parents[2]
    if (root / ".git").exists():
        with suppress(OSError, subprocess.CalledProcessError):
            command = ["git", "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
            return subprocess.run(
                command, cwd=root, capture_output=True, text=True, check=True
            ).stdout.strip()
    return None
