"""The T5 extractor as users meet it: whole texts in, quads with offsets out."""

import threading
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from threeq.core import MAX_TEXT_CHARS, Extraction, InputError, Quad, Query

from ..categories import known_field, readable_category
from ..sentences import extract_by_sentence
from .labels import GENERAL
from .model import QuadModel
from .stored import SHIPPED_T5, StoredModel


class T5Extractor:
    """A `QuadExtractor`. The weights load on first use.

    `categories` narrows one of the model's own sets: a quad of another category gets None.
    """

    def __init__(
        self, folder: Path | None = None, orders: int | None = None, categories: Sequence[str] | None = None
    ) -> None:
        self.folder = folder or SHIPPED_T5
        self.stored = StoredModel.read(self.folder)
        method = self.stored.method
        if orders is not None:
            method = replace(method, decoding=method.decoding.with_orders(orders))
        self.method = method
        self._wanted = {readable_category(name): name for name in categories or ()}
        self._fields = [
            field
            for field, names in self.stored.fields.items()
            if self._wanted.keys() <= {readable_category(name) for name in names if name}
        ]
        if not self._fields:
            raise InputError(
                "T5 knows only the categories that it was trained on, and no field of this model has all of "
                f"{', '.join(self._wanted.values())}. Use --extractor fast, or train on them."
            )
        self._lock = threading.Lock()

    @cached_property
    def model(self) -> QuadModel:
        return self.stored.load()

    def extract(self, queries: Sequence[Query]) -> list[Extraction]:
        with self._lock:
            errors = [self._refusal(query.text) for query in queries]
            readable = [query for query, error in zip(queries, errors, strict=True) if not error]
            found = iter(extract_by_sentence(readable, self._sentence_quads))
        return [Extraction(None, error) if error else Extraction(next(found)) for error in errors]

    def field_for(self, asked: str | None) -> str | None:
        """The model's field whose categories apply to a text of the field asked for, if one does."""
        if field := known_field(asked, self._fields):
            return field
        if GENERAL in self._fields:
            return GENERAL
        return self._fields[0] if self._wanted or (not asked and len(self._fields) == 1) else None

    def _refusal(self, text: str) -> str | None:
        if len(text) > MAX_TEXT_CHARS:
            return f"the text is longer than {MAX_TEXT_CHARS:,} characters"
        if not self.model.vocabulary.can_read(text):
            return "the T5 extractor reads English only; for Chinese, use --extractor fast"
        return None

    def _sentence_quads(self, sentences: list[Query]) -> list[list[Quad]]:
        fields = [self.field_for(sentence.field) for sentence in sentences]
        asked = [
            Query(sentence.text, self._fields[0] if field is None else field)
            for sentence, field in zip(sentences, fields, strict=True)
        ]
        return [
            self._with_shown_categories(quads, known=field is not None)
            for quads, field in zip(self.model.quads(asked, self.method.decoding), fields, strict=True)
        ]

    def _with_shown_categories(self, quads: list[Quad], known: bool) -> list[Quad]:
        distinct: dict[object, Quad] = {}
        for quad in quads:
            category = quad.category if known else None
            if category and self._wanted:
                category = self._wanted.get(readable_category(category))
            key = (quad.aspect, quad.opinion, category, quad.polarity)
            distinct.setdefault(key, quad.model_copy(update={"category": category}))
        return list(distinct.values())
