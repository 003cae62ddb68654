"""Greedy decoding of many prompts at once, spending steps only where there is a choice."""

from collections.abc import Sequence

from threeq.core import batches_by_tokens

from .grammar import Grammar
from .network import Network
from .vocabulary import END, SEPARATOR, START, Tokens

_BATCH_TOKENS = 4096
# Room for a quad on every third word of a sentence. Only an answer that has run away gets there.
_ANSWER_TOKENS_PER_SOURCE_TOKEN = 6


class Answer:
    """One prompt and the tokens written for it so far. Without a grammar any token may come next."""

    def __init__(self, source: Tokens, grammar: Grammar | None) -> None:
        self.source, self.grammar = source, grammar
        self.tokens: list[int] = []
        self.log_probs: list[float] = []
        self.done = False
        self._quads: set[Tokens] = set()
        self._quad_start = 0

    @property
    def allowed(self) -> list[int]:
        return self.grammar.allowed if self.grammar else []

    def append(self, token: int, log_prob: float = 0.0) -> None:
        if token == SEPARATOR:
            quad = tuple(self.tokens[self._quad_start :])
            self.done = quad in self._quads  # greedy decoding that repeats itself goes on for ever
            self._quads.add(quad)
            self._quad_start = len(self.tokens) + 1
        self.tokens.append(token)
        self.log_probs.append(log_prob)
        self.done |= token == END or len(self.tokens) > _ANSWER_TOKENS_PER_SOURCE_TOKEN * len(self.source)
        if self.grammar:
            self.grammar.advance(token)


def decode(network: Network, answers: Sequence[Answer]) -> None:
    """Write every answer to its end. All of them have a grammar, or none."""
    for batch in batches_by_tokens(answers, lambda answer: len(answer.source), _BATCH_TOKENS):
        _decode_batch(network, batch)


def _decode_batch(network: Network, batch: list[Answer]) -> None:
    decoder = network.start([answer.source for answer in batch])
    unread = [[START] for _ in batch]
    while active := [row for row, tokens in enumerate(unread) if tokens]:
        # A finished row costs only its attention, so the caches are not copied for each one.
        if len(active) <= 0.7 * len(batch):
            decoder.keep(active)
            batch, unread = [batch[row] for row in active], [unread[row] for row in active]
            continue
        outputs = network.feed(decoder, unread, last_only=True)
        allowed = [batch[row].allowed for row in active] if batch[0].grammar else None
        log_probs, choices = network.log_probs(outputs, allowed).max(-1)
        for row, choice, log_prob in zip(active, choices.tolist(), log_probs.tolist(), strict=True):
            answer = batch[row]
            unread[row] = _extend(answer, answer.allowed[choice] if allowed else choice, log_prob)


def _extend(answer: Answer, token: int, log_prob: float) -> list[int]:
    """Append the token and those that it forces. Returns what the decoder has to read next."""
    start = len(answer.tokens)
    answer.append(token, log_prob)
    while not answer.done and len(answer.allowed) == 1:
        answer.append(answer.allowed[0])
    return [] if answer.done else answer.tokens[start:]
