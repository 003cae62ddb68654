"""One method's answer to one labelled text: all that scoring needs, and the transcript behind it."""

from pydantic import BaseModel

from threeq.chains import FOLLOW_UP
from threeq.core import Polarity, PolarityExample, RecalledCase, Turn, Usage


class Prediction(BaseModel):
    key: str  # differs whenever the row, the method or anything that changes its answer does
    method: str
    model: str
    row: int
    gold: PolarityExample
    seen_in_training: bool
    polarity: Polarity | None
    confidence: float | None
    decided_by: str | None
    error: str | None
    cases: list[RecalledCase]
    dialogue: list[Turn]
    usage: Usage
    seconds: float  # since the answer before it, so that a method's add up to its running time

    @property
    def followed_up(self) -> bool:
        return any(turn.question == FOLLOW_UP for turn in self.dialogue)

    @property
    def unreadable(self) -> bool:
        """The model had its say, twice, and gave no label."""
        return self.polarity is None and self.followed_up

    @property
    def failed(self) -> bool:
        """The model gave no answer. Only these rows are asked again, so that no method gets a second try."""
        return self.polarity is None and not self.followed_up
