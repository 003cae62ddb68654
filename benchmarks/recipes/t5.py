"""Builds the shipped T5 extractor: `python -m threeq.benchmarks.recipes.t5 FOLDER`."""

from collections import defaultdict
from pathlib import Path

import typer

from threeq.asqp_model import Decoding, Method, Prompting, Training, train_t5_on_epochs
from threeq.core import DataSource, Provenance, check_new_model_folder, is_trained_model

from ..datasets.model_made import model_made_source
from ..datasets.quad_sets import QUAD_SETS, quad_source, quad_split
from .t5_data import ACOS, first_round, second_round, training_epochs, training_sentences

# On dev, F1 is flat up to this `min_opinion`, and falls beyond it.
_DECODING = Decoding(orders=3, min_opinion=0.75)


def build(folder: Path) -> None:
    """The first round's model is kept beside `folder`, so that a killed run does not repeat it."""
    check_new_model_folder(folder, force=False)
    first = folder.with_name(f"{folder.name}-first-round")
    data, model_made_dev = training_sentences()
    dev = [example for name in ACOS for example in quad_split(name, "dev")]
    # After the first round the model knows ACOS almost by heart, so the second pays for dropout.
    second = Training(start=str(first), epochs=3, learning_rate=6e-4, dropout=0.1)
    used: defaultdict[str, set[str]] = defaultdict(set)
    for target, shares, training, dev_examples in (
        (first, first_round, Training(epochs=8), dev),
        (folder, second_round, second, dev + model_made_dev),
    ):
        epochs, drawn = training_epochs(shares(data), training.epochs)
        for name, texts in drawn.items():
            used[name] |= texts
        if not is_trained_model(target):
            sources = [_source(name, len(texts)) for name, texts in used.items()]
            provenance = Provenance("python -m threeq.benchmarks.recipes.t5 FOLDER", sources)
            method = Method(Prompting(orders=15), training, _DECODING)
            train_t5_on_epochs(epochs, dev_examples, target, method, provenance)


def _source(name: str, texts: int) -> DataSource:
    return quad_source(name, texts) if name in QUAD_SETS else model_made_source(name, texts)


if __name__ == "__main__":
    typer.run(build)
