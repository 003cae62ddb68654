"""Telling apart a fault that may pass, one that spoils a row, and one that ends the run."""

import re
from collections.abc import Iterator

from langchain_core.exceptions import ContextOverflowError

from threeq.core import ModelError

from .endpoint import Endpoint

_OVERFLOW = re.compile(
    r"context[ _](length|size|window)|maximum model length|too many tokens|(prompt|input) is too long",
    re.IGNORECASE,
)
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


def classify(error: Exception, endpoint: Endpoint, reached: bool) -> Exception:
    """Our error for a chat model's. `reached` says whether the model has answered before."""
    status: int | None = getattr(error, "status_code", None)
    said, place = _one_line(error, endpoint), endpoint.place
    whole = f"{error} {getattr(error, 'body', '')}"
    kinds = {kind.__name__ for cause in _causes(error) for kind in type(cause).__mro__}
    # Once the model has answered, a 400 with such words is only quoting the user's text.
    complaint = whole if status == 400 and not reached else ""
    is_denied = status == 401 or (status == 403 and not reached) or _WRONG_KEY.search(complaint)
    if is_denied or "ModelAuthenticationError" in kinds:
        return ModelError(f"{place} refused access ({said}). {endpoint.key_advice}")
    if status == 402 or "insufficient_quota" in whole:
        return ModelError(f"the quota at {place} is spent ({said}). Add credit, then run this again.")
    if status in (404, 405) or "ModelNotFoundError" in kinds or _UNKNOWN_MODEL.search(complaint):
        return ModelError(
            f"{place} has no model {endpoint.name} ({said}). Check --model, and the /v1 of any --base-url."
        )
    if status and 300 <= status < 400:
        return ModelError(f"{place} redirects elsewhere ({said}). Give the final address as --base-url.")
    if (
        isinstance(error, ContextOverflowError)
        or status == 413
        or (status != 429 and _OVERFLOW.search(whole))
    ):
        return TooLongError(f"the dialogue overflows its context; lower --max-tokens ({said})")
    if kinds & _NEVER_CONNECTED and not reached:
        return ModelError(
            f"cannot reach {place} ({said}). Start the server, or check the address and network."
        )
    if status in (400, 422):
        return RejectedError(said)
    may_pass = status in (408, 409, 429) or (status or 0) >= 500 or kinds & _CONNECTION_LOST
    if may_pass or getattr(error, "is_retryable", False) or (status is None and endpoint.is_remote):
        return PassingError(said, status, _retry_after(error))
    return RowError(said)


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
    headers = getattr(getattr(error, "response", None), "headers", {})
    try:
        return float(headers.get("retry-after", 0))
    except ValueError:  # a date; the usual back-off will do
        return 0
