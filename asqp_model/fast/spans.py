"""The stretches of a text that can be an aspect or an opinion, located among the encoder's tokens."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from threeq.core import Quad, Span, Tokens

Ints = NDArray[np.int64]
Pair = tuple[int, int, int]  # a text, and the rows of an aspect and an opinion in it
IMPLICIT = -1  # in place of a row
MAX_WORDS = 12
MAX_CUT = 3
# A Chinese character counts as a word, since one token can hold an aspect and its opinion: "速度快".
_IDEOGRAPHS = r"\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003134f"
_WORD = re.compile(rf"[{_IDEOGRAPHS}]|(?:[^\W_{_IDEOGRAPHS}][\u0300-\u036f]*)+(?:['’]t\b)?", re.IGNORECASE)
# Chinese has no spaces to show where a term may lie, so its clause marks and the particle 的 must.
_CLAUSE_MARK, _NO_START = re.compile("[，。！？；：]"), re.compile("的(?![确士])")


@dataclass(frozen=True)
class SpanTable:
    """Every run of up to MAX_WORDS words in some texts. Each array has one entry a run.

    Tokens are numbered through all the texts, so that the heads take a whole batch in one step.
    """

    texts: Sequence[str]
    text_rows: list[range]  # each text's runs
    text_token: Ints  # each text's opening token, which stands for its implicit terms
    start: Ints
    end: Ints
    first_token: Ints
    last_token: Ints
    cut_before: Ints  # characters of the first token that lie before the run
    cut_after: Ints
    words: Ints

    @classmethod
    def of(cls, texts: Sequence[str], tokens: Sequence[Tokens]) -> "SpanTable":
        text_token = np.cumsum([0, *(len(each.ids) for each in tokens)])[:-1]
        tables = [_runs(*each) for each in zip(texts, tokens, text_token, strict=True)]
        bounds = np.cumsum([0, *(table.shape[1] for table in tables)]).tolist()
        return cls(texts, list(map(range, bounds, bounds[1:])), text_token, *np.concatenate(tables, axis=1))

    def span(self, text: int, row: int) -> Span:
        return Span.of(self.texts[text], int(self.start[row]), int(self.end[row]))

    def overlapping(self, rows: Ints | list[int], start: int, end: int) -> NDArray[np.bool_]:
        return (self.start[rows] < end) & (self.end[rows] > start)

    def pair_of(self, text: int, quad: Quad) -> Pair:
        return text, self._row_of(text, quad.aspect), self._row_of(text, quad.opinion)

    def _row_of(self, text: int, span: Span | None) -> int:
        """The run that fits a labelled span best. A span without a word counts as implicit."""
        rows = np.array(self.text_rows[text], dtype=np.int64)
        if span is None or not len(rows := rows[self.overlapping(rows, span.start, span.end)]):
            return IMPLICIT
        return int(rows[np.argmin(abs(self.start[rows] - span.start) + abs(self.end[rows] - span.end))])


def _runs(text: str, tokens: Tokens, token_offset: int) -> Ints:
    token_start, token_end = np.array(tokens.offsets[1:-1], dtype=np.int64).reshape(-1, 2).T
    words = [match.span() for match in _WORD.finditer(text)] if len(token_start) else []
    start, end = np.array(words, dtype=np.int64).reshape(-1, 2).T
    # The last token that starts at or before a character holds it.
    first_token, last_token = (
        (np.searchsorted(token_start, chars, side="right") - 1).clip(min=0) for chars in (start, end - 1)
    )
    cut_before = (start - token_start[first_token]).clip(0, MAX_CUT)
    cut_after = (token_end[last_token] - end).clip(0, MAX_CUT)
    clause = np.searchsorted([mark.start() for mark in _CLAUSE_MARK.finditer(text)], start)
    room = np.searchsorted(clause, clause, side="right") - np.arange(len(words))
    room[np.isin(start, [particle.start() for particle in _NO_START.finditer(text)])] = 0
    first, more = np.nonzero(np.arange(MAX_WORDS) < room[:, None])
    last, shift = first + more, token_offset + 1
    ends = (start[first], end[last], first_token[first] + shift, last_token[last] + shift)
    return np.stack([*ends, cut_before[first], cut_after[last], more])
