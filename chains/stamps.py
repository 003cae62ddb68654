"""Noticing that a folder's files have changed, without reading them."""

import hashlib
from pathlib import Path


def folder_stamp(folder: Path) -> str:
    files = sorted((p.name, p.stat().st_size, p.stat().st_mtime_ns) for p in folder.glob("*") if p.is_file())
    return hashlib.sha256(repr((folder.resolve(), files)).encode()).hexdigest()
