"""The heads that find terms, pair them, and give each pair a polarity and a category.

Data sets differ in how they label (is "very" part of the opinion?), so each head also takes a
`style`: 0 is the common one, and the others are learnt departures from it.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from threeq.core import POLARITIES, Array, unit_rows

from .spans import IMPLICIT, MAX_CUT, MAX_WORDS, Ints, Pair, SpanTable

Heads = Mapping[str, Array]
STYLES = 8
_SPAN_SIZE, _PAIR_SIZE, _NAME_SIZE = 128, 256, 256
_GAPS = np.array([-20, -10, -6, -4, -3, -2, -1, 0, 1, 2, 3, 4, 5, 7, 11, 21])
_FEW_RUNS_ARE_TERMS = -4.0
_CATEGORY_SHARPNESS = 16.0
# A category must be at least this close to an opinion, by cosine, to beat having none.
_NO_CATEGORY = 0.3


def quad_heads(size: int) -> dict[str, tuple[int, ...]]:
    return {
        "state_centre": (size,),
        "state_gain": (size,),
        "span_ends": (size, 2 * _SPAN_SIZE),
        "span_cut_before": (MAX_CUT + 1, _SPAN_SIZE),
        "span_cut_after": (MAX_CUT + 1, _SPAN_SIZE),
        "span_words": (MAX_WORDS, _SPAN_SIZE),
        "span_style": (STYLES, _SPAN_SIZE),
        "span_kind": (_SPAN_SIZE, 2),
        **{
            f"pair_{term}_{end}": (size, _PAIR_SIZE)
            for term in ("aspect", "opinion")
            for end in ("first", "last")
        },
        "pair_gap": (len(_GAPS) + 4, _PAIR_SIZE),
        "pair_style": (STYLES, _PAIR_SIZE),
        "pair_match": (_PAIR_SIZE, 1),
        "pair_link": (_PAIR_SIZE, 1),
        "pair_polarity": (_PAIR_SIZE, len(POLARITIES)),
        "pair_topic": (_PAIR_SIZE, _NAME_SIZE),
        "name_topic": (size, _NAME_SIZE),
    }


@dataclass(frozen=True)
class PairScores:
    link: Array  # the logit that the aspect and the opinion make a quad
    polarity: Array
    topic: Array  # to be compared with categories' names


def standardised(states: Array, heads: Heads) -> Array:
    """What the heads read. The encoder's own states are mostly one constant, which slows learning."""
    return (states - heads["state_centre"]) * heads["state_gain"]


def span_logits(states: Array, table: SpanTable, style: int, heads: Heads) -> Array:
    """For each run of words, the logits that it is an aspect and that it is an opinion."""
    ends = states @ heads["span_ends"]
    hidden = ends[:, :_SPAN_SIZE][table.first_token] + ends[:, _SPAN_SIZE:][table.last_token]
    # All combinations of the small features are summed first, which saves two passes over the runs.
    shapes = heads["span_cut_before"][:, None, None] + heads["span_cut_after"][:, None] + heads["span_words"]
    shapes = (shapes + heads["span_style"][style]).reshape(-1, _SPAN_SIZE)
    hidden += shapes[(table.cut_before * (MAX_CUT + 1) + table.cut_after) * MAX_WORDS + table.words]
    return hidden.clip(min=0) @ heads["span_kind"] + _FEW_RUNS_ARE_TERMS


def pair_scores(
    states: Array, table: SpanTable, pairs: Sequence[Pair], style: int, heads: Heads
) -> PairScores:
    text, aspect_row, opinion_row = np.array(pairs).T
    aspect, opinion = (_end_tokens(table, text, rows) for rows in (aspect_row, opinion_row))
    aspect_vector, opinion_vector = (
        _project(states, first, heads[f"pair_{term}_first"])
        + _project(states, last, heads[f"pair_{term}_last"])
        for term, (first, last) in (("aspect", aspect), ("opinion", opinion))
    )
    tokens_apart = (opinion[0] - aspect[1]).clip(min=0) - (aspect[0] - opinion[1]).clip(min=0)
    implicit = (aspect_row == IMPLICIT) + 2 * (opinion_row == IMPLICIT)
    gap = np.where(implicit, len(_GAPS) + implicit, np.searchsorted(_GAPS, tokens_apart, side="right"))
    hidden = (aspect_vector + opinion_vector + heads["pair_gap"][gap] + heads["pair_style"][style]).clip(
        min=0
    )
    link = hidden @ heads["pair_link"] + (aspect_vector * opinion_vector) @ heads["pair_match"]
    # Terms and names share a projection, so a name that was never trained on still means something.
    words = sum(_project(states, tokens, heads["name_topic"]) for tokens in (*aspect, *opinion)) / 4
    return PairScores(link[:, 0], hidden @ heads["pair_polarity"], words + hidden @ heads["pair_topic"])


def category_logits(topics: Array, name_states: Array, heads: Heads) -> Array:
    """How well each name fits each pair, on a scale where "none of them" has the logit 0."""
    similarity = unit_rows(topics) @ unit_rows(standardised(name_states, heads) @ heads["name_topic"]).T
    return _CATEGORY_SHARPNESS * (similarity - _NO_CATEGORY)


def _end_tokens(table: SpanTable, text: Ints, rows: Ints) -> tuple[Ints, Ints]:
    first, last = table.text_token[text], table.text_token[text]
    explicit = rows != IMPLICIT
    first[explicit], last[explicit] = table.first_token[rows[explicit]], table.last_token[rows[explicit]]
    return first, last


def _project(states: Array, tokens: Ints, weight: Array) -> Array:
    distinct, places = np.unique(tokens, return_inverse=True)
    return (states[distinct] @ weight)[places]
