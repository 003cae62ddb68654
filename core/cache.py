"""Where threeq keeps what it can make or fetch again. No user's text goes there."""

import os
from pathlib import Path

from platformdirs import user_cache_path


def cache_folder(name: str) -> Path:
    folder = Path(os.environ.get("THREEQ_CACHE_DIR") or user_cache_path("threeq")) / name
    folder.mkdir(parents=True, exist_ok=True)
    return folder
