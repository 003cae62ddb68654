"""T5 with trained embeddings for the added tokens, and an output layer over chosen tokens only."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from transformers import AutoConfig, T5ForConditionalGeneration
from transformers.utils import logging

from threeq.core import InputError, loading

from .ragged import Ragged
from .stacks import Decoder, encode
from .vocabulary import ADDED, ADDED_TOKENS, FIRST_ADDED, Tokens, Vocabulary


def load_t5(folder: Path, dropout: float = 0.0) -> Any:
    logging.disable_progress_bar()
    with loading(folder):
        config = AutoConfig.from_pretrained(folder)
        if config.model_type != "t5" or config.vocab_size < FIRST_ADDED + len(ADDED_TOKENS):
            raise InputError(f"{folder} is not a T5 with the usual vocabulary, such as google-t5/t5-base.")
        config.dropout_rate = dropout
        t5 = T5ForConditionalGeneration.from_pretrained(
            folder, config=config, dtype=torch.float32, use_safetensors=True
        )
    for module in t5.modules():
        if isinstance(module, nn.ReLU):
            module.inplace = True  # its output is a layer's largest array, and slow to allocate
    return t5


class AddedRows(nn.Module):
    """The added tokens' rows of an embedding matrix."""

    def __init__(self, matrix: Tensor, vocabulary: Vocabulary) -> None:
        super().__init__()
        words = [list(vocabulary.read(words).tokens) for words in ADDED_TOKENS.values()]
        # T5's embeddings are large. In units of their spread, they learn as fast as other weights.
        self._spread = float(matrix.detach()[:1000].std())
        self.rows = nn.Parameter(torch.stack([matrix.detach()[ids].mean(0) for ids in words]) / self._spread)

    def forward(self, matrix: Tensor, tokens: Tensor) -> Tensor:
        index = tokens - FIRST_ADDED
        is_added = (index >= 0) & (index < len(self.rows))
        return torch.where(is_added[:, None], self.rows[index * is_added] * self._spread, matrix[tokens])


class Network(nn.Module):
    def __init__(self, t5: Any, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.t5 = t5
        self.added_inputs = AddedRows(t5.shared.weight, vocabulary)
        self.added_outputs = AddedRows(t5.lm_head.weight, vocabulary)

    def linear_layers(self) -> dict[str, nn.Linear]:
        """Those of the encoder and the decoder, by name."""
        named = self.named_modules()
        return {name: layer for name, layer in named if isinstance(layer, nn.Linear) and ".block." in name}

    def start(self, sources: Sequence[Tokens]) -> Decoder:
        source = Ragged(sources, self.t5.device)
        embedded = self.added_inputs(self.t5.shared.weight, source.tokens)
        return Decoder(self.t5.decoder, encode(self.t5.encoder, embedded, source), source)

    def feed(self, decoder: Decoder, tokens: Sequence[Sequence[int]], last_only: bool = False) -> Tensor:
        """The decoder's output at every token given, row after row, or only at each row's last."""
        new = Ragged(tokens, self.t5.device)
        outputs = decoder.step(self.added_inputs(self.t5.shared.weight, new.tokens), new)
        return outputs[new.columns == new.lengths[new.rows] - 1] if last_only else outputs

    def log_probs(self, outputs: Tensor, allowed: Sequence[Sequence[int]] | None) -> Tensor:
        """For each output, over its allowed tokens in their order, or over the whole vocabulary."""
        if self.t5.config.scale_decoder_outputs:
            outputs = outputs * self.t5.config.d_model**-0.5
        matrix = self.t5.lm_head.weight
        with torch.autocast(outputs.device.type, enabled=False):
            if allowed is None:
                added = torch.tensor(list(ADDED.values()), device=outputs.device)
                logits: Tensor = outputs @ matrix.float().T
                logits[:, added] = outputs @ self.added_outputs(matrix, added).T
                return logits.log_softmax(-1)
            options = Ragged(allowed, outputs.device)
            tokens, columns = options.tokens.unique(return_inverse=True)
            logits = options.pad((outputs @ self.added_outputs(matrix, tokens).T)[options.rows, columns])
            return logits.masked_fill(~options.mask, -torch.inf).log_softmax(-1)
