"""The encoder in training: a pretrained base, adapters on it, and named heads."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import torch
from safetensors.torch import load_file, save_file
from torch import nn

from ..dev_split import HasText
from .hub import loading, model_folder
from .lora import add_lora
from .tokens import TextTokenizer, Tokens
from .torch_runtime import load_base, padded
from .weights import HEADS, WEIGHTS_FILE


class Batch(Protocol):
    def loss(self, network: "EncoderNetwork") -> torch.Tensor: ...


@dataclass(frozen=True)
class EncodedBatch:
    states: torch.Tensor
    mask: torch.Tensor
    tokens: list[Tokens]

    def means(self) -> torch.Tensor:
        return (self.states * self.mask[..., None]).sum(1) / self.mask.sum(1, keepdim=True)


class EncoderNetwork(nn.Module):
    """Each kind of batch brings its own loss, so one network can learn several tasks at once."""

    def __init__(self, base: str, rank: int | None, dropout: bool = False, seed: int = 0) -> None:
        """`rank` is that of the adapters; with None, every layer of the base is trained instead."""
        super().__init__()
        torch.manual_seed(seed)
        # A base in a folder must be found from wherever the model is used.
        self.base, self.rank = str(Path(base).resolve()) if Path(base).is_dir() else base, rank
        self.tokenizer = TextTokenizer(model_folder(base))
        body = load_base(model_folder(base), dropout)
        self.size: int = body.config.hidden_size
        self.body = add_lora(body, rank) if rank else body
        self.heads = nn.ParameterDict()

    def add_heads(self, shapes: Mapping[str, tuple[int, ...]]) -> None:
        for name, shape in shapes.items():
            if name not in self.heads:
                scale = 0.5 * max(shape) ** -0.5 if len(shape) > 1 else 0.0
                self.heads[name] = nn.Parameter(torch.randn(shape) * scale)

    def forward(self, batch: Batch) -> torch.Tensor:
        return batch.loss(self)

    def encode(self, texts: Sequence[str]) -> EncodedBatch:
        """Trainers split long texts beforehand, so next to none is cut here."""
        tokens = [each.first_window() for each in self.tokenizer(texts)]
        ids, mask = padded([each.ids for each in tokens], next(self.parameters()).device)
        return EncodedBatch(self.body(input_ids=ids, attention_mask=mask).last_hidden_state, mask, tokens)

    def token_counter(self, examples: Sequence[HasText]) -> Callable[[HasText], int]:
        texts = list({example.text for example in examples})
        counts = {text: len(tokens.ids) for text, tokens in zip(texts, self.tokenizer(texts), strict=True)}
        return lambda example: counts[example.text]

    @contextmanager
    def frozen_layers(self, count: int) -> Iterator[None]:
        """Within it, training leaves the lowest layers as they are, and saves their backward pass."""
        layers = next(module for module in self.body.modules() if isinstance(module, nn.ModuleList))
        trained = [weight for weight in layers[:count].parameters() if weight.requires_grad]
        for weight in trained:
            weight.requires_grad_(False)
        yield
        for weight in trained:
            weight.requires_grad_(True)

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        trained = {name: weight.detach().half().cpu() for name, weight in self._trained().items()}
        save_file(trained, folder / WEIGHTS_FILE)

    def move_towards(self, folder: Path, share: float = 1.0) -> None:
        """Take over a share of the weights that `save` wrote, for the adapters and the heads added so far."""
        with loading(folder / WEIGHTS_FILE):
            saved = load_file(folder / WEIGHTS_FILE)
        for name, weight in self._trained().items():
            if name in saved:
                weight.data.lerp_(saved[name].to(weight), share)

    def _trained(self) -> dict[str, torch.Tensor]:
        """The trained weights, under the base's own names rather than PEFT's."""
        body: dict[str, torch.Tensor] = {
            name.removeprefix("base_model.model.").replace(".default.weight", ""): weight
            for name, weight in self.body.named_parameters()
            if weight.requires_grad
        }
        return body | {HEADS + name: weight for name, weight in self.heads.items()}
