"""Checking what `--model` and `--base-url` name, without loading anything."""

import os
from urllib.parse import urlsplit

from threeq.core import InputError

OPENAI_URL = "https://api.openai.com/v1"


def key_variable(base_url: str | None) -> str:
    """A key meant for OpenAI goes to OpenAI alone."""
    return "THREEQ_API_KEY" if base_url else "OPENAI_API_KEY"


def openai_url() -> str:
    for variable in ("OPENAI_BASE_URL", "OPENAI_API_BASE"):
        if url := os.environ.get(variable):
            if url.startswith("https://") and f".{urlsplit(url).hostname}".endswith(".api.openai.com"):
                return url
            raise InputError(
                f"{variable} names a server that is not OpenAI's. Unset it to use OpenAI, "
                "or give that server as --base-url and its key as THREEQ_API_KEY."
            )
    return OPENAI_URL


def check_llm_name(model: str, base_url: str | None) -> None:
    if not model.removeprefix("openai:").removeprefix("hf:").strip():
        raise InputError(f"--model {model!r} lacks the model's name.")
    if model.startswith("hf:"):
        if base_url is not None:
            raise InputError(
                "hf: runs a model in this process. With --base-url, give the name on that server."
            )
        return
    if base_url is not None:
        _check_url(base_url)
    elif not model.startswith("openai:"):
        raise InputError(f"{model!r} names no LLM. Use openai:NAME, hf:ID_OR_FOLDER, or add --base-url.")
    key = os.environ.get(key_variable(base_url), "").strip()
    if not (key.isascii() and key.isprintable()):
        raise InputError(f"{key_variable(base_url)} holds characters that no key has. Copy the key again.")
    if base_url is None:
        openai_url()
        if not key:
            raise InputError(f"{model} needs a key. Set OPENAI_API_KEY.")


def _check_url(url: str) -> None:
    try:
        parts = urlsplit(url)
        is_url = (
            parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and url.isprintable()
        )
    except ValueError:
        is_url = False
    if not is_url or parts.query or parts.username:
        raise InputError(
            "--base-url must look like http://localhost:8000/v1, with any key in THREEQ_API_KEY instead."
        )
