"""Training and scoring every run of an experiment. A run that is finished is never repeated."""

import hashlib
import json
import shutil
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

from threeq.asqp_model import Method, T5Extractor, preset_method, train_t5, vote
from threeq.core import InputError, Provenance, QuadExample, without_texts

from ..datasets.quad_sets import quad_source, quad_split, quad_texts
from .diagnostics import gold_hinted_quads, queries, scores
from .evaluation import sample_examples
from .experiments import EXPERIMENTS, PAPER_SETS, Variant
from .saving import described

Readings = dict[str, dict[str, float]]


@dataclass(frozen=True)
class Run:
    dataset: str
    train_split: str
    method: Method
    scored_split: str
    limit: int | None

    @property
    def name(self) -> str:
        return f"{self.dataset}-{hashlib.sha256(repr(self).encode()).hexdigest()[:12]}"


@dataclass(frozen=True)
class Grid:
    """`switches` change the paper's settings in every run, and a row's own switches win over them."""

    folder: Path
    switches: Mapping[str, Any]
    split: str = "test"
    limit: int | None = None

    def run(self, name: str, sets: Sequence[str] = (), seeds: int | None = None) -> Iterator[dict[str, Any]]:
        """One row for each variant and set, as soon as its seeds are done."""
        if name not in EXPERIMENTS:
            raise InputError(f"there is no grid called {name!r}. Choose from {', '.join(EXPERIMENTS)}.")
        if unknown := [dataset for dataset in sets if dataset not in PAPER_SETS]:
            raise InputError(f"a grid runs on {', '.join(PAPER_SETS)}, not on {unknown[0]}.")
        experiment = EXPERIMENTS[name]
        plan = [
            (
                variant,
                dataset,
                [self._plan(variant, dataset, seed) for seed in range(seeds or experiment.seeds)],
            )
            for dataset in sets or experiment.sets
            for variant in experiment.variants
        ]
        for variant, dataset, runs in plan:
            yield _row(variant, dataset, [self._readings(run) for run in runs])

    def _plan(self, variant: Variant, dataset: str, seed: int) -> Run:
        suffix = f"-{variant.share}" if variant.share else ""
        method = preset_method(f"paper{suffix}", {**self.switches, **variant.switches, "seed": seed})
        if method.training.start != "base":
            raise InputError("a grid trains each set alone, so it must start from the base model.")
        if variant.reading == "unconstrained" and method.training.constrained_loss:
            raise InputError("this grid decodes without constraints, so constrained_loss must stay false.")
        if variant.reading.startswith("k=") and method.decoding.orders < method.prompting.orders:
            raise InputError("this grid tries every threshold, so all orders must vote. Leave out votes.")
        return Run(dataset, f"train{suffix}", method, self.split, self.limit)

    def _readings(self, run: Run) -> Readings:
        path, model = self.folder / "runs" / f"{run.name}.json", self.folder / "models" / run.name
        if not path.exists():
            print(f"training {run.name}", file=sys.stderr)
            _train(run, model)
            examples = sample_examples(quad_split(run.dataset, run.scored_split), run.limit)
            record = described({"run": asdict(run), "readings": _read(T5Extractor(model), examples)})
            path.parent.mkdir(exist_ok=True)
            path.with_suffix(".partial").write_text(record, "utf-8")
            path.with_suffix(".partial").replace(path)
            shutil.rmtree(model)  # a whole table's weights would fill a disk
        readings: Readings = json.loads(path.read_text("utf-8"))["readings"]
        return readings


def _train(run: Run, folder: Path) -> None:
    train = without_texts(quad_split(run.dataset, run.train_split), quad_texts([run.dataset]))
    dev = sample_examples(quad_split(run.dataset, "dev"), run.limit)
    provenance = Provenance("threeq bench quads --grid", [quad_source(run.dataset, len(train))])
    train_t5(train, dev, folder, run.method, provenance)


def _read(extractor: T5Extractor, examples: Sequence[QuadExample]) -> Readings:
    """Every score that some table wants of these weights."""
    model, method = extractor.model, extractor.method
    views = model.views(queries(examples), method.decoding)
    predicted = {"default": [vote(each, method.decoding.threshold) for each in views]}
    predicted |= {f"k={k}": [vote(each, k) for each in views] for k in range(1, method.decoding.orders + 1)}
    if not method.training.constrained_loss:
        unconstrained = replace(method.decoding, constrained=False)
        predicted["unconstrained"] = model.quads(queries(examples), unconstrained)
    if method.training.hinted:
        predicted["gold"] = gold_hinted_quads(model, examples, method.decoding)
    return {reading: scores(quads, examples) for reading, quads in predicted.items()}


def _row(variant: Variant, dataset: str, seeds: Sequence[Readings]) -> dict[str, Any]:
    results = [readings[variant.reading] for readings in seeds]
    gold = [
        readings["gold"]["f1"] for readings in seeds if variant.reading == "default" and "gold" in readings
    ]
    return {
        "set": dataset,
        "variant": variant.label,
        "seeds": len(seeds),
        **{name: fmean(result[name] for result in results) for name in ("precision", "recall", "f1")},
        "f1_deviation": stdev(result["f1"] for result in results) if len(seeds) > 1 else None,
        "f1_gold_hints_diagnostic": fmean(gold) if gold else None,
        "f1_quoted_from_paper": dict(zip(PAPER_SETS, variant.quoted, strict=False)).get(dataset),
    }
