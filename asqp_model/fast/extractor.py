"""The fast extractor as users meet it: whole texts in, quads with offsets out."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from threeq.core import Encoder, Encoding, Extraction, Floats, InputError, Quad, QuadExample, Query

from ..categories import known_field
from ..sentences import extract_by_sentence
from .decoding import MIN_CONFIDENCE, Labelling, decode
from .heads import category_logits, pair_scores, standardised
from .spans import SpanTable

_SENTENCES_AT_ONCE = 256
_DECODED_AT_ONCE = 32  # the span head's memory grows with the words in a call


class FastExtractor:
    """A `QuadExtractor` on an encoder with quad heads. `categories` can be any names at all."""

    def __init__(self, encoder: Encoder, categories: Sequence[str] | None = None) -> None:
        if "quads" not in encoder.manifest["heads"]:
            raise InputError(f"{encoder.folder} holds no quad extractor. `threeq train quads` makes one.")
        self._encoder, self._own_categories = encoder, categories
        self.folder = encoder.folder
        self._settings = encoder.manifest["heads"]["quads"]
        self._labellings: dict[str | None, Labelling] = {}

    def extract(self, queries: Sequence[Query]) -> list[Extraction]:
        return [Extraction(quads) for quads in extract_by_sentence(queries, self._sentence_quads)]

    def uncategorised(self, texts: Sequence[str], encodings: Sequence[Encoding]) -> list[list[Quad]]:
        """Quads without categories, doubtful ones too, for texts that the caller has encoded already."""
        return self._decode(texts, encodings, Labelling(min_confidence=MIN_CONFIDENCE / 2))

    def category_logits(self, examples: Sequence[QuadExample]) -> Floats:
        """A row for each labelled quad, a column for each category: to score that head on its own."""
        rows, heads, labelling = [], self._encoder.heads, self._labelling(None)
        for example in filter(lambda example: example.quads, examples):
            [encoding] = self._encoder.encode([example.text])
            table = SpanTable.of([example.text], [encoding.tokens])
            pairs = [table.pair_of(0, quad) for quad in example.quads]
            scores = pair_scores(standardised(encoding.states, heads), table, pairs, labelling.style, heads)
            rows.append(category_logits(scores.topic, labelling.name_states, heads))
        return np.concatenate(rows)

    def _labelling(self, field: str | None) -> Labelling:
        known = known_field(field, self._settings["categories"])
        if known not in self._labellings:
            default = self._settings["categories"].get(known, self._settings["general_categories"])
            names = self._own_categories or default
            states = np.array([encoding.states.mean(0) for encoding in self._encoder.encode(names)])
            self._labellings[known] = Labelling(names, states, self._settings["styles"].get(known, 0))
        return self._labellings[known]

    def _sentence_quads(self, sentences: list[Query]) -> list[list[Quad]]:
        by_field = defaultdict(list)
        for sentence in sentences:
            by_field[known_field(sentence.field, self._settings["categories"])].append(sentence)
        found: dict[Query, list[Quad]] = {}
        for field, same_field in by_field.items():
            for start in range(0, len(same_field), _SENTENCES_AT_ONCE):
                chunk = same_field[start : start + _SENTENCES_AT_ONCE]
                texts = [sentence.text for sentence in chunk]
                found |= zip(
                    chunk,
                    self._decode(texts, self._encoder.encode(texts), self._labelling(field)),
                    strict=True,
                )
        return [found[sentence] for sentence in sentences]

    def _decode(
        self, texts: Sequence[str], encodings: Sequence[Encoding], labelling: Labelling
    ) -> list[list[Quad]]:
        quads = []
        for start in range(0, len(texts), _DECODED_AT_ONCE):
            part = slice(start, start + _DECODED_AT_ONCE)
            tokens = [encoding.tokens for encoding in encodings[part]]
            states = np.concatenate([encoding.states for encoding in encodings[part]])
            quads += decode(texts[part], tokens, states, labelling, self._encoder.heads)
        return quads
