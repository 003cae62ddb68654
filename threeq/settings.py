"""The options that `Analyzer`, the tools and the commands share."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

Method = Literal["3q", "direct", "zerocot", "thor"]


@dataclass(frozen=True, kw_only=True)
class Settings:
    model: "str | Path | BaseChatModel" = "embedded"
    base_url: str | None = None
    method: Method = "3q"
    field: str | None = None
    concurrency: int = 8
    escalate: float | None = None
    temperature: float | None = None
    max_tokens: int = 512
    timeout: float = 120
    seed: int | None = None
    memory: str | Path | None = None
    quads: bool = False
    extractor: str | Path | None = None
    orders: int | None = None
    categories: tuple[str, ...] | None = None
