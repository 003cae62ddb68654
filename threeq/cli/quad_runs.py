"""What `threeq bench quads` scores: its sets of texts, and an extractor for each."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from threeq import asqp_model, benchmarks
from threeq.core import InputError, QuadExample, QuadExtractor, read_training_hashes, without_texts

from ..analyzing.checks import check_settings, names_llm
from ..local_models import load_extractor
from ..settings import Settings

_EXAMPLES_SHOWN = 10
Sets = dict[str, list[QuadExample]]


def read_sets(names: Sequence[str], split: str) -> Sets:
    """Each name is a public set's or a file's."""
    return {
        name: asqp_model.read_quad_file(Path(name))
        if name not in benchmarks.QUAD_SETS and (Path(name).suffix or Path(name).exists())
        else benchmarks.quad_split(name, split)
        for name in names
    }


def as_asked(sets: Sets, limit: int | None, typed: bool, field: str | None) -> Sets:
    return {
        name: [
            replace(benchmarks.as_typed(example) if typed else example, field=field or example.field)
            for example in benchmarks.sample_examples(examples, limit)
        ]
        for name, examples in sets.items()
    }


def local_extractors(settings: Settings, sets: Sets, named: bool) -> dict[str, QuadExtractor]:
    """A set that the model was trained on stops the run if the user named it, and else is left out."""
    check_settings(replace(settings, quads=True))
    extractor = load_extractor(settings.extractor, settings.orders, settings.categories)
    assert isinstance(extractor, asqp_model.FastExtractor | asqp_model.T5Extractor)
    hashes = read_training_hashes(extractor.folder)
    extractors: dict[str, QuadExtractor] = {}
    for name, examples in sets.items():
        try:
            benchmarks.check_unseen(name, examples, hashes)
            extractors[name] = extractor
        except benchmarks.SeenInTrainingError as error:
            if named:
                raise
            print(f"threeq: {error}", file=sys.stderr)
    if not extractors:
        raise InputError("no set is left to score. Name a file of texts that the model has not seen.")
    return extractors


def llm_extractors(settings: Settings, sets: Sets) -> dict[str, QuadExtractor]:
    """The LLM is told each set's categories, and shown some of a public set's train split."""
    from threeq.chains import LLMExtractor

    from ..analyzing.models import Models

    if settings.extractor or settings.orders:
        raise InputError("--extractor, --orders and --diagnose hints or votes are not for an LLM.")
    check_settings(replace(settings, quads=True))
    if not names_llm(settings):
        raise InputError("here --model names an LLM. Give a trained folder as --extractor.")
    llm = Models(settings).llm().llm
    extractors: dict[str, QuadExtractor] = {}
    for name, examples in sets.items():
        train = benchmarks.quad_split(name, "train") if name in benchmarks.QUAD_SETS else []
        known = sorted(set[str]().union(*asqp_model.category_sets(train or examples).values()))
        unseen = without_texts(train, [example.text for example in examples])
        shown = benchmarks.sample_examples(unseen, _EXAMPLES_SHOWN)
        extractors[name] = LLMExtractor(llm, settings.categories or known, shown)
    return extractors
