"""Training a T5 extractor on labelled reviews."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace
from functools import cache
from pathlib import Path

import torch

from threeq.core import (
    CHECKPOINT,
    InputError,
    Provenance,
    QuadExample,
    Query,
    Schedule,
    add_lora,
    fit,
    model_folder,
    write_manifest,
    write_model_card,
)

from ..categories import category_sets
from ..scoring import quad_f1
from ..sentences import sentence_examples
from .labels import GENERAL, Fields
from .lessons import Learner, plan_batches
from .method import Method
from .model import QuadModel
from .network import Network, load_t5
from .vocabulary import Vocabulary
from .weights import save_weights


def train_t5(
    train: Sequence[QuadExample],
    dev: Sequence[QuadExample],
    folder: Path,
    method: Method,
    provenance: Provenance,
) -> float:
    """Train into `folder`, or go on with the run that was killed there. Returns the dev F1."""
    return train_t5_on_epochs([train] * method.training.epochs, dev, folder, method, provenance)


def train_t5_on_epochs(
    epochs: Sequence[Sequence[QuadExample]],
    dev: Sequence[QuadExample],
    folder: Path,
    method: Method,
    provenance: Provenance,
) -> float:
    """The same, for a recipe whose data differs from epoch to epoch."""
    training, base = method.training, model_folder(method.training.base)
    texts = {example.text for examples in epochs for example in examples}
    split = cache(lambda example: list(sentence_examples(example)))
    epochs = [[sentence for example in examples for sentence in split(example)] for examples in epochs]
    fields = _fields([example for examples in epochs for example in examples])
    dev = [sentence for example in dev for sentence in split(example) if (example.field or GENERAL) in fields]
    if not dev:
        raise InputError("no dev text is of a field that the training texts have.")

    torch.manual_seed(training.seed)
    vocabulary = Vocabulary(base)
    network = Network(load_t5(base, training.dropout), vocabulary)
    if training.lora_rank:
        add_lora(network.t5, training.lora_rank)
    model = QuadModel(network, vocabulary, fields, method.prompting)

    def dev_f1() -> float:
        one_order = replace(method.decoding, orders=1, threshold=None)
        return quad_f1(model.quads([Query(e.text, e.field) for e in dev], one_order), [e.quads for e in dev])

    learner = Learner(network, vocabulary, model.labels, method)
    schedule = Schedule(training.learning_rate, seed=training.seed)
    score = fit(learner, plan_batches(epochs, fields, method), dev_f1, schedule, folder)

    save_weights(network, folder)
    write_model_card(
        folder, "T5 quad extractor", training.base, provenance, _results(method, score, len(dev))
    )
    texts |= {example.text for examples in epochs for example in examples}
    write_manifest(folder, "t5", {**asdict(method), "fields": fields}, texts)
    (folder / CHECKPOINT).unlink(missing_ok=True)
    return score


def _fields(examples: Sequence[QuadExample]) -> Fields:
    if not any(example.quads for example in examples):
        raise InputError("no training text has a quad, so there is nothing to learn.")
    named = category_sets(examples)
    partly_named = {e.field for e in examples if e.field in named and _lacks_category([e])}
    return {
        field or GENERAL: [*named.get(field, ()), *([None] if field in partly_named else [])]
        for field in dict.fromkeys(example.field for example in examples)
    }


def _lacks_category(examples: Iterable[QuadExample]) -> bool:
    return any(quad.category is None for example in examples for quad in example.quads)


def _results(method: Method, score: float, dev_size: int) -> str:
    settings = asdict(method.training) | asdict(method.prompting)
    rows = "\n".join(f"| {name.replace('_', ' ')} | {value} |" for name, value in settings.items())
    return (
        f"## Settings\n\n| setting | value |\n|---|---|\n{rows}\n\n## Scores\n\n"
        f"Exact-match F1 with one order on the {dev_size:,} dev sentences that chose the checkpoint: {score:.1f}."
    )
