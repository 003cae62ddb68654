"""Named settings of the method, and changing their switches by name."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import fields
from typing import Any, get_type_hints

from pydantic import TypeAdapter, ValidationError

from threeq.core import InputError

from .method import Decoding, Method, Prompting, Training

_SHIPPED_VOTES = 3
_PAPER = {
    "lora_rank": 0,
    "learning_rate": 1e-4,
    "dropout": 0.1,
    "paired": 1.0,
    "hinted": 1.0,
    "favour_first_orders": False,
    "constrained_loss": False,
}
PRESETS: dict[str, dict[str, Any]] = {
    "adapt": {"start": "shipped", "orders": 15, "learning_rate": 3e-4, "epochs": 5, "batch_size": 8},
    "lora": {},
    # The paper's Table 7.
    "paper": _PAPER | {"epochs": 20, "batch_size": 16},
    "paper-1pct": _PAPER | {"epochs": 200, "batch_size": 8},
    "paper-5pct": _PAPER | {"epochs": 100, "batch_size": 8},
    "paper-10pct": _PAPER | {"epochs": 50, "batch_size": 8},
}
# `orders` are those that the model learns, `votes` those that it is asked in.
SWITCHES = {
    "votes" if (part, field.name) == (Decoding, "orders") else field.name: (part, field.name)
    for part in (Prompting, Training, Decoding)
    for field in fields(part)
}


def preset_method(name: str, switches: Mapping[str, Any] | None = None) -> Method:
    if name not in PRESETS:
        raise InputError(f"there is no preset called {name!r}. Choose from {', '.join(PRESETS)}.")
    changed = {switch: _typed(switch, value) for switch, value in (switches or {}).items()}
    values = PRESETS[name] | changed
    orders = values.get("orders", Prompting.orders)
    if name == "adapt":
        values.setdefault("votes", min(orders, _SHIPPED_VOTES))
    elif name.startswith("paper"):
        # An epoch of the paper shows each review in all m orders, and one of ours in a single order.
        values |= {"epochs": values["epochs"] * orders, "votes": orders} | changed
        values.setdefault("threshold", math.ceil(values["votes"] / 2))
    values.setdefault("hints", "score" if values.get("hinted") == 1 else "emit")
    parts: dict[type, dict[str, Any]] = {Prompting: {}, Training: {}, Decoding: {}}
    for switch, value in values.items():
        part, attribute = SWITCHES[switch]
        parts[part][attribute] = value
    return Method(Prompting(**parts[Prompting]), Training(**parts[Training]), Decoding(**parts[Decoding]))


def parse_switches(settings: Iterable[str]) -> dict[str, str]:
    """From the command line: ["null-token=false"] -> {"null_token": "false"}."""
    pairs = (setting.partition("=") for setting in settings)
    return {name.strip().replace("-", "_"): value.strip() for name, _, value in pairs}


def _typed(switch: str, value: Any) -> Any:
    if switch not in SWITCHES:
        raise InputError(f"there is no switch called {switch!r}. Choose from {', '.join(SWITCHES)}.")
    part, attribute = SWITCHES[switch]
    try:
        return TypeAdapter(get_type_hints(part)[attribute]).validate_python(value)
    except ValidationError as error:
        raise InputError(f"{switch} cannot be {value!r}: {error.errors()[0]['msg']}.") from error
