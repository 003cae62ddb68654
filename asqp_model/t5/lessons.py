"""From labelled reviews to training steps: pairs, a fresh order each time, and gold pseudo-tokens."""

import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from threeq.core import QuadExample, shuffled_batches

from ..pairing import pair_reviews
from .answers import write_answer
from .grammar import Grammar
from .labels import GENERAL, Fields, Labels
from .method import Method, element_orders
from .network import Network
from .prompts import Hint, source_tokens
from .vocabulary import START, Tokens, Vocabulary


@dataclass(frozen=True)
class Lesson:
    reviews: tuple[QuadExample, ...]
    order: str
    hinted: bool


def plan_batches(
    epochs: Sequence[Sequence[QuadExample]], fields: Fields, method: Method
) -> list[list[Lesson]]:
    rng = random.Random(method.training.seed)
    return [
        batch
        for examples in epochs
        for batch in shuffled_batches(
            list(_lessons(examples, fields, method, rng)), _length, method.training.batch_size, rng
        )
    ]


def _lessons(
    examples: Sequence[QuadExample], fields: Fields, method: Method, rng: random.Random
) -> Iterator[Lesson]:
    shuffled = rng.sample(examples, len(examples))
    paired = round(method.training.paired * len(shuffled))
    for reviews in pair_reviews(shuffled[:paired], rng) + [(review,) for review in shuffled[paired:]]:
        orders = element_orders(method.prompting.orders, bool(fields[reviews[0].field or GENERAL]))
        weights = [1 / n if method.training.favour_first_orders else 1 for n in range(1, len(orders) + 1)]
        yield Lesson(reviews, rng.choices(orders, weights)[0], rng.random() < method.training.hinted)


def _length(lesson: Lesson) -> int:
    return sum(len(review.text) for review in lesson.reviews)


class Learner(nn.Module):
    """Gives the loss of a batch of lessons: the mean negative log-likelihood of their answers."""

    def __init__(
        self, network: Network, vocabulary: Vocabulary, labels: Mapping[str, Labels], method: Method
    ) -> None:
        super().__init__()
        self.network = network
        self._vocabulary, self._labels, self._method = vocabulary, labels, method

    def forward(self, lessons: Sequence[Lesson]) -> Tensor:
        sources, answers, grammars = zip(*map(self._encode, lessons), strict=True)
        outputs = self.network.feed(
            self.network.start(sources), [(START, *answer[:-1]) for answer in answers]
        )
        wanted = [token for answer in answers for token in answer]
        allowed = None
        if self._method.training.constrained_loss:
            allowed = [step for pair in zip(grammars, answers, strict=True) for step in _walk(*pair)]
            wanted = [step.index(token) for step, token in zip(allowed, wanted, strict=True)]
        log_probs = self.network.log_probs(outputs, allowed)
        return nn.functional.nll_loss(log_probs, torch.tensor(wanted, device=outputs.device))

    def _encode(self, lesson: Lesson) -> tuple[Tokens, Tokens, Grammar]:
        labels = self._labels[lesson.reviews[0].field or GENERAL]
        reviews = [(self._vocabulary.read(review.text), review.quads) for review in lesson.reviews]
        prompted = [(sentence, Hint.of(quads) if lesson.hinted else None) for sentence, quads in reviews]
        return (
            source_tokens(labels.prefix, prompted, lesson.order, self._method.prompting),
            write_answer(reviews, lesson.order, labels),
            Grammar([sentence for sentence, _ in reviews], lesson.order, labels),
        )


def _walk(grammar: Grammar, answer: Tokens) -> Iterator[list[int]]:
    for token in answer:
        yield grammar.allowed
        grammar.advance(token)
