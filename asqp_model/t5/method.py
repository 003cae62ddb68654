"""The switches of the method. Each part of the paper can be turned off, for its ablations."""

import math
from dataclasses import dataclass, replace
from typing import Literal, Self

from threeq.core import InputError

# Aspect, Category, Opinion and Sentiment. Orders that start from words of the text come first.
ORDERS = "AOCS OASC ACOS OACS ASOC AOSC OSAC OCAS ACSO ASCO OCSA OSCA CAOS SAOC COAS".split()  # noqa: SIM905

PromptPosition = Literal["pre", "post"]
# How pseudo-tokens are chosen when there are no labels to choose them by:
# emit: the prompt has none, and the decoder writes <null> where a term is implicit;
# predict: a first answer, got in that way, chooses the pseudo-tokens of a second prompt;
# score: every possible prompt is answered, and the likeliest answer is kept.
HintStrategy = Literal["emit", "predict", "score"]


@dataclass(frozen=True, kw_only=True)
class Prompting:
    """What a model's prompts look like, in training and ever after."""

    orders: int = 5
    position: PromptPosition = "post"
    null_token: bool = True

    def __post_init__(self) -> None:
        if not 1 <= self.orders <= len(ORDERS):
            raise InputError(f"orders must be from 1 to {len(ORDERS)}, not {self.orders}.")


@dataclass(frozen=True, kw_only=True)
class Decoding:
    """How a trained model is asked. `threshold` is the paper's k; see `vote` for what None means."""

    orders: int = 1
    threshold: int | None = None
    constrained: bool = True
    hints: HintStrategy = "emit"
    # An order gives no quads unless it is this sure that there are any. 0 is plain greedy decoding.
    min_opinion: float = 0.0

    def __post_init__(self) -> None:
        if self.orders < 1:
            raise InputError(f"orders must be at least 1, not {self.orders}.")
        if not 0 <= self.min_opinion < 1:
            raise InputError(f"min_opinion must be at least 0 and below 1, not {self.min_opinion}.")
        if self.threshold is not None and not 1 <= self.threshold <= self.orders:
            raise InputError(
                f"the threshold must be from 1 to the {self.orders} orders, not {self.threshold}."
            )

    def with_orders(self, orders: int) -> Self:
        """A threshold was meant for the old number of orders, so it becomes half of the new one."""
        return replace(self, orders=orders, threshold=self.threshold and math.ceil(orders / 2))


@dataclass(frozen=True, kw_only=True)
class Training:
    """`paired` is the share of reviews that Algorithm 1 gets, `hinted` of prompts with pseudo-tokens."""

    base: str = "google-t5/t5-base"
    start: str = "base"  # or the adapter to go on from: "shipped", or a model's folder
    epochs: int = 8
    batch_size: int = 16
    learning_rate: float = 1e-3
    lora_rank: int = 32  # 0 trains all weights
    dropout: float = 0.0
    paired: float = 0.2
    hinted: float = 0.15
    # The nth order is drawn 1/n as often as the first, so a short run still learns its default well.
    favour_first_orders: bool = True
    # A loss over the tokens that the constraints allow learns faster, but needs them when decoding.
    constrained_loss: bool = True
    seed: int = 0

    def __post_init__(self) -> None:
        for name in ("epochs", "batch_size", "learning_rate"):
            if not 0 < getattr(self, name) < float("inf"):
                raise InputError(f"{name.replace('_', ' ')} must be above 0, not {getattr(self, name)}.")
        for name in ("paired", "hinted", "dropout"):
            if not 0 <= getattr(self, name) <= 1:
                raise InputError(f"{name} must be from 0 to 1, not {getattr(self, name)}.")
        if self.lora_rank < 0:
            raise InputError(f"the LoRA rank must be 0 or more, not {self.lora_rank}.")

    @property
    def hint_strategies(self) -> tuple[HintStrategy, ...]:
        """Those that use only kinds of prompt that the model has seen."""
        if self.hinted in (0, 1):
            return ("score",) if self.hinted else ("emit",)
        return ("emit", "predict", "score")


@dataclass(frozen=True)
class Method:
    prompting: Prompting = Prompting()
    training: Training = Training()
    decoding: Decoding = Decoding()

    def __post_init__(self) -> None:
        if self.decoding.orders > self.prompting.orders:
            raise InputError(
                f"the model learns {self.prompting.orders} orders, so {self.decoding.orders} cannot vote."
            )
        if self.training.constrained_loss and not self.decoding.constrained:
            raise InputError("a model trained with a constrained loss cannot decode without constraints.")
        hinted, hints = self.training.hinted, self.decoding.hints
        if hints not in self.training.hint_strategies:
            raise InputError(f"hints cannot be {hints!r} when {hinted:.0%} of prompts have pseudo-tokens.")


def element_orders(count: int, with_category: bool) -> list[str]:
    """The first `count` orders. Without a category they fall together into five at most."""
    orders = ORDERS if with_category else list(dict.fromkeys(order.replace("C", "") for order in ORDERS))
    return orders[:count]
