"""The Ray Data pipeline: tasks cut files into parts, and a pool of actors answers them."""

import json
import math
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from ..analyzing.checks import names_llm
from ..settings import Settings
from .ray_parts import Plan, Worker, cut

_CALLS_A_WORKER = 32
_CPUS_FOR_AN_LLM = 8
_RETRIES = 3  # left to itself, Ray runs a part that kills its worker, and pays for its calls, for ever


class Pool(NamedTuple):
    """How many actors there are, and the CPUs, GPUs and calls in flight of each."""

    actors: int
    cpus: int
    gpus: int
    concurrency: int


def size_pool(settings: Settings, cluster: dict[str, float], parts: int) -> Pool:
    cpus, gpus = max(1, int(cluster.get("CPU", 0))), int(cluster.get("GPU", 0))
    has_llm, holds_llm = names_llm(settings), str(settings.model).startswith("hf:")
    if has_llm and not (holds_llm or settings.quads or settings.escalate or settings.memory):
        most, cpus_each, gpus_each = math.ceil(settings.concurrency / _CALLS_A_WORKER), 1, 0
    elif gpus:
        most, cpus_each, gpus_each = gpus, 1, 1
    else:
        most, cpus_each, gpus_each = cpus, min(cpus, _CPUS_FOR_AN_LLM) if holds_llm else 1, 0
    actors = min(most, cpus // cpus_each, parts, settings.concurrency if has_llm else most)
    return Pool(actors, cpus_each, gpus_each, settings.concurrency // (actors if has_llm else 1))


def answer_parts(
    plans: list[Plan], open_parts: dict[int, list[int]], settings: Settings, part_rows: int, folder: Path
) -> Iterator[dict[str, Any]]:
    """What each `Worker` reports, as the parts finish."""
    import ray

    if not open_parts:
        return
    pool = size_pool(settings, ray.cluster_resources(), sum(map(len, open_parts.values())))
    files = [{"file": file, "parts": json.dumps(parts)} for file, parts in open_parts.items()]
    readers = ray.data.TaskPoolStrategy(size=min(pool.actors, len(files)))
    dataset = (
        ray.data.from_items(files, override_num_blocks=len(files))
        # Reading is far cheaper than answering, and must go on while actors hold every CPU.
        .flat_map(cut, fn_args=(plans, part_rows), num_cpus=0, compute=readers)
        .map_batches(
            Worker,
            fn_constructor_args=(replace(settings, concurrency=pool.concurrency), plans, part_rows, folder),
            batch_size=1,
            batch_format="pyarrow",
            compute=ray.data.ActorPoolStrategy(size=pool.actors, max_tasks_in_flight_per_actor=1),
            num_cpus=pool.cpus,
            num_gpus=pool.gpus,
            max_task_retries=_RETRIES,
        )
    )
    for batch in dataset.iter_batches(batch_size=None, batch_format="pyarrow", prefetch_batches=0):
        yield from batch.to_pylist()
