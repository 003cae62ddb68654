"""The quad paper's tables and figures as lists of runs, with the F1 that it reports for each."""

from dataclasses import dataclass, field
from typing import Any

PAPER_SETS = ("acos-laptop", "acos-rest", "rest15", "rest16")
_MVP = {"paired": 0, "hinted": 0, "hints": "emit"}


@dataclass(frozen=True)
class Variant:
    """One row of a table. `quoted` follows `PAPER_SETS`, and `reading` names one of a run's scores."""

    label: str
    switches: dict[str, Any] = field(default_factory=dict)
    quoted: tuple[float, ...] = ()
    reading: str = "default"
    share: str = ""  # of the training set, such as "5pct"


@dataclass(frozen=True)
class Experiment:
    variants: list[Variant]
    sets: tuple[str, ...] = PAPER_SETS
    seeds: int = 5


_FIVE_ORDERS = Variant("5 orders", {"orders": 5}, (47.74, 63.02, 52.87, 61.76))
_ALL_ORDERS = Variant("15 orders", {"orders": 15}, (48.74, 64.12, 51.61, 61.85))
EXPERIMENTS = {
    "table1": Experiment([_FIVE_ORDERS, _ALL_ORDERS]),
    "table2": Experiment(
        [
            Variant("1%, MvP", _MVP, (14.63, 16.70, 14.02, 17.88), share="1pct"),
            Variant("1%", {}, (11.01, 18.88, 16.16, 20.42), share="1pct"),
            Variant("5%, MvP", _MVP, (27.01, 32.31, 26.57, 37.67), share="5pct"),
            Variant("5%", {}, (33.54, 44.77, 30.44, 38.87), share="5pct"),
            Variant("10%, MvP", _MVP, (32.01, 42.38, 31.48, 42.91), share="10pct"),
            Variant("10%", {}, (38.21, 46.27, 37.99, 48.26), share="10pct"),
        ],
        seeds=1,
    ),
    "table3": Experiment(
        [
            Variant("whole method", {}, _FIVE_ORDERS.quoted),
            Variant("without pairing", {"paired": 0}, (45.02, 61.05, 50.79, 58.91)),
            Variant("without pseudo-tokens", {"hinted": 0, "hints": "emit"}, (46.00, 61.14, 49.34, 60.93)),
            Variant("without constraints", {}, (47.17, 62.72, 51.28, 60.95), reading="unconstrained"),
            Variant("without pairing and pseudo-tokens (MvP)", _MVP),
        ]
    ),
    "table5": Experiment(
        [_ALL_ORDERS, Variant("without <null>", {"orders": 15, "null_token": False}, (46.82, 63.96))],
        PAPER_SETS[:2],
    ),
    "table9": Experiment(
        [
            Variant("prompt after the text", {"position": "post"}, (47.74, 63.02)),
            Variant("prompt before the text", {"position": "pre"}, (47.92, 62.58)),
        ],
        PAPER_SETS[:2],
    ),
    "orders": Experiment([Variant(f"m = {m}", {"orders": m}) for m in range(1, 16, 2)], seeds=1),
    "threshold": Experiment(
        [Variant(f"k = {k}", {"orders": 15}, reading=f"k={k}") for k in range(1, 16)], PAPER_SETS[:2], seeds=1
    ),
}
