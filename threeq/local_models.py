"""The models that run in this process. Each is built once, and all heads share their encoder."""

import threading
from pathlib import Path

from cachetools import LRUCache, cached

from threeq import asqp_model
from threeq.asqp_model import FastExtractor
from threeq.chains import SHIPPED_MODEL, EmbeddedReader, folder_stamp
from threeq.core import Encoder, QuadExtractor, read_manifest

_lock = threading.RLock()


def load_reader(folder: Path | None = None) -> EmbeddedReader:
    return EmbeddedReader(_encoder(folder or SHIPPED_MODEL))


def load_extractor(
    name: str | Path | None, orders: int | None = None, categories: tuple[str, ...] | None = None
) -> QuadExtractor:
    """`name` is "fast" (also when None), "t5", or a folder made by `threeq train quads`."""
    if name == "t5":
        return _t5(asqp_model.SHIPPED_T5, orders, categories)
    folder = SHIPPED_MODEL if name is None or name == "fast" else Path(name)
    if read_manifest(folder)["kind"] == "t5":
        return _t5(folder, orders, categories)
    return _fast(folder, categories)


def _key(folder: Path, *options: object) -> tuple[object, ...]:
    """A model that was trained again into the same folder is another model."""
    return folder_stamp(folder), *options


@cached(LRUCache(4), _key, _lock)
def _encoder(folder: Path) -> Encoder:
    return Encoder(folder)


@cached(LRUCache(16), _key, _lock)
def _fast(folder: Path, categories: tuple[str, ...] | None) -> QuadExtractor:
    return FastExtractor(_encoder(folder), categories)


@cached(LRUCache(2), _key, _lock)
def _t5(folder: Path, orders: int | None, categories: tuple[str, ...] | None) -> QuadExtractor:
    return asqp_model.T5Extractor(folder, orders, categories)
