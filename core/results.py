"""What threeq returns for a text."""

from typing import Any, Literal, Self, get_args

from pydantic import BaseModel, ConfigDict, Field

Polarity = Literal["negative", "neutral", "positive"]
POLARITIES: tuple[Polarity, ...] = get_args(Polarity)


class Span(BaseModel):
    """A stretch of the user's text: `text[start:end]`, counted in Python characters."""

    model_config = ConfigDict(frozen=True)

    text: str
    start: int
    end: int

    @classmethod
    def of(cls, source: str, start: int, end: int) -> Self:
        return cls(text=source[start:end], start=start, end=end)

    def shifted(self, offset: int) -> Self:
        return type(self)(text=self.text, start=self.start + offset, end=self.end + offset)


class Quad(BaseModel):
    """One opinion. A null aspect or opinion is implicit: meant, but not in the text."""

    model_config = ConfigDict(frozen=True)

    aspect: Span | None
    opinion: Span | None
    category: str | None
    polarity: Polarity
    confidence: float | None = None

    def shifted(self, offset: int) -> Self:
        """The same quad in a text that has `offset` more characters in front."""
        spans = {"aspect": self.aspect, "opinion": self.opinion}
        return self.model_copy(update={name: span.shifted(offset) for name, span in spans.items() if span})


class RecalledCase(BaseModel):
    """A past case that the memory found similar to the text."""

    id: str
    text: str
    polarity: Polarity
    similarity: float


class Turn(BaseModel):
    """One question to an LLM and its answer."""

    model_config = ConfigDict(frozen=True)

    question: str
    answer: str


class Usage(BaseModel):
    """What was asked of an LLM. Replies taken from a resumed run's journal are not counted."""

    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(**{name: count + getattr(other, name) for name, count in self})


class Analysis(BaseModel):
    """The result for one text. What could not be answered is null, with the cause in `error`."""

    row: int | None = None
    input: dict[str, Any] = Field(default_factory=dict)
    text: str | None
    field: str | None = None
    polarity: Polarity | None = None
    confidence: float | None = None
    what: str | None = None
    why: str | None = None
    how: str | None = None
    decided_by: str | None = None
    cases: list[RecalledCase] = Field(default_factory=list)
    quads: list[Quad] | None = None
    error: str | None = None
    # For callers in Python; neither is part of the stored result.
    dialogue: list[Turn] = Field(default_factory=list, exclude=True, repr=False)
    usage: Usage = Field(default_factory=Usage, exclude=True, repr=False)

    @property
    def failed(self) -> bool:
        """Whether there was a text and some answer is missing. A blank text is no failure."""
        return self.error is not None and bool(self.text and self.text.strip())
