"""From the options of `bench polarity` to the methods and models that it runs."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import get_args

from threeq.benchmarks import (
    Answerer,
    Contender,
    Recaller,
    by_escalation,
    by_llm,
    by_quads,
    by_reader,
    check_not_remembered,
    recall_from,
    train_cases,
)
from threeq.chains import SHIPPED_MODEL, LLMReader
from threeq.core import InputError, read_manifest, read_training_hashes

from ..analyzer import Analyzer
from ..analyzing.checks import check_settings, names_llm
from ..analyzing.models import Models
from ..settings import Method, Settings

_PAPER_METHODS = ("direct", "zerocot", "thor", "3q")
_LLM_METHODS = (*_PAPER_METHODS, "3q-no-field", "3q-no-memory", "3q-cases")


class Contenders:
    """`texts` are all those of the set that is scored, and `public_set` is its name if it has one."""

    def __init__(
        self, settings: Settings, public_set: str | None, texts: Sequence[str], scratch: Path
    ) -> None:
        self._settings = replace(settings, extractor=None, orders=None)
        self._extractor, self._orders = settings.extractor, settings.orders
        self._public_set, self._texts, self._scratch = public_set, texts, scratch

    def named(self, methods: Sequence[str], models: Sequence[str]) -> list[Contender]:
        """Each LLM method on each LLM, and `embedded` on each reader. No model is loaded yet."""
        llms = [model for model in models if names_llm(replace(self._settings, model=model))]
        readers = [model for model in models if model not in llms]
        methods = methods or [
            *(_PAPER_METHODS if llms else ()),
            *(["embedded"] if readers or not llms else ()),
        ]
        self._check(methods, llms, readers)
        found = [self._llm(method, llm) for llm in llms for method in methods if method in _LLM_METHODS]
        if "embedded" in methods:
            found += map(self._embedded, readers or ["embedded"])
        return found + ([self._quads()] if "t5" in methods else [])

    def _check(self, methods: Sequence[str], llms: Sequence[str], readers: Sequence[str]) -> None:
        for model in llms or ["embedded"]:
            check_settings(replace(self._settings, model=model))
        for method in methods:
            if method not in (known := (*_LLM_METHODS, "embedded", "t5")):
                raise InputError(f"there is no method {method!r}; choose from {', '.join(known)}.")
            if method in _LLM_METHODS and not llms:
                raise InputError(
                    f"{method} needs an LLM. Add --model openai:NAME, hf:ID, or NAME with --base-url."
                )
        if llms and set(methods).isdisjoint(_LLM_METHODS):
            raise InputError(f"none of these methods uses {llms[0]}. Add one that does, such as 3q.")
        if readers and "embedded" not in methods:
            raise InputError(f"none of these methods uses {readers[0]}. Add embedded to them.")
        if (self._extractor or self._orders is not None) and "t5" not in methods:
            raise InputError("--extractor and --orders are options of the method t5. Add it to --methods.")
        if "3q-cases" in methods and (self._public_set is None or self._settings.memory):
            raise InputError(
                "3q-cases recalls a public set's train split. For your own, use 3q with --memory."
            )
        if self._settings.memory and list(methods) == ["t5"]:
            raise InputError("t5 does not use --memory.")

    def _llm(self, method: str, model: str) -> Contender:
        [chain] = [name for name in get_args(Method) if method.startswith(name)]
        models = Models(replace(self._settings, model=model, method=chain), read_only_memory=True)
        return self._contender(method, model, models, partial(self._load_llm, method, models))

    def _load_llm(self, method: str, models: Models) -> Answerer:
        reader = LLMReader(models.llm().llm, models.settings.method, dialogue_memory=method != "3q-no-memory")
        similar = memory.similar if (memory := models.recall()) else None
        answer = by_llm(reader, self._train_split if method == "3q-cases" else similar)
        if (threshold := self._settings.escalate) is not None:
            answer = by_escalation(by_reader(self._analyzer("embedded")), answer, threshold)
        if method == "3q-no-field":
            return lambda queries: answer([replace(query, field=None) for query in queries])
        return answer

    def _embedded(self, model: str) -> Contender:
        analyzer = self._analyzer(model)
        return self._contender("embedded", model, analyzer.models, partial(by_reader, analyzer))

    def _quads(self) -> Contender:
        name = str(self._extractor or "t5")
        check_settings(settings := Settings(quads=True, extractor=name, orders=self._orders))
        models = Models(settings)
        folder = getattr(extractor := models.extractor(), "folder", None)
        hashes = read_training_hashes(folder) if folder else ()
        return Contender("t5", name, models.fingerprint(), partial(by_quads, extractor), hashes, True)

    def _contender(self, method: str, model: str, models: Models, load: partial[Answerer]) -> Contender:
        identity = [models.fingerprint(), self._memory_state]
        if method == "3q-cases":
            identity.append(Models(Settings()).fingerprint())  # the shipped encoder picks the cases
        return Contender(method, model, " ".join(identity), load, self._training_hashes(models))

    def _training_hashes(self, models: Models) -> set[str]:
        model, folders = str(models.settings.model), []
        if model == "embedded" or models.settings.escalate is not None:
            folders.append(SHIPPED_MODEL)
        if model != "embedded" and not models.has_llm:
            read_manifest(Path(model))  # says so if the folder holds no model
            folders.append(Path(model))
        if model.startswith("hf:") and (Path(model.removeprefix("hf:")) / "threeq.json").exists():
            folders.append(Path(model.removeprefix("hf:")))
        return {each for folder in folders for each in read_training_hashes(folder)}

    def _analyzer(self, model: str) -> Analyzer:
        return Analyzer.from_settings(
            Settings(model=model, memory=self._settings.memory), read_only_memory=True
        )

    @cached_property
    def _memory_state(self) -> str:
        if (memory := self._analyzer("embedded").models.recall()) is None:
            return ""
        cases = memory.store.record.cases()
        if not cases:
            raise InputError(f"the memory in {self._settings.memory} holds no case.")
        check_not_remembered(cases, self._texts)
        return f"{memory.snapshot} {len(cases)}"

    @cached_property
    def _train_split(self) -> Recaller:
        assert self._public_set is not None
        cases = train_cases(self._public_set, self._texts)
        return recall_from(cases, Models(Settings()).reader().embeddings, self._scratch / "cases")
