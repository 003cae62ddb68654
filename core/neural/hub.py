"""Finding a base model's files: in a folder, in the hub's cache, or by downloading them."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from safetensors import SafetensorError

from ..errors import ModelError, ThreeqError

# Data only: no pickled weights and no code.
_FILES = ["*.json", "*.jinja", "*.model", "*.txt", "model*.safetensors", "adapter_model.safetensors"]


def model_folder(name: str) -> Path:
    """The folder that holds a model. The network is used only if the model is not on disk."""
    if Path(name).is_dir():
        return Path(name)
    if Path(name).is_absolute() or name.startswith("."):
        raise ModelError(f"there is no folder {name}. Put the model there, or name one that exists.")
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import constants, snapshot_download, try_to_load_from_cache

    constants.HF_HUB_DISABLE_TELEMETRY = True  # it may have been imported, and read the variable, before
    try:
        config = try_to_load_from_cache(name, "config.json")
        if isinstance(config, str) and _is_whole(Path(config).parent):
            return Path(config).parent
        return Path(snapshot_download(name, allow_patterns=_FILES, ignore_patterns=["*/*"]))
    except Exception as error:
        raise ModelError(
            f"cannot download the model {name} ({type(error).__name__}). Check its name and the network; "
            "behind a firewall, set HF_ENDPOINT to a mirror or HF_HOME to a copied cache."
        ) from error


def _is_whole(folder: Path) -> bool:
    """False after a download that was interrupted."""
    shards = list(folder.glob("model*.safetensors"))
    expected = int(shards[0].stem.rpartition("-of-")[2]) if shards and "-of-" in shards[0].stem else 1
    has_tokenizer = any((folder / name).exists() for name in ("tokenizer.json", "vocab.txt", "spiece.model"))
    return has_tokenizer and len(shards) == expected


@contextmanager
def loading(path: Path) -> Iterator[None]:
    """Turn a failure to read a model's file or folder into one line that names it."""
    try:
        yield
    except ThreeqError:
        raise
    except (OSError, ValueError, KeyError, SafetensorError) as error:
        cause = str(error).partition("\n")[0]
        raise ModelError(
            f"cannot load {path}: {cause}. If it is damaged, delete it, then download or train it again."
        ) from error
