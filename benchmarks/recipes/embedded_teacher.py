"""A larger polarity model, too slow to ship, whose probabilities the shipped one learns from."""

import json
import random
from collections.abc import Mapping, Sequence
from pathlib import Path

from langchain_core.utils.iter import batch_iterate

from threeq import chains
from threeq.core import EncoderRecipe, PolarityExample, Provenance, width

from .embedded_batches import Belief
from .embedded_data import passes_over

_RECIPE = EncoderRecipe("FacebookAI/xlm-roberta-large", rank=16, epochs=1, batch_size=24, learning_rate=4e-4)
# A step costs over three times as much as the shipped model's, so it sees a share of each set.
_PASSES = {
    "3q": 2.0,
    "ecisa": 1.0,
    "ecisa, more": 0.4,
    "ewect": 0.3,
    "dynasent": 0.5,
    "semeval14": 0.4,
    "written": 0.5,
}
_MAX_WIDTH = 240
_TEXTS_BETWEEN_SAVES = 1000


def train_teacher(
    sets: Mapping[str, Sequence[PolarityExample]],
    dev: Sequence[PolarityExample],
    folder: Path,
    provenance: Provenance,
) -> None:
    rng = random.Random(0)
    short = {name: [row for row in sets[name] if width(row.text) <= _MAX_WIDTH] for name in _PASSES}
    rows = [row for name, passes in _PASSES.items() for row in passes_over(short[name], passes, rng)]
    chains.train_reader(rows, dev, folder, _RECIPE, provenance)


def teacher_beliefs(folder: Path, texts: Sequence[str]) -> dict[str, Belief]:
    """The teacher's probabilities. They are kept in its folder, so a killed run goes on."""
    path, reader = folder / "beliefs.json", chains.EmbeddedReader.load(folder)
    known = json.loads(path.read_text("utf-8")) if path.exists() else {}
    for chunk in batch_iterate(_TEXTS_BETWEEN_SAVES, [text for text in texts if text not in known]):
        known.update(zip(chunk, reader.probabilities(chunk).round(3).tolist(), strict=True))
        path.with_suffix(".partial").write_text(json.dumps(known), "utf-8")
        path.with_suffix(".partial").replace(path)
    return {text: tuple(known[text]) for text in texts}
