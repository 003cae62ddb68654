"""Loading a chat or seq2seq model, or a PEFT adapter with its base."""

import json
from pathlib import Path
from typing import Any

import torch
import transformers

from threeq.core import best_device, best_dtype, loading, model_folder

_DATA_ONLY = {"local_files_only": True, "trust_remote_code": False}


def load_language_model(folder: Path) -> tuple[Any, Any]:
    """The model and its tokenizer."""
    transformers.logging.disable_progress_bar()
    adapter_config = folder / "adapter_config.json"
    with loading(folder):
        base = folder
        if adapter_config.exists():
            base = model_folder(json.loads(adapter_config.read_text("utf-8"))["base_model_name_or_path"])
        model = _load_base(base)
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


def _load_base(folder: Path) -> Any:
    config = transformers.AutoConfig.from_pretrained(folder, **_DATA_ONLY)
    kind = (
        transformers.AutoModelForSeq2SeqLM if config.is_encoder_decoder else transformers.AutoModelForCausalLM
    )
    device = best_device()
    return kind.from_pretrained(
        folder,
        use_safetensors=True,
        dtype=best_dtype(device),
        device_map="auto" if device.type == "cuda" and torch.cuda.device_count() > 1 else device,
        **_DATA_ONLY,
    )


def _merge_adapter(model: Any, folder: Path) -> Any:
    from peft import PeftModel

    # Without this file PEFT would unpickle a .bin, or ask the hub.
    (folder / "adapter_model.safetensors").stat()
    return PeftModel.from_pretrained(model, folder).merge_and_unload()
