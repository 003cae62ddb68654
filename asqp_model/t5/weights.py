"""The trained weights on disk: adapters and added tokens, or everything after full fine-tuning."""

from pathlib import Path

import torch
from safetensors.torch import load_file, save_file

from threeq.core import best_device, best_dtype, loading

from .network import Network

WEIGHTS = "weights.safetensors"
_DOWN, _UP = ".lora_A.default.weight", ".lora_B.default.weight"


def save_weights(network: Network, folder: Path) -> None:
    trained = {name: weight.detach() for name, weight in network.named_parameters() if weight.requires_grad}
    halved = {name: weight.half() for name, weight in trained.items() if name.endswith((_DOWN, _UP))}
    save_file(trained | halved, folder / WEIGHTS)


def load_adapter(network: Network, folder: Path) -> None:
    """Put the trained weights into a network that has adapters, to train them further."""
    with loading(folder / WEIGHTS):
        network.load_state_dict(load_file(folder / WEIGHTS), strict=False)


@torch.no_grad()
def load_weights(network: Network, folder: Path) -> None:
    """Fold the trained weights into a network fresh from its base, and make it ready to decode."""
    with loading(folder / WEIGHTS):
        saved, own = load_file(folder / WEIGHTS), dict(network.named_parameters())
        for name, weight in saved.items():
            if name.endswith(_DOWN):
                layer = name.removesuffix(_DOWN)
                base = own.pop(f"{layer}.weight")
                # Not in place: pages of the mapped file could never be freed once they are written to.
                base.data = base.addmm(saved[layer + _UP].float(), weight.float())
            elif not name.endswith(_UP):
                own[name].copy_(weight)
    device = best_device()
    for layer in network.linear_layers().values():
        layer.to(best_dtype(device))
    network.to(device).eval()
