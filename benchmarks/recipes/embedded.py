"""Builds the shipped encoder: polarity alone, then two rounds of polarity and quads together."""

import random
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

import typer

from threeq import asqp_model, chains
from threeq.core import (
    CHECKPOINT,
    EncoderNetwork,
    EncoderRecipe,
    Provenance,
    Schedule,
    fit,
    is_trained_model,
    write_model_card,
)

from ..datasets.quad_sets import quad_split
from .embedded_batches import belief_in, polarity_steps, quad_steps
from .embedded_data import (
    held_out_texts,
    model_made_polarity,
    passes_over,
    public_polarity,
    sources_for_card,
)
from .embedded_quads import STYLES, quad_sources
from .general_categories import GENERAL_CATEGORIES

_COMMAND = "python -m threeq.benchmarks.recipes.embedded runs/embedded"
_KNOWN_FIELDS = ("restaurants", "laptops", "hotels", "courses", "clothing", "化妆品", "笔记本电脑")
_THREE_Q_DEV = 500


@dataclass(frozen=True)
class Round:
    """Passes over each polarity set, and the multiple of each quad set's own passes."""

    polarity: Mapping[str, float]
    quads: float
    learning_rate: float
    frozen_layers: int = 0
    evaluations: int = 3


FIRST = Round(
    {"3q": 3, "ecisa": 2, "ecisa, more": 3, "ewect": 2, "dynasent": 2, "semeval14": 1, "written": 2}, 2, 7e-4
)
SECOND = Round(
    {"3q": 1.5, "ecisa": 1, "ecisa, more": 1, "ewect": 1, "dynasent": 1, "semeval14": 0.5, "written": 2},
    quads=1.15,
    learning_rate=6e-4,
    frozen_layers=5,
    evaluations=2,
)


class Course:
    """The data of all rounds, read once."""

    def __init__(self) -> None:
        public, self.dev = public_polarity(held_out_texts())
        held_out = held_out_texts(self.dev)
        self.public_rows = [row for rows in public.values() for row in rows]
        labelled = public | model_made_polarity(held_out)
        self.beliefs = {row.text: belief_in([row.polarity]) for rows in labelled.values() for row in rows}
        self.texts = {name: [row.text for row in rows] for name, rows in labelled.items()}
        self.sources = list(quad_sources(held_out))
        self.categories = asqp_model.category_sets(e for source in self.sources for e in source.examples)
        self._quad_dev = [
            quad_split(name, "dev")[:350] for name in ("acos-rest", "acos-laptop", "zhijiang-makeup")
        ]

    def train(self, plan: Round, start: Path, folder: Path) -> None:
        if not is_trained_model(folder):
            network = _network(start)
            self._fit(network, plan, folder)
            self._save(network, start, folder)

    def average(self, late: Path, early: Path, share_of_early: float, folder: Path) -> None:
        """A joint round costs polarity. On dev rows, mixing in its starting weights wins most of it back."""
        network = _network(late)
        network.move_towards(early, share_of_early)
        self._save(network, late, folder)

    def _fit(self, network: EncoderNetwork, plan: Round, folder: Path) -> None:
        rng = random.Random(folder.name)
        texts = [
            text
            for name, passes in plan.polarity.items()
            for text in passes_over(self.texts[name], passes, rng)
        ]
        batches = polarity_steps(network, texts, self.beliefs, rng)
        batches += quad_steps(network, self.sources, plan.quads, self.beliefs, rng)
        rng.shuffle(batches)
        schedule = Schedule(plan.learning_rate, warmup=0.03, evaluations=plan.evaluations)
        with network.frozen_layers(plan.frozen_layers):
            fit(network, batches, lambda: self._dev_score(network), schedule, folder)

    def _dev_score(self, network: EncoderNetwork) -> float:
        polarities = [
            chains.polarity_f1(network, split) for split in (self.dev[:_THREE_Q_DEV], self.dev[_THREE_Q_DEV:])
        ]
        quads = [asqp_model.dev_quad_f1(network, split, self.categories, STYLES) for split in self._quad_dev]
        print("dev F1, polarity then quads:", *(f"{score:.1f}" for score in polarities + quads), flush=True)
        return fmean(polarities) + fmean(quads) / 2

    def _save(self, network: EncoderNetwork, start: Path, folder: Path) -> None:
        chains.calibrate(network, self.dev)
        network.save(folder)
        scores = (
            "## Scores\n\nThe scores and their commands are in `docs/benchmarks.md` of threeq's repository."
        )
        provenance = Provenance(_COMMAND, sources_for_card(self.texts, self.sources))
        write_model_card(folder, "The embedded model: polarity and quads", network.base, provenance, scores)
        quads = {
            "categories": {field: self.categories[field] for field in _KNOWN_FIELDS},
            "general_categories": list(GENERAL_CATEGORIES),
            "styles": STYLES,
        }
        texts = [text for texts in self.texts.values() for text in texts]
        texts += [example.text for source in self.sources for example in source.examples]
        EncoderRecipe(start=start).write_manifest(folder, network, {"polarity": {}, "quads": quads}, texts)
        (folder / CHECKPOINT).unlink(missing_ok=True)


def _network(start: Path) -> EncoderNetwork:
    return EncoderRecipe(start=start).network(
        lambda size: chains.polarity_head(size) | asqp_model.quad_heads(size)
    )


def build(folder: Path) -> None:
    """Train in FOLDER, going on from where a killed run stopped. The model ends up in FOLDER/model."""
    course = Course()
    polarity, joint, first, second = (folder / name for name in ("polarity", "joint", "first", "second"))
    if not is_trained_model(polarity):
        recipe = EncoderRecipe(epochs=2, learning_rate=6e-4)
        chains.train_reader(course.public_rows, course.dev, polarity, recipe, Provenance(_COMMAND, []))
    course.train(FIRST, polarity, joint)
    course.average(joint, polarity, 0.25, first)
    course.train(SECOND, first, second)
    course.average(second, first, 0.4, folder / "model")


if __name__ == "__main__":
    typer.run(build)
