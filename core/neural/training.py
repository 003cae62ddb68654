"""The one training loop: resumable, and it ends on the weights that scored best on dev."""

import hashlib
import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from accelerate import Accelerator, DistributedDataParallelKwargs
from torch import nn

from ..errors import ThreeqError
from .checkpoint import TrainingState
from .device import autocast
from .progress import TrainingProgress

CHECKPOINT = "checkpoint.safetensors"
_SECONDS_BETWEEN_CHECKPOINTS = 60


@dataclass(frozen=True)
class Schedule:
    """AdamW, with the rate rising over the `warmup` share of the steps, then falling to zero."""

    learning_rate: float
    warmup: float = 0.05
    weight_decay: float = 0.01
    evaluations: int = 4
    seed: int = 0

    def rate_at(self, step: int, steps: int) -> float:
        rising = (step + 1) / max(1.0, self.warmup * steps)
        falling = (steps - step) / (steps * (1 - self.warmup))
        return self.learning_rate * min(rising, falling, 1.0)


def fit(
    learner: nn.Module,
    batches: Sequence[object],
    dev_score: Callable[[], float],
    schedule: Schedule,
    folder: Path,
) -> float:
    """Train `learner`, whose call on one batch gives the loss, and return its best dev score.

    `batches` lists every step of every epoch, as plain data with a stable `repr`. A killed run
    goes on from `folder / CHECKPOINT` if batches and schedule are the same; the caller deletes
    that file once the model is saved. Under `accelerate launch` the processes share the batches.
    """
    accelerator = Accelerator(kwargs_handlers=[DistributedDataParallelKwargs(find_unused_parameters=True)])
    parallel = accelerator.prepare(learner)
    weights = {name: weight for name, weight in learner.named_parameters() if weight.requires_grad}
    optimizer = torch.optim.AdamW(weights.values(), weight_decay=schedule.weight_decay, fused=True)
    state = TrainingState(folder / CHECKPOINT, _fingerprint(learner, batches, schedule), weights, optimizer)
    state.resume()

    steps = math.ceil(len(batches) / accelerator.num_processes)
    evaluate_after = {math.ceil(steps * (n + 1) / schedule.evaluations) for n in range(schedule.evaluations)}
    saved_at = time.monotonic()
    with TrainingProgress(state.step, steps, shown=accelerator.is_main_process) as progress:
        while state.step < steps:
            index = state.step * accelerator.num_processes + accelerator.process_index
            torch.manual_seed(schedule.seed * len(batches) + index)  # a resumed run draws the same dropout
            optimizer.param_groups[0]["lr"] = schedule.rate_at(state.step, steps)
            learner.train()
            with autocast():
                loss = parallel(batches[index % len(batches)])
            if not loss.isfinite():
                raise ThreeqError(
                    f"the loss is {loss.item()} at step {state.step + 1}. Lower the learning rate."
                )
            accelerator.backward(loss)
            nn.utils.clip_grad_norm_(weights.values(), 1.0, foreach=True)
            optimizer.step()
            optimizer.zero_grad()
            state.step += 1
            progress.advance(loss.item())
            if state.step in evaluate_after:
                learner.eval()
                with torch.no_grad(), autocast():
                    score = dev_score()
                state.keep_if_best(score)
                progress.report(score)
            due = state.step in evaluate_after or time.monotonic() - saved_at > _SECONDS_BETWEEN_CHECKPOINTS
            if due and accelerator.is_main_process:
                state.save()
                saved_at = time.monotonic()
    state.restore_best()
    learner.eval()
    return state.best_score


def _fingerprint(learner: nn.Module, batches: Sequence[object], schedule: Schedule) -> str:
    # A few values of each starting weight tell one base model from another of the same shape.
    starts = [weight.flatten()[:4].tolist() for weight in learner.parameters()]
    digest = hashlib.sha256(repr((schedule, learner, starts)).encode())
    for batch in batches:
        digest.update(repr(batch).encode())
    return digest.hexdigest()
