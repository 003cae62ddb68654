"""The card that training writes into a model's folder."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class DataSource:
    name: str
    rows: int
    credit: str = "the user's own labels"
    terms: str = "the user's own"


@dataclass(frozen=True)
class Provenance:
    """What the trainer cannot know: where its examples came from, and the command that ran it."""

    command: str
    sources: Sequence[DataSource]


def write_model_card(folder: Path, title: str, base: str, provenance: Provenance, results: str) -> None:
    """Write `README.md`. `results` is Markdown: the settings and the scores."""
    rows = "\n".join(f"| {s.name} | {s.rows:,} | {s.credit} | {s.terms} |" for s in provenance.sources)
    card = (
        f"# {title}\n\nTrained on top of `{base}`. To build it again:\n\n```sh\n{provenance.command}\n```\n\n"
        "## Training data\n\nThe weights inherit the terms of this data.\n\n"
        f"| data | texts | labelled by | terms |\n|---|---|---|---|\n{rows}\n\n{results.strip()}\n"
    )
    (folder / "README.md").write_text(card, "utf-8")
