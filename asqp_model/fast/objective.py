"""What teaches the encoder quads: its batches, its loss and its dev score."""

import random
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import islice, product

import torch
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy, pad

from threeq.core import (
    POLARITIES,
    EncodedBatch,
    EncoderNetwork,
    Floats,
    Quad,
    QuadExample,
    autocast,
    batches_by_tokens,
    shuffled_batches,
    width,
)

from ..categories import category_sets
from ..scoring import quad_f1
from .decoding import Labelling, decode, likely_terms
from .heads import category_logits, pair_scores, span_logits, standardised
from .spans import IMPLICIT, Pair, SpanTable

_MAX_NAMES = 32  # each is encoded at every step
_MAX_FALSE_TERMS = 3
# In a finer set the next best name is nearly right, so it should not lose to "none".
_COARSE_SET = 20


@dataclass(frozen=True)
class QuadBatch:
    """Examples of one field, with the category names that they choose among."""

    examples: Sequence[QuadExample]
    names: Sequence[str]
    style: int

    def loss(self, network: EncoderNetwork) -> torch.Tensor:
        return self.loss_on(network.encode([example.text for example in self.examples]), network)

    def loss_on(self, encoded: EncodedBatch, network: EncoderNetwork) -> torch.Tensor:
        heads = dict(network.heads)
        states = standardised(encoded.states[encoded.mask.bool()], heads)
        table = SpanTable.of([example.text for example in self.examples], encoded.tokens)
        gold = {
            table.pair_of(text, quad): quad
            for text, example in enumerate(self.examples)
            for quad in example.quads
        }
        spans = span_logits(states, table, self.style, heads).float()
        is_term = torch.zeros_like(spans)
        for kind in (0, 1):
            is_term[[pair[kind + 1] for pair in gold if pair[kind + 1] != IMPLICIT], kind] = 1
        # The labelled pairs come first.
        pairs = list(
            dict.fromkeys([*gold, *_candidates(table, gold, spans.detach().sigmoid().cpu().numpy())])
        )
        scores = pair_scores(states, table, pairs, self.style, heads)
        is_link = spans.new_tensor([pair in gold for pair in pairs])
        polarities = spans.new_tensor([POLARITIES.index(quad.polarity) for quad in gold.values()]).long()
        total = (
            binary_cross_entropy_with_logits(spans, is_term, reduction="sum") / 2
            + binary_cross_entropy_with_logits(scores.link.float(), is_link, reduction="sum") / 2
            + cross_entropy(scores.polarity[: len(gold)].float(), polarities, reduction="sum") / 2
            + self._category_loss(scores.topic[: len(gold)], list(gold.values()), network) / 2
        )
        return total / max(len(self.examples), len(gold))

    def _category_loss(
        self, topics: torch.Tensor, quads: list[Quad], network: EncoderNetwork
    ) -> torch.Tensor:
        known = {index: self.names.index(q.category) for index, q in enumerate(quads) if q.category}
        if not known:
            return topics.new_zeros(())
        name_states = network.encode(self.names).means()
        with torch.autocast(topics.device.type, enabled=False):  # bfloat16 is too coarse for cosines
            logits = category_logits(topics[list(known)].float(), name_states.float(), dict(network.heads))
        logits = pad(logits, (0, 1))  # the last class is "none of them"
        labels = logits.new_tensor(list(known.values())).long()
        loss = cross_entropy(logits, labels, reduction="sum")
        if len(self.names) <= _COARSE_SET:
            others = logits.scatter(1, labels[:, None], -torch.inf)
            loss = loss + 0.2 * cross_entropy(
                others, torch.full_like(labels, len(self.names)), reduction="sum"
            )
        return loss


def _candidates(table: SpanTable, gold: Mapping[Pair, Quad], probabilities: Floats) -> list[Pair]:
    """All pairings of the labelled terms and of the false ones that the span head now proposes."""
    pairs: list[Pair] = []
    for text in range(len(table.texts)):
        terms = []
        for kind in (0, 1):
            true = sorted({pair[kind + 1] for pair in gold if pair[0] == text} - {IMPLICIT})
            proposed = likely_terms(table, text, probabilities[:, kind])
            false = (r for r in proposed if not table.overlapping(true, table.start[r], table.end[r]).any())
            terms.append([IMPLICIT, *true, *islice(false, _MAX_FALSE_TERMS)])
        pairs += [(text, aspect, opinion) for aspect, opinion in product(*terms)]
    return pairs


@torch.no_grad()
def standardise_new_heads(network: EncoderNetwork, examples: Sequence[QuadExample]) -> None:
    if not network.heads["state_gain"].any():
        sample = random.Random(0).sample(examples, min(64, len(examples)))
        with autocast():
            encoded = network.encode([example.text for example in sample])
        states = encoded.states[encoded.mask.bool()].float()
        network.heads["state_centre"].copy_(states.mean(0))
        network.heads["state_gain"].copy_(0.5 / states.std(0))


def quad_batches(
    network: EncoderNetwork,
    examples: Sequence[QuadExample],
    styles: Mapping[str, int],
    size: int,
    rng: random.Random,
) -> list[QuadBatch]:
    categories, length = category_sets(examples), network.token_counter(examples)
    batches = []
    for field, same_field in _by_field(examples).items():
        for batch in shuffled_batches(same_field, length, size, rng):
            needed = sorted({quad.category for example in batch for quad in example.quads if quad.category})
            others = [name for name in categories.get(field, ()) if name not in needed]
            rivals = rng.sample(others, min(len(others), max(8, _MAX_NAMES - len(needed))))
            batches.append(QuadBatch(batch, needed + rivals, styles.get(field or "", 0)))
    rng.shuffle(batches)
    return batches


def dev_quad_f1(
    network: EncoderNetwork,
    examples: Sequence[QuadExample],
    categories: Mapping[str | None, Sequence[str]],
    styles: Mapping[str, int],
) -> float:
    heads = {name: weight.detach().cpu().numpy() for name, weight in network.heads.items()}
    predicted, gold = [], []
    for field, same_field in _by_field(examples).items():
        names = categories.get(field, ())
        name_states = network.encode(names).means().float().cpu().numpy() if names else None
        labelling = Labelling(names, name_states, styles.get(field or "", 0))
        for batch in batches_by_tokens(same_field, lambda example: width(example.text), 4000):
            encoded = network.encode(texts := [example.text for example in batch])
            states = encoded.states[encoded.mask.bool()].float().cpu().numpy()
            predicted += decode(texts, encoded.tokens, states, labelling, heads)
            gold += [example.quads for example in batch]
    return quad_f1(predicted, gold)


def _by_field(examples: Sequence[QuadExample]) -> dict[str | None, list[QuadExample]]:
    fields = defaultdict(list)
    for example in examples:
        fields[example.field].append(example)
    return fields
