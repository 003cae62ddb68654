"""Faster float32 products on x86, from weights that oneDNN has laid out once rather than at each call.

A decoding step multiplies few rows, so laying out the weights is much of its work.
"""

import torch
from torch import Tensor, nn

from .network import Network

_TYPICAL_ROWS = 64


def pack_linear_layers(network: Network) -> None:
    """After this the network can only decode. It stays as it is in bfloat16 and on other hardware."""
    if not (torch.backends.mkldnn.is_available() and torch.cpu.get_capabilities().get("avx2")):
        return
    layers = network.linear_layers()
    while layers:  # one at a time, so that the model is never in memory twice
        name, layer = layers.popitem()
        if layer.weight.is_cpu and layer.weight.dtype == torch.float32:
            network.set_submodule(name, _PackedLinear(layer.weight.detach()))


class _PackedLinear(nn.Module):
    def __init__(self, weight: Tensor) -> None:
        super().__init__()
        self.weight = torch.ops.mkldnn._reorder_linear_weight(weight, _TYPICAL_ROWS)

    def forward(self, inputs: Tensor) -> Tensor:
        outputs: Tensor = torch.ops.mkldnn._linear_pointwise(inputs, self.weight, None, "none", [], "")
        return outputs
