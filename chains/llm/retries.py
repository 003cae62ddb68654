"""How often a call that met a passing fault is made again, and after how long."""

import random
from collections.abc import Callable

from tenacity import RetryCallState, Retrying, retry_if_exception_type

from .faults import PassingError

_ATTEMPTS = 7
_RATE_LIMITED_ATTEMPTS = 20
_FIRST_WAIT = 0.5  # seconds; it doubles each time
_LONGEST_WAIT = 60


def retrying(sleep: Callable[[float], None], others_get_through: Callable[[], bool]) -> Retrying:
    """A rate limit that lets other calls through will let this one through too, so it gets more attempts."""

    def give_up(state: RetryCallState) -> bool:
        if state.attempt_number < _ATTEMPTS:
            return False
        is_queueing = _fault(state).status == 429 and others_get_through()
        return not is_queueing or state.attempt_number >= _RATE_LIMITED_ATTEMPTS

    return Retrying(sleep, give_up, _back_off, retry_if_exception_type(PassingError), reraise=True)


def _back_off(state: RetryCallState) -> float:
    doubled: float = min(_FIRST_WAIT * 2 ** (state.attempt_number - 1), _LONGEST_WAIT)
    return max(doubled * random.uniform(0.75, 1.25), _fault(state).retry_after)


def _fault(state: RetryCallState) -> PassingError:
    fault = state.outcome and state.outcome.exception()
    assert isinstance(fault, PassingError)
    return fault
