"""A trained model at work on sentences: prompts in each order, decoding, and the vote."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import torch

from threeq.core import Quad, Query

from .answers import read_answer
from .decoding import Answer, decode
from .grammar import Grammar
from .labels import GENERAL, Fields, Labels, field_labels
from .method import Decoding, Prompting, element_orders
from .network import Network
from .prompts import ALL_HINTS, Hint, source_tokens
from .vocabulary import Sentence, Vocabulary
from .voting import vote


@dataclass(frozen=True)
class Prompt:
    sentence: Sentence
    labels: Labels
    order: str
    hint: Hint | None = None


@dataclass(frozen=True)
class Reply:
    quads: list[Quad]
    log_prob: float


class QuadModel:
    def __init__(
        self, network: Network, vocabulary: Vocabulary, fields: Fields, prompting: Prompting
    ) -> None:
        self.network, self.vocabulary, self.prompting = network, vocabulary, prompting
        self.labels = {field: field_labels(vocabulary, field, names) for field, names in fields.items()}
        self.decode: Callable[[Network, Sequence[Answer]], None] = decode

    def quads(self, sentences: Sequence[Query], decoding: Decoding) -> list[list[Quad]]:
        """Each sentence's field is one of the model's own."""
        return [vote(views, decoding.threshold) for views in self.views(sentences, decoding)]

    def views(self, sentences: Sequence[Query], decoding: Decoding) -> list[list[list[Quad]]]:
        """For each sentence, the quads that each order gives."""
        groups = [self.prompts(sentence, decoding.orders) for sentence in sentences]
        replies = iter(self._without_labels([prompt for group in groups for prompt in group], decoding))
        return [[reply.quads for reply in islice(replies, len(group))] for group in groups]

    def prompts(self, query: Query, orders: int) -> list[Prompt]:
        sentence, labels = self.vocabulary.read(query.text), self.labels[query.field or GENERAL]
        return [Prompt(sentence, labels, order) for order in element_orders(orders, bool(labels.categories))]

    def answer(self, prompts: Sequence[Prompt], decoding: Decoding) -> list[Reply]:
        answers = [
            Answer(
                source_tokens(p.labels.prefix, [(p.sentence, p.hint)], p.order, self.prompting),
                Grammar([p.sentence], p.order, p.labels) if decoding.constrained else None,
            )
            for p in prompts
        ]
        with torch.no_grad():
            self.decode(self.network, answers)
        return [_reply(*pair, decoding.min_opinion) for pair in zip(prompts, answers, strict=True)]

    def _without_labels(self, prompts: list[Prompt], decoding: Decoding) -> list[Reply]:
        if decoding.hints == "score":
            hinted = [[replace(prompt, hint=hint) for prompt in prompts] for hint in ALL_HINTS]
            rivals = zip(*(self.answer(each, decoding) for each in hinted), strict=True)
            return [max(replies, key=lambda reply: reply.log_prob) for replies in rivals]
        replies = self.answer(prompts, decoding)
        if decoding.hints == "predict":
            predicted = [replace(p, hint=Hint.of(r.quads)) for p, r in zip(prompts, replies, strict=True)]
            return self.answer(predicted, decoding)
        return replies


def _reply(prompt: Prompt, answer: Answer, min_opinion: float) -> Reply:
    # The first token is the choice between opening a quad and ending the answer.
    is_sure = math.exp(answer.log_probs[0]) >= min_opinion
    quads = read_answer(tuple(answer.tokens), answer.log_probs, prompt.sentence, prompt.labels)
    return Reply(quads if is_sure else [], sum(answer.log_probs))
