"""From the heads' scores to quads."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from threeq.core import POLARITIES, Floats, Quad, Tokens, sigmoid

from .heads import category_logits, pair_scores, span_logits, standardised
from .spans import IMPLICIT, Pair, SpanTable

_MIN_RUN, _MIN_TERM = 0.02, 0.15
MIN_CONFIDENCE = 0.4  # chosen on the dev splits


@dataclass(frozen=True)
class Labelling:
    """The categories to choose from, with the mean encoding of each name, and the labelling style."""

    names: Sequence[str] = ()
    name_states: Floats | None = None
    style: int = 0


def likely_terms(table: SpanTable, text: int, probabilities: Floats) -> dict[int, float]:
    """Runs that do not overlap, best first. Each also gets the probability of the runs it displaces."""
    own = table.text_rows[text]
    rows = own.start + np.flatnonzero(probabilities[own.start : own.stop] > _MIN_RUN)
    rows = rows[np.argsort(-probabilities[rows], kind="stable")]
    terms = {}
    while len(rows):
        rivals = table.overlapping(rows, table.start[rows[0]], table.end[rows[0]])
        if (probability := float(probabilities[rows[rivals]].sum())) > _MIN_TERM:
            terms[int(rows[0])] = min(1.0, probability)
        rows = rows[~rivals]
    return terms


def decode(
    texts: Sequence[str],
    tokens: Sequence[Tokens],
    states: Floats,
    labelling: Labelling,
    heads: Mapping[str, Floats],
) -> list[list[Quad]]:
    """Each text's quads in reading order. `states` has a row for each token of each text."""
    table, states = SpanTable.of(texts, tokens), standardised(states, heads)
    kinds = sigmoid(span_logits(states, table, labelling.style, heads)).T
    pairs, term_confidence = [], []
    for text in range(len(texts)):
        aspects, opinions = ({IMPLICIT: 1.0, **likely_terms(table, text, kind)} for kind in kinds)
        pairs += [(text, *rows) for rows in product(aspects, opinions)]
        term_confidence += [(a * o) ** 0.5 for a, o in product(aspects.values(), opinions.values())]
    scores = pair_scores(states, table, pairs, labelling.style, heads)
    confidence = sigmoid(scores.link) * np.array(term_confidence)
    kept = _consistent(pairs, confidence.tolist())

    quads: list[list[Quad]] = [[] for _ in texts]
    for index, category in zip(kept, _choose_categories(scores.topic[kept], labelling, heads), strict=True):
        text, *rows = pairs[index]
        aspect, opinion = (None if row == IMPLICIT else table.span(text, row) for row in rows)
        polarity, sure = POLARITIES[scores.polarity[index].argmax()], round(float(confidence[index]), 3)
        quads[text].append(
            Quad(aspect=aspect, opinion=opinion, category=category, polarity=polarity, confidence=sure)
        )
    return [
        sorted(each, key=lambda q: [span.start for span in (q.aspect, q.opinion) if span]) for each in quads
    ]


def _choose_categories(topics: Floats, labelling: Labelling, heads: Mapping[str, Floats]) -> list[str | None]:
    if not labelling.names:
        return [None] * len(topics)
    logits = category_logits(topics, labelling.name_states, heads)
    return [labelling.names[row.argmax()] if row.max() > 0 else None for row in logits]


def _consistent(pairs: list[Pair], confidence: list[float]) -> list[int]:
    """The confident pairs. An opinion is about a named aspect or an implicit one, never both."""
    confident = [index for index, sure in enumerate(confidence) if sure >= MIN_CONFIDENCE]
    is_implicit: dict[tuple[int, int], bool] = {}
    kept = []
    for index in sorted(confident, key=lambda index: -confidence[index]):
        text, aspect, opinion = pairs[index]
        implicit = aspect == IMPLICIT
        if opinion == IMPLICIT or is_implicit.setdefault((text, opinion), implicit) == implicit:
            kept.append(index)
    return kept
