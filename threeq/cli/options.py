"""The model, memory and quad options, declared once for every command that takes them."""

import functools
import inspect
import re
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from ..settings import Method, Settings

_MODEL, _LLM, _QUADS = "Model", "LLM", "Quads"


def _option(kind: Any, panel: str, text: str, **more: Any) -> Any:
    return Annotated[kind, typer.Option(help=text, rich_help_panel=panel, **more)]


_OPTIONS = {
    "model": _option(
        str,
        _MODEL,
        "embedded, a folder made by `threeq train polarity`, openai:NAME, hf:ID_OR_FOLDER, "
        "or with --base-url the name on that server.",
    ),
    "field": _option(str | None, _MODEL, "What the texts are about, such as restaurants or laptops."),
    "memory": _option(
        Path | None,
        _MODEL,
        "Folder of past cases and corrections. Recalled cases are sent to the named model too.",
    ),
    "base_url": _option(str | None, _LLM, "An OpenAI-compatible server; its key is THREEQ_API_KEY."),
    "method": _option(Method, _LLM, "How the LLM is asked."),
    "concurrency": _option(int, _LLM, "Calls in flight at once."),
    "escalate": _option(
        float | None, _LLM, "Ask the LLM only where the embedded model's confidence is under this."
    ),
    "temperature": _option(float | None, _LLM, "0 by default, where the model accepts it."),
    "max_tokens": _option(int, _LLM, "Longest answer to one question."),
    "timeout": _option(float, _LLM, "Seconds to wait for one call."),
    "seed": _option(int | None, _LLM, "Seed for sampling."),
    "quads": Annotated[
        bool,
        typer.Option(
            "--quads", help="Also extract (aspect, opinion, category, polarity).", rich_help_panel=_QUADS
        ),
    ],
    "extractor": _option(str | None, _QUADS, "fast (default), t5, or a folder made by `threeq train quads`."),
    "orders": _option(int | None, _QUADS, "Element orders that vote in the T5 extractor, 1 to 15."),
    "categories": _option(str | None, _QUADS, "Your own categories, separated by commas."),
}


def with_settings(*, without: tuple[str, ...] = ()) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Give a command the shared options, and hand them to it as its `settings` parameter."""
    names = [name for name in _OPTIONS if name not in without]

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @functools.wraps(command)
        def run(**arguments: Any) -> None:
            options = {name: arguments.pop(name) for name in names}
            if (listed := options.get("categories")) is not None:
                options["categories"] = tuple(name.strip() for name in re.split("[,，、]", listed))
            command(settings=Settings(**options), **arguments)

        keyword = inspect.Parameter.KEYWORD_ONLY
        own = [p for p in inspect.signature(command).parameters.values() if p.name != "settings"]
        parameters = [p.replace(kind=keyword) for p in own] + [
            inspect.Parameter(name, keyword, default=getattr(Settings, name), annotation=_OPTIONS[name])
            for name in names
        ]
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return run

    return decorate
