"""The folder of the search index: its lock, and the stamp that says whether it can be trusted."""

import shutil
from pathlib import Path

from filelock import FileLock
from pydantic import BaseModel, ValidationError


class Stamp(BaseModel):
    """What an index holds. It is taken away before each write and put back after it."""

    build: str
    format: str
    embedder: str
    size: int = 0
    last_serial: int = 0
    last_id: str | None = None
    files: dict[str, tuple[int, int]] = {}


class IndexFolder:
    """The caller holds `lock`."""

    def __init__(self, memory_folder: Path) -> None:
        self.path = memory_folder / "cases.index"
        self.lock = FileLock(memory_folder / "cases.index.lock")
        self._stamp_file = self.path / "stamp.json"

    def stamp(self) -> Stamp | None:
        """The stamp, if the index is just as its last writer left it.

        Chroma reads its graph files unchecked, and damaged ones can crash the process or hide vectors.
        """
        try:
            stamp = Stamp.model_validate_json(self._stamp_file.read_bytes())
        except (OSError, ValidationError):
            return None
        return stamp if stamp.files == self._graph_files(stamp) else None

    def unstamp(self) -> None:
        self._stamp_file.unlink(missing_ok=True)

    def restamp(self, stamp: Stamp) -> None:
        stamp.files = self._graph_files(stamp)
        self._stamp_file.write_text(stamp.model_dump_json(), "utf-8")

    def erase(self) -> None:
        self.unstamp()
        # Windows keeps files that another process has open; the next erasure gets those.
        shutil.rmtree(self.path, ignore_errors=True)

    def _graph_files(self, stamp: Stamp) -> dict[str, tuple[int, int]]:
        states = {file.name: file.stat() for file in (self.path / stamp.build).glob("*/*")}
        return {name: (state.st_size, state.st_mtime_ns) for name, state in states.items()}
