"""Fetching a public data file from its source, once, with its hash checked."""

import hashlib
import json
import os
from pathlib import Path
from urllib.parse import quote

import httpx

from threeq.core import InputError, cache_folder


def data_file(name: str) -> Path:
    """The file called `name` in sources.json, from `THREEQ_DATA_DIR` if that is set."""
    source = json.loads(Path(__file__).with_name("sources.json").read_text("utf-8"))[name]
    own_folder = os.environ.get("THREEQ_DATA_DIR")
    path = Path(own_folder or cache_folder("data")) / name
    if not path.exists():
        if own_folder:
            raise InputError(f"{path} is missing. Add it, or unset THREEQ_DATA_DIR to download it.")
        _download(source["url"], path)
    if hashlib.sha256(path.read_bytes()).hexdigest() != source["sha256"]:
        raise InputError(f"{path} is not the published file: its hash differs. Delete it and try again.")
    return path


def _download(url: str, path: Path) -> None:
    try:
        response = httpx.get(quote(url, safe=":/"), follow_redirects=True, timeout=60).raise_for_status()
    except httpx.HTTPError as error:
        raise InputError(
            f"cannot download {url} ({type(error).__name__}). "
            "Check the network, or set THREEQ_DATA_DIR to a folder that holds the data."
        ) from error
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f"{path.name}.{os.getpid()}.partial")
    partial.write_bytes(response.content)
    partial.replace(path)
