"""Rows of unequal length, stored end to end, so that no linear layer computes on padding."""

from collections.abc import Sequence

import torch
from torch import Tensor


class Ragged:
    def __init__(self, rows: Sequence[Sequence[int]], device: torch.device) -> None:
        self.tokens = torch.tensor([token for row in rows for token in row], device=device)
        self.lengths = torch.tensor([len(row) for row in rows], device=device)
        self.mask = torch.arange(max(map(len, rows)), device=device) < self.lengths[:, None]
        self.rows, self.columns = self.mask.nonzero(as_tuple=True)
        self._places = self.rows * self.mask.shape[1] + self.columns

    def pad(self, packed: Tensor) -> Tensor:
        """(tokens, ...) -> (rows, longest, ...)"""
        padded = packed.new_zeros(self.mask.numel(), *packed.shape[1:])
        padded[self._places] = packed
        return padded.view(*self.mask.shape, *packed.shape[1:])

    def pack(self, padded: Tensor) -> Tensor:
        """(rows, longest, ...) -> (tokens, ...)"""
        return padded.flatten(0, 1).index_select(0, self._places)
