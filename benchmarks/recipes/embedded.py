"""Builds the shipped encoder: polarity alone first, then polarity and quads together."""

import math
import random
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

import torch
import typer
from torch.nn.functional import cross_entropy

from threeq import asqp_model, chains
from threeq.core import (
    CHECKPOINT,
    POLARITIES,
    Batch,
    EncoderNetwork,
    EncoderRecipe,
    PolarityExample,
    Provenance,
    Schedule,
    fit,
    width,
    write_model_card,
)

from ..datasets.quad_sets import quad_split
from .embedded_data import held_out_texts, model_made_polarity, public_polarity, sources_for_card
from .embedded_quads import STYLES, lessons, quad_sources
from .general_categories import GENERAL_CATEGORIES

_COMMAND = "python -m threeq.benchmarks.recipes.embedded runs/embedded"
_POLARITY_PASSES = {
    "3q": 3,
    "ecisa": 2,
    "ewect": 2,
    "dynasent": 2,
    "semeval14": 1,
    "ecisa, more": 3,
    "written": 4,
}
_KNOWN_FIELDS = ("restaurants", "laptops", "hotels", "courses", "clothing", "化妆品", "笔记本电脑")
_LATE = 2400
# Reviews are mostly praise; these keep that from tilting the polarity head.
_REVIEW_WEIGHTS = {"negative": 0.3, "neutral": 0.1, "positive": 0.12}


@dataclass(frozen=True)
class ReviewBatch:
    """Quads, and at no further cost each text's polarity: the mix of its quads' polarities."""

    quads: asqp_model.QuadBatch

    def loss(self, network: EncoderNetwork) -> torch.Tensor:
        encoded = network.encode([example.text for example in self.quads.examples])
        logits = chains.polarity_logits(encoded.means(), dict(network.heads)).float()
        found = [[quad.polarity for quad in example.quads] or ["neutral"] for example in self.quads.examples]
        shares = logits.new_tensor(
            [[each.count(polarity) / len(each) for polarity in POLARITIES] for each in found]
        )
        weights: torch.Tensor = shares @ logits.new_tensor(
            [_REVIEW_WEIGHTS[polarity] for polarity in POLARITIES]
        )
        losses = cross_entropy(logits, shares, reduction="none", label_smoothing=0.05)
        return self.quads.loss_on(encoded, network) + (weights * losses).mean()


def build(folder: Path) -> None:
    """Train in FOLDER, going on from where a killed run stopped. The model ends up in FOLDER/joint."""
    held_out = held_out_texts()
    public, dev = public_polarity(held_out)
    if not (folder / "polarity" / "threeq.json").exists():
        rows = [row for rows in public.values() for row in rows]
        first = EncoderRecipe(epochs=2, learning_rate=6e-4)
        chains.train_reader(rows, dev, folder / "polarity", first, Provenance(_COMMAND, []))

    recipe, rng = EncoderRecipe(start=folder / "polarity", learning_rate=7e-4), random.Random(0)
    network = recipe.network(lambda size: chains.polarity_head(size) | asqp_model.quad_heads(size))
    polarity, sources = public | model_made_polarity(held_out, dev), list(quad_sources(held_out))
    facts = [row.text for name in ("3q", "ecisa", "dynasent") for row in public[name] if _is_plain_fact(row)]
    batches: list[Batch] = []
    for epoch in range(math.ceil(max(source.passes for source in sources))):
        reviews = [lesson for source in sources for lesson in lessons(source, epoch, facts, rng)]
        asqp_model.standardise_new_heads(network, reviews)
        batches += map(ReviewBatch, asqp_model.quad_batches(network, reviews, STYLES, 28, rng))
        rows = [row for name, passes in _POLARITY_PASSES.items() if epoch < passes for row in polarity[name]]
        batches += chains.polarity_batches(network, rows, 32, rng)
    rng.shuffle(batches)
    # Once the quad heads have found their feet, polarity gets a larger share of the steps.
    batches[_LATE:] = [b for b in batches[_LATE:] if not isinstance(b, ReviewBatch) or rng.random() < 0.55]

    categories = asqp_model.category_sets(example for source in sources for example in source.examples)
    quad_dev = [quad_split(name, "dev")[:350] for name in ("acos-rest", "acos-laptop", "zhijiang-makeup")]

    def dev_score() -> float:
        quads = [asqp_model.dev_quad_f1(network, split, categories, STYLES) for split in quad_dev]
        polarities = [chains.polarity_f1(network, split) for split in (dev[:500], dev[500:])]
        print(
            "dev F1, polarity then quads:", *(f"{score:.1f}" for score in (*polarities, *quads)), flush=True
        )
        return fmean(polarities) + fmean(quads) / 2

    fit(
        network,
        batches,
        dev_score,
        Schedule(recipe.learning_rate, warmup=0.02, evaluations=6),
        folder / "joint",
    )
    # Joint training costs some polarity. On dev, this wins two points back for a point or two of quads.
    network.move_towards(folder / "polarity", 0.25)
    chains.calibrate(network, dev)

    network.save(folder / "joint")
    scores = "## Scores\n\nThe scores and their commands are in `docs/benchmarks.md` of threeq's repository."
    provenance = Provenance(_COMMAND, sources_for_card(polarity, sources))
    write_model_card(
        folder / "joint", "The embedded model: polarity and quads", network.base, provenance, scores
    )
    quads = {
        "categories": {field: categories[field] for field in _KNOWN_FIELDS},
        "general_categories": list(GENERAL_CATEGORIES),
        "styles": {field: style for field, style in STYLES.items() if field in _KNOWN_FIELDS},
    }
    texts = [row.text for rows in polarity.values() for row in rows]
    texts += [example.text for source in sources for example in source.examples]
    recipe.write_manifest(folder / "joint", network, {"polarity": {}, "quads": quads}, texts)
    (folder / "joint" / CHECKPOINT).unlink()


def _is_plain_fact(row: PolarityExample) -> bool:
    return row.polarity == "neutral" and width(row.text) < 130


if __name__ == "__main__":
    typer.run(build)
