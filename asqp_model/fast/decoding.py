"""From the heads' scores to quads."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby, product

import numpy as np

from threeq.core import POLARITIES, Floats, Quad, Tokens, sigmoid

from .heads import category_logits, pair_scores, span_logits, standardised
from .spans import IMPLICIT, Pair, SpanTable

_MIN_RUN, _MIN_TERM, _MIN_READING = 0.02, 0.15, 0.03
# Chosen on dev splits. A pair over _SURE stands on its own, whatever other pairs share its terms.
MIN_CONFIDENCE, _SURE = 0.35, 0.8


@dataclass(frozen=True)
class Labelling:
    """The categories to choose from, with the mean encoding of each name, and the labelling style."""

    names: Sequence[str] = ()
    name_states: Floats | None = None
    style: int = 0
    min_confidence: float = MIN_CONFIDENCE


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
    polarities = scores.polarity.argmax(1).tolist()
    kept = _settled(pairs, polarities, confidence.tolist(), labelling.min_confidence)

    quads: list[list[Quad]] = [[] for _ in texts]
    for index, category in zip(
        kept, _choose_categories(scores.topic[list(kept)], labelling, heads), strict=True
    ):
        text, *rows = pairs[index]
        aspect, opinion = (None if row == IMPLICIT else table.span(text, row) for row in rows)
        polarity, sure = POLARITIES[polarities[index]], round(kept[index], 3)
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


def _settled(
    pairs: list[Pair], polarities: list[int], confidence: list[float], min_confidence: float
) -> dict[int, float]:
    """The pairs to keep, each with the confidence that its opinion is there in some reading.

    "The hinge snapped" may be read as (hinge, snapped), (hinge, implicit) or (implicit, snapped). These
    share the probability of one opinion, so the likeliest is kept if they are likely enough together.
    """
    kept = {}
    readings = (index for index, sure in enumerate(confidence) if sure > _MIN_READING)
    for _, of_text in groupby(readings, key=lambda index: pairs[index][0]):
        # A pair with no term at all says least, so it comes last and gathers no rivals.
        ranked = sorted(of_text, key=lambda i: (max(pairs[i][1:]) == IMPLICIT, -confidence[i]))
        while ranked:
            best, *others = ranked
            alike = (i for i in others if polarities[i] == polarities[best])
            rivals = [i for i in alike if confidence[i] < _SURE and _same_opinion(pairs[best], pairs[i])]
            shares = [confidence[i] for i in (best, *rivals)]
            if sum(shares) >= min_confidence and 2 * confidence[best] >= max(shares):
                kept[best] = min(1.0, sum(shares))
                others = [i for i in others if i not in rivals]
            ranked = others
    return kept


def _same_opinion(first: Pair, second: Pair) -> bool:
    """Whether they differ only in that a term of one is implicit in the other."""
    return all(IMPLICIT in rows or rows[0] == rows[1] for rows in zip(first[1:], second[1:], strict=True))
