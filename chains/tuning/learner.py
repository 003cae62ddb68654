"""A language model with LoRA adapters, as the training loop wants it."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from accelerate import Accelerator
from torch import nn

from threeq.core import InputError, add_lora, model_folder

from ..llm.local_weights import context_size, load_language_model
from .lessons import NO_LOSS, Lesson, LessonWriter


class Learner(nn.Module):
    def __init__(self, base: str, rank: int, low_memory: bool) -> None:
        super().__init__()
        folder = model_folder(base)
        if (folder / "adapter_config.json").exists():
            raise InputError(f"{base} is an adapter. Give --base a whole model, such as the one it names.")
        # A base in a folder must be found from wherever the adapter is used.
        self.base = str(folder.resolve()) if Path(base).is_dir() else base
        processes = Accelerator()
        model, tokenizer = load_language_model(
            folder, processes.device if processes.use_distributed else None
        )
        self.writer, self.context = LessonWriter(model, tokenizer), context_size(model)
        if low_memory:
            model.activation_checkpointing_enable()
        task = "SEQ_2_SEQ_LM" if model.config.is_encoder_decoder else "CAUSAL_LM"
        self.model: Any = add_lora(model, rank, task)

    def forward(self, batch: Sequence[Lesson]) -> torch.Tensor:
        """The mean loss of the answers' tokens."""
        loss: torch.Tensor = self.model(
            input_ids=self._padded([lesson.inputs for lesson in batch], 0),
            attention_mask=self._padded([[1] * len(lesson.inputs) for lesson in batch], 0),
            labels=self._padded([lesson.labels for lesson in batch], NO_LOSS),
            use_cache=False,
        ).loss
        return loss

    def likelihood(self, batches: Sequence[Sequence[Lesson]]) -> float:
        """The geometric mean of the answer tokens' probabilities, in percent."""
        sizes = [sum(label != NO_LOSS for lesson in batch for label in lesson.labels) for batch in batches]
        loss = sum(size * self(batch).item() for size, batch in zip(sizes, batches, strict=True))
        return 100 * math.exp(-loss / sum(sizes))

    def save(self, folder: Path) -> None:
        self.model.peft_config["default"].base_model_name_or_path = self.base  # not its place in the cache
        # Left to decide about the embeddings, PEFT would ask the hub.
        self.model.save_pretrained(str(folder), save_embedding_layers=False)

    def _padded(self, rows: list[list[int]], filler: int) -> torch.Tensor:
        tensors = [torch.tensor(row) for row in rows]
        return nn.utils.rnn.pad_sequence(tensors, True, filler).to(self.model.device)
