"""Training the fast extractor on labelled quads."""

import random
from collections.abc import Sequence
from pathlib import Path

from threeq.core import CHECKPOINT, EncoderRecipe, Provenance, QuadExample, Schedule, fit, write_model_card

from ..categories import category_sets
from ..sentences import sentence_examples
from .heads import quad_heads
from .objective import dev_quad_f1, quad_batches, standardise_new_heads


def train_fast_extractor(
    train: Sequence[QuadExample],
    dev: Sequence[QuadExample],
    folder: Path,
    recipe: EncoderRecipe,
    provenance: Provenance,
) -> float:
    """Write a model to `folder` and return its exact-match F1 on the sentences of `dev`."""
    sentences, dev_sentences = (
        [s for example in each for s in sentence_examples(example)] for each in (train, dev)
    )
    network = recipe.network(quad_heads)
    standardise_new_heads(network, sentences)
    rng, categories = random.Random(recipe.seed), category_sets(train)
    epochs = [quad_batches(network, sentences, {}, recipe.batch_size, rng) for _ in range(recipe.epochs)]
    batches = [batch for epoch in epochs for batch in epoch]
    schedule = Schedule(recipe.learning_rate, seed=recipe.seed)
    score = fit(
        network, batches, lambda: dev_quad_f1(network, dev_sentences, categories, {}), schedule, folder
    )

    network.save(folder)
    results = f"## Scores\n\nExact-match F1 on {len(dev):,} dev texts: {score:.1f}.\n\n{recipe.describe()}"
    write_model_card(folder, "Fast quad extractor", network.base, provenance, results)
    # A text of no known field chooses among all the categories.
    named = {field: names for field, names in categories.items() if field}
    everything = sorted({name for names in categories.values() for name in names})
    quads = {"categories": named, "general_categories": everything, "styles": {}}
    recipe.write_manifest(folder, network, {"quads": quads}, (example.text for example in train))
    (folder / CHECKPOINT).unlink(missing_ok=True)
    return score
