"""Builds the shipped encoder in two rounds: on the labels, then also on a larger model's probabilities."""

import random
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

import numpy as np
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
    unlabelled_texts,
)
from .embedded_quads import STYLES, quad_sources
from .embedded_teacher import teacher_beliefs, train_teacher
from .general_categories import GENERAL_CATEGORIES

_COMMAND = "python -m threeq.benchmarks.recipes.embedded runs/embedded"
_KNOWN_FIELDS = ("restaurants", "laptops", "hotels", "courses", "clothing", "化妆品", "笔记本电脑")
_THREE_Q_DEV = 500
_TAUGHT_SETS = ("3q", "ecisa", "ecisa, more", "unlabelled")


@dataclass(frozen=True)
class Round:
    """Passes over each polarity set, and the multiple of each quad set's own passes."""

    polarity: Mapping[str, float]
    quads: float
    learning_rate: float


FIRST = Round(
    {"3q": 5, "ecisa": 4, "ecisa, more": 3, "ewect": 4, "dynasent": 4, "semeval14": 3, "written": 4}, 4, 7e-4
)
SECOND = Round(
    {
        "3q": 3,
        "ecisa": 2,
        "ecisa, more": 1,
        "unlabelled": 2,
        "ewect": 1.5,
        "dynasent": 1.5,
        "semeval14": 0.5,
        "written": 2,
    },
    1.0,
    4e-4,
)


class Course:
    """The data of both rounds, read once."""

    def __init__(self) -> None:
        public, self.dev = public_polarity(held_out_texts())
        held_out = held_out_texts(self.dev)
        self.labelled = public | model_made_polarity(held_out)
        self.beliefs = {
            row.text: belief_in([row.polarity]) for rows in self.labelled.values() for row in rows
        }
        self.texts = {name: [row.text for row in rows] for name, rows in self.labelled.items()}
        self.texts["unlabelled"] = unlabelled_texts(held_out, self.beliefs)
        self.sources = list(quad_sources(held_out))
        self.categories = asqp_model.category_sets(e for source in self.sources for e in source.examples)
        self._quad_dev = [
            quad_split(name, "dev")[:350] for name in ("acos-rest", "acos-laptop", "zhijiang-makeup")
        ]

    def consult(self, teacher: Path) -> None:
        """Where a text has a label too, label and teacher count alike."""
        texts = [text for name in _TAUGHT_SETS for text in self.texts[name]]
        for text, taught in teacher_beliefs(teacher, texts).items():
            self.beliefs[text] = tuple(np.mean([taught, self.beliefs.get(text, taught)], axis=0).tolist())

    def train(self, plan: Round, start: Path | None, folder: Path) -> None:
        recipe, rng = EncoderRecipe(start=start), random.Random(folder.name)
        network = recipe.network(lambda size: chains.polarity_head(size) | asqp_model.quad_heads(size))
        texts = [
            text
            for name, passes in plan.polarity.items()
            for text in passes_over(self.texts[name], passes, rng)
        ]
        batches = polarity_steps(network, texts, self.beliefs, rng)
        batches += quad_steps(network, self.sources, plan.quads, self.beliefs, rng)
        rng.shuffle(batches)
        schedule = Schedule(plan.learning_rate, warmup=0.03, evaluations=3)
        fit(network, batches, lambda: self._dev_score(network), schedule, folder)
        chains.calibrate(network, self.dev)
        self._save(recipe, network, folder)

    def _dev_score(self, network: EncoderNetwork) -> float:
        polarities = [
            chains.polarity_f1(network, split) for split in (self.dev[:_THREE_Q_DEV], self.dev[_THREE_Q_DEV:])
        ]
        quads = [asqp_model.dev_quad_f1(network, split, self.categories, STYLES) for split in self._quad_dev]
        print("dev F1, polarity then quads:", *(f"{score:.1f}" for score in polarities + quads), flush=True)
        return fmean(polarities) + fmean(quads) / 2

    def _save(self, recipe: EncoderRecipe, network: EncoderNetwork, folder: Path) -> None:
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
        recipe.write_manifest(folder, network, {"polarity": {}, "quads": quads}, texts)
        (folder / CHECKPOINT).unlink()


def build(folder: Path) -> None:
    """Train in FOLDER, going on from where a killed run stopped. The model ends up in FOLDER/second."""
    course = Course()
    first, teacher, second = (folder / name for name in ("first", "teacher", "second"))
    if not is_trained_model(first):
        course.train(FIRST, None, first)
    if not is_trained_model(teacher):
        train_teacher(course.labelled, course.dev[:_THREE_Q_DEV], teacher, Provenance(_COMMAND, []))
    course.consult(teacher)
    course.train(SECOND, first, second)


if __name__ == "__main__":
    typer.run(build)
