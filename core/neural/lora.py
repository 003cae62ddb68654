"""Making a pretrained model trainable through low-rank adapters."""

import torch
from peft import LoraConfig, get_peft_model
from torch import nn

from .device import best_device, best_dtype


def add_lora(model: nn.Module, rank: int, task_type: str | None = None) -> nn.Module:
    """Freeze `model` and give each linear layer an adapter whose update is `B @ A`, unscaled."""
    config = LoraConfig(r=rank, lora_alpha=rank, target_modules="all-linear", task_type=task_type)
    adapted: nn.Module = get_peft_model(model, config)
    dtype = best_dtype(best_device())
    for module in adapted.modules():
        # Autocast would otherwise convert every frozen matrix again at every step.
        if isinstance(module, nn.Linear) and not module.weight.requires_grad:
            module.to(dtype)
        # PEFT's own cast to float32 is undone by autocast straight away.
        if hasattr(module, "cast_input_dtype_enabled") and dtype != torch.float32:
            setattr(module, "cast_input_dtype_enabled", False)  # noqa: B010
    return adapted
