"""The files that every trained model's folder holds beside its weights."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from ..errors import InputError, ModelError
from ..text import text_hash
from .hub import loading

FORMAT_VERSION = 1
_MANIFEST = "threeq.json"
_HASHES = "training_hashes.json"


def check_new_model_folder(folder: Path, force: bool) -> None:
    """Refuse to train over a finished model, or among files that are not ours."""
    if folder.is_file():
        raise InputError(f"{folder} is a file; name a folder for the model.")
    if not force and any(path.stem != "checkpoint" for path in folder.glob("*")):
        raise InputError(f"{folder} is not empty. Name another folder, or add --force to write over it.")


def write_manifest(
    folder: Path,
    kind: str,
    settings: Mapping[str, Any],
    texts: Iterable[str],
    inherited_hashes: Iterable[str] = (),
) -> None:
    """Finish a model's folder: hashes of its training texts, then the file that marks it whole."""
    (folder / _HASHES).write_text(json.dumps(sorted({*map(text_hash, texts), *inherited_hashes})), "utf-8")
    manifest = {"format": FORMAT_VERSION, "kind": kind, **settings}
    (folder / _MANIFEST).write_text(json.dumps(manifest, indent=1, ensure_ascii=False) + "\n", "utf-8")


def is_trained_model(folder: Path) -> bool:
    return (folder / _MANIFEST).is_file()


def read_manifest(folder: Path) -> dict[str, Any]:
    """A trained model's settings; `kind` says which class reads the folder."""
    path = folder / _MANIFEST
    if not is_trained_model(folder):
        raise InputError(f"{folder} is not a model made by `threeq train`: it has no {_MANIFEST}.")
    with loading(path):
        manifest: dict[str, Any] = json.loads(path.read_text("utf-8"))
        if manifest["format"] > FORMAT_VERSION:
            raise ModelError(f"{folder} has model format {manifest['format']}; upgrade threeq to read it.")
    return manifest


def read_training_hashes(folder: Path) -> set[str]:
    with loading(folder / _HASHES):
        return set(json.loads((folder / _HASHES).read_text("utf-8")))
