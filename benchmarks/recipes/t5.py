"""Builds the shipped T5 extractor: `python -m threeq.benchmarks.recipes.t5 FOLDER`."""

from pathlib import Path

import typer

from threeq.asqp_model import Decoding, Method, Prompting, Training, train_t5_on_epochs
from threeq.core import Provenance, check_new_model_folder

from ..datasets.quad_sets import quad_split
from .t5_data import ACOS, training_epochs

METHOD = Method(Prompting(orders=15), Training(epochs=8), Decoding(orders=3))


def build(folder: Path) -> None:
    check_new_model_folder(folder, force=False)
    epochs, sources = training_epochs(METHOD.training.epochs)
    dev = [example for name in ACOS for example in quad_split(name, "dev")]
    provenance = Provenance("python -m threeq.benchmarks.recipes.t5 FOLDER", sources)
    train_t5_on_epochs(epochs, dev, folder, METHOD, provenance)


if __name__ == "__main__":
    typer.run(build)
