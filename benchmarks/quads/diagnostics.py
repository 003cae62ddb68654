"""One T5 model's weights, asked in different ways.

Only here do gold labels reach a prompt at test time. The paper's released code does that, and
new text has no labels, so such a score is a diagnostic and never the model's result.
"""

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from threeq.asqp_model import Decoding, Hint, Method, QuadModel, T5Extractor, quad_score, vote
from threeq.core import InputError, Quad, QuadExample, Query

GOLD_HINTS = "gold pseudo-tokens (diagnostic)"
Row = dict[str, Any]


def as_known_to(extractor: T5Extractor, examples: Sequence[QuadExample]) -> list[QuadExample]:
    """The examples under the model's own names for their fields."""
    fields = {example.field: extractor.field_for(example.field) for example in examples}
    if unknown := [str(field) for field, known in fields.items() if known is None]:
        raise InputError(f"this model was not trained on the field {unknown[0]}. Name one with --field.")
    return [replace(example, field=fields[example.field]) for example in examples]


def scores(predicted: Sequence[Sequence[Quad]], examples: Sequence[QuadExample]) -> Row:
    score = quad_score(predicted, [example.quads for example in examples])
    return {"precision": score.precision, "recall": score.recall, "f1": score.f1}


def queries(examples: Sequence[QuadExample]) -> list[Query]:
    return [Query(example.text, example.field) for example in examples]


def gold_hinted_quads(
    model: QuadModel, examples: Sequence[QuadExample], decoding: Decoding
) -> list[list[Quad]]:
    groups = [
        [replace(prompt, hint=Hint.of(example.quads)) for prompt in model.prompts(query, decoding.orders)]
        for example, query in zip(examples, queries(examples), strict=True)
    ]
    replies = iter(model.answer([prompt for group in groups for prompt in group], decoding))
    return [vote([next(replies).quads for _ in group], decoding.threshold) for group in groups]


def compare_hints(model: QuadModel, method: Method, examples: Sequence[QuadExample]) -> Iterator[Row]:
    """Each way of doing without labels that the model's training allows, then gold pseudo-tokens."""
    if method.training.hinted == 0:
        raise InputError("this model was trained without pseudo-tokens, so there is nothing to compare.")
    for hints in method.training.hint_strategies:
        predicted = model.quads(queries(examples), replace(method.decoding, hints=hints))
        yield {"prompt": f"text alone: {hints}", **scores(predicted, examples)}
    yield {"prompt": GOLD_HINTS, **scores(gold_hinted_quads(model, examples, method.decoding), examples)}


def vote_curve(model: QuadModel, method: Method, examples: Sequence[QuadExample]) -> Iterator[Row]:
    """Scores for each number of orders m with its default threshold, then for each threshold k."""
    started = time.perf_counter()
    views = model.views(queries(examples), method.decoding)
    most = method.decoding.orders
    seconds_an_order = (time.perf_counter() - started) / most
    for orders, threshold in [
        *((m, method.decoding.with_orders(m).threshold) for m in range(1, most + 1)),
        *((most, k) for k in range(1, most + 1)),
    ]:
        predicted = [vote(each[:orders], threshold) for each in views]
        yield {
            "orders": orders,
            "threshold": threshold,
            **scores(predicted, examples),
            "seconds": orders * seconds_an_order,
        }
