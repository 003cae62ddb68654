"""Refusing options that are out of range, or that would have no effect together."""

import logging
import math
from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any, get_args

from threeq import core
from threeq.chains import check_llm_name
from threeq.core import InputError

from ..settings import Method, Settings

LLM_OPTIONS = ("base_url", "escalate", "method", "temperature", "max_tokens", "seed")
LLM_LIMITS = ("concurrency", "timeout")  # these change no answer
QUAD_OPTIONS = ("extractor", "orders", "categories")

_RANGES: dict[str, tuple[type, float, float, str]] = {
    "concurrency": (int, 1, 512, "a whole number from 1 to 512"),
    "escalate": (float, 0, 1, "a confidence from 0 to 1, such as 0.8"),
    "temperature": (float, 0, 2, "from 0 to 2"),
    "max_tokens": (int, 1, math.inf, "a whole number, at least 1"),
    "timeout": (float, 0.001, 86_400, "a number of seconds, above 0 and at most a day"),
    "seed": (int, 0, 2**63 - 1, "a whole number, 0 or more"),
    "orders": (int, 1, 15, "a whole number from 1 to 15"),
}
_NAME_AN_LLM = "Add --model openai:NAME, --model hf:ID, or --model NAME with --base-url."
_log = logging.getLogger("threeq")


def names_llm(settings: Settings) -> bool:
    model = settings.model
    if isinstance(model, str):
        return model != "embedded" and (settings.base_url is not None or model.startswith(("openai:", "hf:")))
    return not isinstance(model, Path)


def names_t5(settings: Settings) -> bool:
    name = settings.extractor
    if name is None or name in ("fast", "t5"):
        return name == "t5"
    return bool(core.read_manifest(Path(name))["kind"] == "t5")


def settings_from(options: Mapping[str, Any]) -> Settings:
    known = [field.name for field in fields(Settings)]
    for name in options.keys() - known:
        raise InputError(f"threeq has no option {name!r}; it takes {', '.join(known)}.")
    return Settings(**options)


def check_settings(settings: Settings) -> None:
    for name in _given(settings, *_RANGES):
        value, (kind, least, most, wanted) = getattr(settings, name), _RANGES[name]
        is_number = isinstance(value, (int, kind))
        if not (is_number and least <= value <= most):
            raise InputError(f"{_flag(name)} must be {wanted}, not {value!r}.")
    if settings.method not in get_args(Method):
        raise InputError(f"--method must be one of {', '.join(get_args(Method))}, not {settings.method!r}.")
    if names_llm(settings):
        _check_llm(settings)
    else:
        _check_reader(settings)
    _check_quads(settings)
    if settings.memory is not None and (not settings.memory or Path(settings.memory).is_file()):
        raise InputError(f"--memory must name a folder, not {str(settings.memory)!r}.")
    if settings.memory is not None and not Path(settings.memory).exists():
        _log.warning("there is no memory in %s yet, so no case is recalled.", settings.memory)


def _check_reader(settings: Settings) -> None:
    if settings.model != "embedded" and not (settings.model and Path(str(settings.model)).is_dir()):
        raise InputError(
            f"--model {str(settings.model)!r} is neither embedded nor a folder. "
            "For an LLM use openai:NAME or hf:ID, or add --base-url."
        )
    for name in _given(settings, *LLM_OPTIONS, *LLM_LIMITS):
        if name not in (*LLM_LIMITS, "seed"):  # with these, the answers are still those that were asked for
            raise InputError(f"{_flag(name)} needs an LLM. {_NAME_AN_LLM}")
        _log.warning("%s has no effect without an LLM.", _flag(name))


def _check_llm(settings: Settings) -> None:
    if isinstance(settings.model, str):
        check_llm_name(settings.model, settings.base_url)
        if settings.model.startswith("hf:") and _given(settings, "timeout"):
            _log.warning("--timeout has no effect on a model in this process.")
        return
    from langchain_core.language_models import BaseChatModel

    if not isinstance(settings.model, BaseChatModel):
        raise InputError(
            f"model must be a name, a folder or a chat model, not {type(settings.model).__name__}."
        )
    for name in _given(settings, "base_url", "temperature", "max_tokens", "timeout", "seed"):
        raise InputError(f"{name} cannot change a chat model that you built; set it on that model.")


def _check_quads(settings: Settings) -> None:
    if not settings.quads:
        for name in _given(settings, *QUAD_OPTIONS):
            raise InputError(f"{_flag(name)} is an option of the quad extractor. Add --quads.")
    extractor, categories = settings.extractor, settings.categories
    if extractor not in (None, "fast", "t5") and not (extractor and Path(extractor).is_dir()):
        raise InputError(f"--extractor must be fast, t5 or a folder, not {str(extractor)!r}.")
    if settings.orders is not None and not names_t5(settings):
        raise InputError("--orders is an option of the T5 extractor. Add --extractor t5.")
    if categories is not None:
        are_names = all(isinstance(name, str) and name.strip() for name in categories)
        if isinstance(categories, str) or not categories or not are_names:
            raise InputError(f"--categories must be a list of names with none blank, not {categories!r}.")


def _given(settings: Settings, *names: str) -> list[str]:
    return [name for name in names if getattr(settings, name) != getattr(Settings, name)]


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")
