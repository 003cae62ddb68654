"""Making a pretrained model trainable through low-rank adapters."""

from types import MethodType
from typing import Any

import torch
from peft import LoraConfig, get_peft_model
from peft.tuners import lora
from torch import nn

from .device import best_device, best_dtype


def add_lora(model: nn.Module, rank: int, task_type: str | None = None) -> nn.Module:
    """Freeze `model` and give each linear layer an adapter whose update is `B @ A`, unscaled."""
    config = LoraConfig(r=rank, lora_alpha=rank, target_modules="all-linear", task_type=task_type)
    adapted: nn.Module = get_peft_model(model, config)
    for module in adapted.modules():
        # Autocast would otherwise convert every frozen matrix again at every step.
        if isinstance(module, nn.Linear) and not module.weight.requires_grad:
            module.to(best_dtype(best_device()))
        if isinstance(module, lora.Linear):
            module.forward = MethodType(_adapted_linear, module)
    return adapted


def _adapted_linear(layer: Any, inputs: torch.Tensor) -> torch.Tensor:
    """PEFT's forward pass without its casts, scaling and separate sum: a fifth of a step on a CPU."""
    rows = inputs.reshape(-1, inputs.shape[-1]).to(layer.base_layer.weight.dtype)
    down, up = (adapter["default"].weight.to(rows.dtype) for adapter in (layer.lora_A, layer.lora_B))
    outputs: torch.Tensor = layer.base_layer(rows).addmm_(rows @ down.T, up.T)
    return outputs.view(*inputs.shape[:-1], -1)
