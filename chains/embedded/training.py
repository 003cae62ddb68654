"""Training the embedded reader on labelled texts."""

import random
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from threeq.core import (
    CHECKPOINT,
    EncoderRecipe,
    PolarityExample,
    Provenance,
    Schedule,
    fit,
    split_passages,
    write_model_card,
)

from .head import PASSAGE_WIDTH, polarity_head
from .objective import calibrate, polarity_batches, polarity_f1


def train_reader(
    train: Sequence[PolarityExample],
    dev: Sequence[PolarityExample],
    folder: Path,
    recipe: EncoderRecipe,
    provenance: Provenance,
) -> None:
    """Write a model to `folder` and report its macro-F1 on `dev`, which also calibrates it."""
    network = recipe.network(polarity_head)
    rng = random.Random(recipe.seed)
    passages, dev_passages = _passages(train), _passages(dev)
    epochs = [polarity_batches(network, passages, recipe.batch_size, rng) for _ in range(recipe.epochs)]
    schedule = Schedule(recipe.learning_rate, evaluations=max(4, recipe.epochs), seed=recipe.seed)
    batches = [batch for epoch in epochs for batch in epoch]
    before = f", and {polarity_f1(network, dev_passages):.1f} before this training" if recipe.start else ""
    score = fit(network, batches, lambda: polarity_f1(network, dev_passages), schedule, folder)
    calibrate(network, dev_passages)

    network.save(folder)
    scored = f"Macro-F1 on the {len(dev_passages):,} passages of {len(dev):,} dev texts: {score:.1f}{before}."
    print(scored, file=sys.stderr)
    results = f"## Scores\n\n{scored}\n\n{recipe.describe()}"
    write_model_card(folder, "Polarity reader", network.base, provenance, results)
    recipe.write_manifest(folder, network, {"polarity": {}}, (example.text for example in train))
    (folder / CHECKPOINT).unlink(missing_ok=True)


def _passages(examples: Sequence[PolarityExample]) -> list[PolarityExample]:
    """Long texts in the pieces that the reader will read, each under its text's label."""
    return [
        replace(example, text=passage.text.rstrip())
        for example in examples
        for passage in split_passages(example.text, PASSAGE_WIDTH)
    ]
