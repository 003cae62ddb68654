"""A past case: a text, its label, who decided it and the dialogue that led there."""

import hashlib
import unicodedata

from pydantic import BaseModel, ConfigDict, Field, field_validator

from threeq.core import MAX_TEXT_CHARS, Polarity, RecalledCase, Turn

PERSON = "person"


class Case(BaseModel):
    """`decided_by` is "person" or an LLM's name. A store holds one case for each text and field."""

    model_config = ConfigDict(frozen=True)

    text: str = Field(max_length=MAX_TEXT_CHARS)
    field: str | None = None
    polarity: Polarity
    decided_by: str = PERSON
    turns: tuple[Turn, ...] = ()

    @field_validator("text")
    @classmethod
    def _not_blank(cls, text: str) -> str:
        if not text.strip():
            raise ValueError("it is blank")
        return text

    @field_validator("field")
    @classmethod
    def _blank_is_none(cls, field: str | None) -> str | None:
        return (field or "").strip() or None

    @property
    def id(self) -> str:
        return text_key(f"{text_key(self.text)} {self.field or ''}")[:16]

    @property
    def by_person(self) -> bool:
        return self.decided_by == PERSON

    def recalled(self, similarity: float) -> RecalledCase:
        """The case as a result lists it."""
        similarity = min(round(similarity, 3), 1.0)
        return RecalledCase(id=self.id, text=self.text, polarity=self.polarity, similarity=similarity)


def text_key(text: str) -> str:
    """Equal for texts that differ only in spacing or Unicode form, which spreadsheets change.

    Case, punctuation and emoji count: "Great." and "Great?" may deserve different labels.
    """
    plain = " ".join(unicodedata.normalize("NFC", text).split())
    return hashlib.blake2b(plain.encode(errors="surrogatepass"), digest_size=16).hexdigest()
