"""From a model's name to the LLM that the chains call."""

from typing import TYPE_CHECKING

from .client import LLM, Journal
from .endpoint import Endpoint, Sampling
from .names import check_llm_name

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel


def open_llm(
    model: "str | BaseChatModel",
    base_url: str | None = None,
    *,
    temperature: float | None = None,
    max_tokens: int = 512,
    seed: int | None = None,
    timeout: float = 120,
    concurrency: int = 8,
    journal: Journal | None = None,
) -> LLM:
    """`model` is openai:NAME, hf:ID_OR_FOLDER, a name on the server at `base_url`, or a chat model."""
    sampling = Sampling(temperature, max_tokens, seed)
    return LLM(_endpoint(model, base_url, sampling, timeout), concurrency, journal)


def _endpoint(
    model: "str | BaseChatModel", base_url: str | None, sampling: Sampling, timeout: float
) -> Endpoint:
    if not isinstance(model, str):
        known_as = (
            getattr(model, attribute, None) for attribute in ("model_name", "model", "model_id", "name")
        )
        name = next((name for name in known_as if isinstance(name, str)), type(model).__name__)
        return Endpoint(model, name, model._get_llm_string(), sampling)
    check_llm_name(model, base_url)
    # Each kind imports its own heavy libraries.
    if model.startswith("hf:"):
        from .local_chat import LocalEndpoint

        return LocalEndpoint(model.removeprefix("hf:"), sampling)
    from .server import ServerEndpoint

    return ServerEndpoint(model.removeprefix("openai:"), base_url, sampling, timeout)
