"""Telling apart a fault that may pass, one that spoils a row, and one that ends the run."""

import re
import time
from collections.abc import Iterator
from contextlib import suppress
from email.utils import parsedate_to_datetime

from langchain_core.exceptions import ContextOverflowError

from threeq.core import ModelError

from .endpoint import Endpoint

_OVERFLOW = re.compile(
    r"context[ _](length|size|window)|maximum model length|too many tokens|(prompt|input) is too long",
    re.IGNORECASE,
)
_CROWDED = "Context size has been exceeded"
# OpenAI's 429 for a call that alone is over the tokens allowed in a minute.
_OVER_THE_RATE = "Request too large"
_SPENT = re.compile(r"insufficient_quota|credit_balance_exhausted|(spend|usage)_limit_exceeded")
_UNKNOWN_MODEL = re.compile(
    r"model_not_found|(unknown|invalid|no such) model|not a valid model|is pinned to"
    r"|\bmodel\b.{0,100}(not found|does not exist)",
    re.IGNORECASE,
)
# Gemini and xAI answer a wrong key with 400.
_WRONG_KEY = re.compile(r"(valid|incorrect) api[ _]key|api[ _]key (not valid|invalid|expired)", re.IGNORECASE)
# By name, since each provider's SDK brings its own copy of httpx.
_NEVER_CONNECTED = {"ConnectError", "ConnectTimeout", "ConnectionRefusedError", "ProxyError"}
_CONNECTION_LOST = {"TransportError", "ConnectionError", "TimeoutError"}
_LONGEST_RETRY_AFTER = 600  # seconds; a longer one means a day's or an hour's allowance is spent


class RowError(Exception):
    """This text cannot be answered; others can."""


class TooLongError(RowError):
    """The dialogue does not fit in the model's context."""


class RejectedError(RowError):
    """The server found fault with the request."""


class PassingError(Exception):
    """The same call may work later."""

    def __init__(self, message: str, status: int | None = None, retry_after: float = 0) -> None:
        super().__init__(message)
        self.status, self.retry_after = status, retry_after


class CrowdedError(PassingError):
    """llama.cpp's calls share one context, and all of them fail when together they fill it."""


def classify(error: Exception, endpoint: Endpoint, reached: bool) -> Exception:
    """Our error for a chat model's. `reached` says whether the model has answered before."""
    status: int | None = getattr(error, "status_code", None)
    said, whole = _one_line(error, endpoint), f"{error} {getattr(error, 'body', '')}"
    if final := _final(error, status, whole, endpoint, reached):
        return ModelError(f"{endpoint.place} {final[0]} ({said}). {final[1]}")
    if _kinds(error) & _NEVER_CONNECTED and not reached:
        return ModelError(
            f"cannot reach {endpoint.place} ({said}). Start the server, or check the address and network."
        )
    if _CROWDED in whole:
        return CrowdedError(said, status)
    overflows = _OVER_THE_RATE in whole if status == 429 else _OVERFLOW.search(whole)
    if isinstance(error, ContextOverflowError) or status == 413 or overflows:
        return TooLongError(f"the dialogue overflows its context; lower --max-tokens ({said})")
    if status in (400, 422):
        return RejectedError(said)
    may_pass = status in (408, 409, 429) or (status or 0) >= 500 or _kinds(error) & _CONNECTION_LOST
    if may_pass or getattr(error, "is_retryable", False) or (status is None and endpoint.is_remote):
        return PassingError(said, status, _retry_after(error))
    return RowError(said)


def _final(
    error: Exception, status: int | None, whole: str, endpoint: Endpoint, reached: bool
) -> tuple[str, str] | None:
    """The cause and the remedy, if the server's reply shows that no other text will fare better."""
    # Once the model has answered, a 400 with such words is only quoting the user's text.
    complaint = whole if status == 400 and not reached else ""
    is_denied = status == 401 or (status == 403 and not reached) or _WRONG_KEY.search(complaint)
    if is_denied or "ModelAuthenticationError" in _kinds(error):
        return "refused access", endpoint.key_advice
    if status == 402 or _SPENT.search(complaint if status == 400 else whole):
        return "says that the quota is spent", "Add credit or raise the limit, then run this again."
    if status in (404, 405) or "ModelNotFoundError" in _kinds(error) or _UNKNOWN_MODEL.search(complaint):
        return f"has no model {endpoint.name}", "Check --model, and the /v1 of any --base-url."
    if status and 300 <= status < 400:
        return "redirects elsewhere", "Give the final address as --base-url."
    if (wait := _retry_after(error)) > _LONGEST_RETRY_AFTER:
        return f"asks for a wait of {wait / 60:,.0f} minutes", "Run this again after that."
    return None


def _kinds(error: Exception) -> set[str]:
    return {kind.__name__ for cause in _causes(error) for kind in type(cause).__mro__}


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__


def _one_line(error: Exception, endpoint: Endpoint) -> str:
    body, status = getattr(error, "body", None), getattr(error, "status_code", None)
    if isinstance(body, dict) and body.get("message"):
        message = str(body["message"])
    else:
        message = str(body or (error if status else list(_causes(error))[-1])) or type(error).__name__
    words = "".join(c if c.isprintable() else " " for c in endpoint.redact(message)[:2000]).split()
    return (f"HTTP {status}: " if status else "") + " ".join(words)[:300].rstrip(".")


def _retry_after(error: Exception) -> float:
    """In seconds. The header holds those, or a date."""
    headers = getattr(getattr(error, "response", None), "headers", {})
    with suppress(ValueError):
        return float(headers.get("retry-after-ms", "")) / 1000
    with suppress(ValueError):
        return float(headers.get("retry-after", ""))
    with suppress(ValueError):
        return parsedate_to_datetime(headers.get("retry-after", "")).timestamp() - time.time()
    return 0
