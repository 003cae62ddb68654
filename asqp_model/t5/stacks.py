"""T5's encoder and decoder over ragged rows, on the layers of a transformers model.

The stock forward pass computes on padding and feeds each row one token a step. Here a row takes
any number of tokens in a step: a whole answer in training, a forced run when decoding, or none.
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from .ragged import Ragged


def encode(stack: Any, hidden: Tensor, source: Ragged) -> Tensor:
    positions = torch.arange(source.mask.shape[1], device=hidden.device)
    bias = _position_bias(stack, (positions - positions[:, None])[None], source.mask[:, None])
    hidden = stack.dropout(hidden)
    for block in stack.block:
        own, feed_forward = block.layer
        normed, attention = _normed(own.layer_norm, hidden, bias.dtype), own.SelfAttention
        keys, values = _keys_and_values(attention, normed, source)
        hidden = hidden + own.dropout(_attend(attention, normed, source, keys, values, bias))
        hidden = _feed_forward(feed_forward, hidden, bias.dtype)
    encoded: Tensor = stack.dropout(_normed(stack.final_layer_norm, hidden, bias.dtype))
    return encoded


class Decoder:
    """The decoder for one batch, with the keys and values of its sources and of what it has been fed."""

    def __init__(self, stack: Any, encoded: Tensor, source: Ragged) -> None:
        self._stack = stack
        attentions = [block.layer[1].EncDecAttention for block in stack.block]
        self._source = [_keys_and_values(attention, encoded, source) for attention in attentions]
        self._source_bias = torch.where(source.mask, 0.0, -torch.inf)[:, None, None].to(encoded.dtype)
        nothing = self._source[0][0].detach()[:, :, :0]
        self._past = [(nothing, nothing)] * len(attentions)
        self._fed = torch.zeros_like(source.lengths)

    def step(self, hidden: Tensor, new: Ragged) -> Tensor:
        """The output at each of the new tokens, whose embeddings are `hidden`."""
        places = (new.rows, slice(None), self._fed[new.rows] + new.columns)
        positions = self._fed[:, None] + torch.arange(new.mask.shape[1], device=hidden.device)
        self._fed = self._fed + new.lengths
        longest = int(self._fed.max())
        self._make_room(longest)
        distances = torch.arange(longest, device=hidden.device) - positions[:, :, None]
        bias = _position_bias(self._stack, distances, distances <= 0)
        hidden = self._stack.dropout(hidden)
        for block, (keys, values), source in zip(self._stack.block, self._past, self._source, strict=True):
            own, cross, feed_forward = block.layer
            normed, attention = _normed(own.layer_norm, hidden, bias.dtype), own.SelfAttention
            keys[places] = attention.k(normed).unflatten(1, (attention.n_heads, -1))
            values[places] = attention.v(normed).unflatten(1, (attention.n_heads, -1))
            seen = _attend(attention, normed, new, keys[:, :, :longest], values[:, :, :longest], bias)
            hidden = hidden + own.dropout(seen)
            normed = _normed(cross.layer_norm, hidden, bias.dtype)
            seen = _attend(cross.EncDecAttention, normed, new, *source, self._source_bias)
            hidden = _feed_forward(feed_forward, hidden + cross.dropout(seen), bias.dtype)
        output: Tensor = self._stack.dropout(_normed(self._stack.final_layer_norm, hidden, torch.float32))
        return output

    def keep(self, rows: Sequence[int]) -> None:
        index = torch.tensor(rows, device=self._fed.device)
        self._source = [(keys[index], values[index]) for keys, values in self._source]
        self._past = [(keys[index], values[index]) for keys, values in self._past]
        self._source_bias, self._fed = self._source_bias[index], self._fed[index]

    def _make_room(self, longest: int) -> None:
        room = self._past[0][0].shape[2]
        if longest > room:
            more = (0, 0, 0, max(longest, 2 * room, 16) - room)
            self._past = [
                (functional.pad(keys, more), functional.pad(values, more)) for keys, values in self._past
            ]


def _position_bias(stack: Any, distances: Tensor, visible: Tensor) -> Tensor:
    """(rows, heads, queries, keys), in the precision that the stack's layers compute in."""
    attention = stack.block[0].layer[0].SelfAttention
    buckets = attention._relative_position_bucket(
        distances,
        not stack.is_decoder,
        attention.relative_attention_num_buckets,
        attention.relative_attention_max_distance,
    )
    bias = attention.relative_attention_bias(buckets).permute(0, 3, 1, 2).to(attention.q.weight.dtype)
    return torch.where(visible[:, None], bias, -torch.inf).contiguous()


def _keys_and_values(attention: Any, normed: Tensor, rows: Ragged) -> tuple[Tensor, Tensor]:
    return _by_head(attention, attention.k(normed), rows), _by_head(attention, attention.v(normed), rows)


def _by_head(attention: Any, packed: Tensor, rows: Ragged) -> Tensor:
    return rows.pad(packed).view(*rows.mask.shape, attention.n_heads, -1).transpose(1, 2).contiguous()


def _attend(attention: Any, normed: Tensor, rows: Ragged, keys: Tensor, values: Tensor, bias: Tensor) -> Any:
    # On sentence-sized rows this trains three times as fast on a CPU as the fused kernel.
    scores = _by_head(attention, attention.q(normed), rows) @ keys.transpose(2, 3) + bias
    weights = functional.dropout(scores.softmax(-1), attention.dropout, attention.training)
    return attention.o(rows.pack((weights @ values).transpose(1, 2).flatten(2)))


def _feed_forward(layer: Any, hidden: Tensor, dtype: torch.dtype) -> Any:
    return hidden + layer.dropout(layer.DenseReluDense(_normed(layer.layer_norm, hidden, dtype)))


def _normed(norm: Any, hidden: Tensor, dtype: torch.dtype) -> Tensor:
    """T5's activations outgrow half precision, so the sum of the layers stays in float32."""
    return functional.rms_norm(hidden, norm.weight.shape, norm.weight, norm.variance_epsilon).to(dtype)
