"""Training a LoRA adapter on a method's dialogues."""

import logging
import random
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import torch
from accelerate import Accelerator

from threeq.core import (
    CHECKPOINT,
    InputError,
    Provenance,
    Schedule,
    fit,
    shuffled_batches,
    write_manifest,
    write_model_card,
)

from .examples import NO_REASONING, ReasonedExample, TunedMethod
from .learner import Learner
from .lessons import Lesson


@dataclass(frozen=True)
class LLMRecipe:
    base: str
    method: TunedMethod = "3q"
    rank: int = 16  # the most that vLLM loads unless told otherwise
    epochs: int = 3
    batch_size: int = 8
    learning_rate: float = 3e-4
    max_length: int = 2048
    low_memory: bool = False
    seed: int = 0

    def describe(self) -> str:
        return (
            f"LoRA of rank {self.rank} on every linear layer; {self.epochs} epochs in batches of "
            f"{self.batch_size}, learning rate {self.learning_rate:g}, seed {self.seed}."
        )


def train_llm(
    train: Sequence[ReasonedExample],
    dev: Sequence[ReasonedExample],
    folder: Path,
    recipe: LLMRecipe,
    provenance: Provenance,
) -> float:
    """Write a PEFT adapter to `folder`, and return the likelihood that it gives `dev`'s answers."""
    if all(flaws := [example.flaw(recipe.method) for example in train]):
        raise _nothing_left("training", Counter(filter(None, flaws)))  # before gigabytes are loaded
    torch.manual_seed(recipe.seed)
    learner = Learner(recipe.base, recipe.rank, recipe.low_memory)
    texts, lessons, left_out = _lessons("training", train, learner, recipe)
    dev_texts, dev_lessons, _ = _lessons("dev", dev, learner, recipe)

    batches = _batches(lessons, recipe.epochs, recipe)
    dev_batches = _batches(dev_lessons, 1, recipe)
    schedule = Schedule(recipe.learning_rate, evaluations=max(4, recipe.epochs), seed=recipe.seed)
    score = fit(learner, batches, lambda: learner.likelihood(dev_batches), schedule, folder)

    if Accelerator().is_main_process:
        learner.save(folder)
        results = (
            f"It learnt {len(texts):,} dialogues{f' (left out: {_listed(left_out)})' if left_out else ''}. "
            f"Run it with `--model hf:FOLDER --method {recipe.method}`.\n\n## Scores\n\n"
            f"Likelihood of an answer token in {len(dev_texts):,} dev dialogues: {score:.1f}%. "
            f"`threeq bench polarity` measures F1.\n\n{recipe.describe()}"
        )
        write_model_card(folder, f"Adapter for the {recipe.method} method", learner.base, provenance, results)
        write_manifest(folder, "llm", vars(replace(recipe, base=learner.base)), texts)
        (folder / CHECKPOINT).unlink()
    Accelerator().end_training()
    return score


def _lessons(
    split: str, examples: Iterable[ReasonedExample], learner: Learner, recipe: LLMRecipe
) -> tuple[list[str], list[Lesson], Counter[str]]:
    """The texts that can be learnt, their lessons, and why the others cannot. None is cut short."""
    longest = min(recipe.max_length, learner.context)
    texts, lessons, left_out = [], [], Counter[str]()
    for example in examples:
        if flaw := example.flaw(recipe.method):
            left_out[flaw] += 1
        elif not learner.writer.prompts.can_read(example.text):
            left_out["are in Chinese, which this model's vocabulary lacks"] += 1
        else:
            own = learner.writer.lessons(example.exchanges(recipe.method))
            if max(lesson.length for lesson in own) > longest:
                left_out[f"are longer than {longest:,} tokens"] += 1
            else:
                texts.append(example.text)
                lessons += own
    if not texts:
        raise _nothing_left(split, left_out)
    if left_out and Accelerator().is_main_process:
        logging.getLogger("threeq").warning("%s dialogues left out: %s", split, _listed(left_out))
    return texts, lessons, left_out


def _batches(lessons: list[Lesson], epochs: int, recipe: LLMRecipe) -> list[list[Lesson]]:
    rng = random.Random(recipe.seed)
    return [
        batch
        for _ in range(epochs)
        for batch in shuffled_batches(lessons, lambda lesson: lesson.length, recipe.batch_size, rng)
    ]


def _nothing_left(split: str, left_out: Counter[str]) -> InputError:
    advice = " With labels alone, use --method direct." if NO_REASONING in left_out else ""
    return InputError(f"no {split} dialogue can be used: {_listed(left_out) or 'there is none'}.{advice}")


def _listed(left_out: Counter[str]) -> str:
    return "; ".join(f"{count:,} {flaw}" for flaw, count in left_out.most_common())
