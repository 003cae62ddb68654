"""Loading a chat or seq2seq model, or a PEFT adapter with its base."""

import json
import logging
import warnings
from pathlib import Path
from typing import Any

import torch
import transformers

from threeq.core import best_device, best_dtype, loading, model_folder

_DATA_ONLY = {"local_files_only": True, "trust_remote_code": False}
# T5 has no table of positions to run out of, but it was trained on nothing longer.
_UNSTATED_CONTEXT = 2048

# transformers takes every T5's embeddings for tied, warns that Flan-T5's are not, and leaves them be.
# Its other warnings stay, since they tell of weights that a checkpoint lacks.
logging.getLogger("transformers.modeling_utils").addFilter(
    lambda record: "we will NOT tie them" not in record.getMessage()
)


def load_language_model(folder: Path, device: torch.device | None = None) -> tuple[Any, Any]:
    """The model and its tokenizer. Unless a `device` is named, the layers are spread over all GPUs."""
    adapter_config = folder / "adapter_config.json"
    with loading(folder):
        base = folder
        if adapter_config.exists():
            base = model_folder(json.loads(adapter_config.read_text("utf-8"))["base_model_name_or_path"])
        transformers.logging.disable_progress_bar()  # not sooner: it hides a download's bar too
        model = _load_base(base, device)
        if adapter_config.exists():
            model = _merge_adapter(model, folder)
        has_tokenizer = (folder / "tokenizer_config.json").exists()
        tokenizer = transformers.AutoTokenizer.from_pretrained(
            folder if has_tokenizer else base, **_DATA_ONLY
        )
    # Only our sampling options count, not the penalties and top-k that a model's folder suggests.
    own = model.generation_config
    tokens = ("bos_token_id", "eos_token_id", "decoder_start_token_id")
    model.generation_config = transformers.GenerationConfig(**{name: getattr(own, name) for name in tokens})
    return model.eval(), tokenizer


def context_size(model: Any) -> int:
    return int(getattr(model.config.get_text_config(), "max_position_embeddings", _UNSTATED_CONTEXT))


def end_tokens(model: Any, tokenizer: Any) -> set[int]:
    """The tokens that end an answer."""
    ends = model.generation_config.eos_token_id
    return {*(ends if isinstance(ends, list) else [ends]), tokenizer.eos_token_id} - {None}


def _load_base(folder: Path, only_device: torch.device | None) -> Any:
    config = transformers.AutoConfig.from_pretrained(folder, **_DATA_ONLY)
    kind = (
        transformers.AutoModelForSeq2SeqLM if config.is_encoder_decoder else transformers.AutoModelForCausalLM
    )
    device = only_device or best_device()
    spread = only_device is None and device.type == "cuda" and torch.cuda.device_count() > 1
    return kind.from_pretrained(
        folder,
        use_safetensors=True,
        dtype=best_dtype(device),
        device_map="auto" if spread else device,
        **_DATA_ONLY,
    )


def _merge_adapter(model: Any, folder: Path) -> Any:
    from peft import PeftModel

    # Without this file PEFT would unpickle a .bin, or ask the hub.
    (folder / "adapter_model.safetensors").stat()
    with warnings.catch_warnings():
        # Flan-T5's embeddings never were tied; only its config says so.
        warnings.filterwarnings("ignore", "Input and output embeddings are no longer tied")
        return PeftModel.from_pretrained(model, folder).merge_and_unload()
