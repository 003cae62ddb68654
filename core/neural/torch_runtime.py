"""The encoder under torch: for GPUs, and for bases that the CPU runtime has no graph for."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
import transformers

from .device import best_device
from .hub import loading
from .weights import Floats, changed, read_weights


def load_base(base: Path, dropout: bool = False) -> Any:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    with loading(base):
        config = transformers.AutoConfig.from_pretrained(base)
        for name, value in config.to_dict().items():
            if "dropout" in name and value and not dropout:
                setattr(config, name, 0.0)
        model = transformers.AutoModel.from_pretrained(
            base, config=config, use_safetensors=True, dtype=torch.float32
        )
    model.pooler = None
    if best_device().type == "cpu":
        model.set_attn_implementation("eager")  # the fused kernel is slower on short texts there
    return model


def padded(rows: Sequence[Sequence[int]], device: torch.device) -> tuple[torch.Tensor, torch.Tensor]:
    """Token ids and their attention mask. What pads is masked, so any id will do."""
    longest = max(map(len, rows))
    ids = torch.tensor([[*row, *[0] * (longest - len(row))] for row in rows], device=device)
    lengths = torch.tensor([len(row) for row in rows], device=device)
    return ids, (torch.arange(longest, device=device) < lengths[:, None]).long()


class TorchRuntime:
    workers = 1

    def __init__(self, base: Path, folder: Path) -> None:
        self._device = best_device()
        self.batch_tokens = 1024 if self._device.type == "cpu" else 16384
        self._model = load_base(base)
        changes = read_weights(folder, heads=False)
        for name, weight in self._model.named_parameters():
            weight.data = torch.from_numpy(changed(name, weight.detach().numpy(), changes))
        self._model.to(self._device).eval()

    @torch.inference_mode()
    def __call__(self, rows: Sequence[Sequence[int]]) -> tuple[Floats, Floats]:
        ids, mask = padded(rows, self._device)
        layers = self._model(input_ids=ids, attention_mask=mask, output_hidden_states=True).hidden_states
        return layers[len(layers) // 2].cpu().numpy(), layers[-1].cpu().numpy()
