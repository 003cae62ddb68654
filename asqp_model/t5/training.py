"""Training a T5 extractor on labelled reviews."""

from collections.abc import Sequence
from dataclasses import asdict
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
    read_training_hashes,
    write_manifest,
    write_model_card,
)

from ..categories import category_sets, known_field, readable_category
from ..scoring import quad_f1
from ..sentences import sentence_examples
from .labels import GENERAL, Fields
from .lessons import Learner, plan_batches
from .method import Method, Training
from .model import QuadModel
from .network import Network, load_t5
from .stored import SHIPPED_T5, StoredModel
from .vocabulary import Vocabulary
from .weights import load_adapter, save_weights


def train_t5(
    train: Sequence[QuadExample],
    dev: Sequence[QuadExample],
    folder: Path,
    method: Method,
    provenance: Provenance,
) -> float:
    """Train into `folder`, or go on with the run that was killed there. Returns the dev F1."""
    vocabulary = Vocabulary(model_folder(method.training.base))
    if unreadable := next((e.text for e in (*train, *dev) if not vocabulary.can_read(e.text)), None):
        raise InputError(
            f"T5 reads English only, and cannot learn from {unreadable[:40]!r}. Remove such texts."
        )
    return train_t5_on_epochs([train] * method.training.epochs, dev, folder, method, provenance)


def train_t5_on_epochs(
    epochs: Sequence[Sequence[QuadExample]],
    dev: Sequence[QuadExample],
    folder: Path,
    method: Method,
    provenance: Provenance,
) -> float:
    """The same, for a recipe whose data differs from epoch to epoch."""
    training = method.training
    texts = {example.text for examples in epochs for example in examples}
    split = cache(lambda example: list(sentence_examples(example)))
    epochs = [[sentence for example in examples for sentence in split(example)] for examples in epochs]
    fields = _fields([example for examples in epochs for example in examples])
    if start := _starting_model(training):
        fields = _with_known_categories(fields, start.fields)
    dev = [sentence for example in dev for sentence in split(example) if (example.field or GENERAL) in fields]
    if not dev:
        raise InputError("no dev text is of a field that the training texts have.")

    vocabulary = Vocabulary(model_folder(training.base))
    network = _starting_network(training, vocabulary, start)
    model = QuadModel(network, vocabulary, fields, method.prompting)

    def dev_f1() -> float:
        one_order = method.decoding.with_orders(1)
        return quad_f1(model.quads([Query(e.text, e.field) for e in dev], one_order), [e.quads for e in dev])

    learner = Learner(network, vocabulary, model.labels, method)
    schedule = Schedule(training.learning_rate, seed=training.seed)
    score = fit(learner, plan_batches(epochs, fields, method), dev_f1, schedule, folder)

    save_weights(network, folder)
    write_model_card(
        folder, "T5 quad extractor", training.base, provenance, _results(method, score, len(dev))
    )
    texts |= {example.text for examples in epochs for example in examples}
    inherited = read_training_hashes(start.folder) if start else ()
    write_manifest(folder, "t5", {**asdict(method), "fields": fields}, texts, inherited)
    (folder / CHECKPOINT).unlink(missing_ok=True)
    return score


def _starting_model(training: Training) -> StoredModel | None:
    if training.start == "base":
        return None
    start = StoredModel.read(SHIPPED_T5 if training.start == "shipped" else Path(training.start))
    earlier = start.method.training
    if (earlier.base, earlier.lora_rank) != (training.base, training.lora_rank):
        raise InputError(
            f"the model to start from has rank {earlier.lora_rank} on {earlier.base}. Name the same with "
            "--base and --set lora_rank=N, or start afresh with --preset lora."
        )
    return start


def _starting_network(training: Training, vocabulary: Vocabulary, start: StoredModel | None) -> Network:
    torch.manual_seed(training.seed)
    network = Network(load_t5(model_folder(training.base), training.dropout), vocabulary)
    if training.lora_rank:
        add_lora(network.t5, training.lora_rank)
    if start:
        load_adapter(network, start.folder)
    return network


def _fields(examples: Sequence[QuadExample]) -> Fields:
    if not any(example.quads for example in examples):
        raise InputError("no training text has a quad, so there is nothing to learn.")
    named = category_sets(examples)
    partly_named = {e.field for e in examples for quad in e.quads if quad.category is None} & named.keys()
    return {
        field or GENERAL: [*named.get(field, ()), *([None] if field in partly_named else [])]
        for field in dict.fromkeys(example.field for example in examples)
    }


def _with_known_categories(fields: Fields, known: Fields) -> Fields:
    """A few corrections do not show every category. Where they use a known set, all of it stays."""
    completed = {}
    for field, names in fields.items():
        used = {readable_category(name) for name in names if name}
        whole = {
            readable_category(name) for name in known.get(known_field(field, known) or field, ()) if name
        }
        completed[field] = [*names, *sorted(whole - used)] if used and used <= whole else names
    return completed


def _results(method: Method, score: float, dev_size: int) -> str:
    settings = asdict(method.training) | asdict(method.prompting)
    rows = "\n".join(f"| {name.replace('_', ' ')} | {value} |" for name, value in settings.items())
    return (
        f"## Settings\n\n| setting | value |\n|---|---|\n{rows}\n\n## Scores\n\n"
        f"Exact-match F1, one order, on the {dev_size:,} dev sentences that chose the weights: {score:.1f}."
    )
