"""An output appears whole or not at all, and never in place of something that someone wants."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout

from threeq.core import InputError, ThreeqError


@contextmanager
def whole_output(path: str | Path, force: bool, inputs: Iterable[str | Path] = ()) -> Iterator[Path]:
    """A temporary path that becomes `path` on success. Its folder may hold scratch files meanwhile."""
    path = Path(path)
    _check(path, force, inputs)
    target = path.resolve()
    folder = target.with_name(f".{target.name}.partial")
    with locked(path, folder):
        _check(path, force, ())  # another run may have finished since
        partial = folder / "work" / path.name
        shutil.rmtree(partial.parent, ignore_errors=True)  # left by a run that was killed
        try:
            partial.parent.mkdir()
            yield partial
            with partial.open("rb+") as file:
                os.fsync(file.fileno())
        except OSError as error:
            shutil.rmtree(partial.parent, ignore_errors=True)
            if error.filename and folder not in Path(os.fsdecode(error.filename)).parents:
                raise
            raise ThreeqError(f"cannot write {path}: {error.strerror or error}") from None
        else:
            _publish(partial, path, force)
        finally:
            shutil.rmtree(partial.parent, ignore_errors=True)


@contextmanager
def locked(path: Path, folder: Path) -> Iterator[None]:
    """Keep other runs away from `path`, by a lock in `folder` that a killed run does not hold."""
    lock = FileLock(folder / "lock", blocking=False)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise InputError(f"another run is writing {path}; wait for it, or choose another output") from None
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
    try:
        yield
    finally:
        # Removed while still held, so that no other run can lock a file that is about to go.
        with suppress(OSError):
            Path(lock.lock_file).unlink()
        lock.release()
        with suppress(OSError):
            folder.rmdir()


def _check(path: Path, force: bool, inputs: Iterable[str | Path]) -> None:
    if not path.exists():
        return
    if any(Path(source).exists() and path.samefile(source) for source in inputs):
        raise InputError(f"{path} is the input, which is never overwritten; choose another output")
    if not path.is_file():
        raise InputError(f"{path} is not a file; choose another output")
    if not force:
        raise InputError(f"{path} exists and may hold edits; add --force to replace it")


def _publish(partial: Path, path: Path, force: bool) -> None:
    cause = "it appeared during the run"
    if force or not path.exists():
        try:
            if path.is_file():
                shutil.copymode(path, partial)
            partial.replace(path.resolve())
            return
        except OSError as error:
            cause = f"{error.strerror}; is it open in Excel?"
    spare = next(spare for n in count(2) if not (spare := path.with_stem(f"{path.stem}-{n}")).exists())
    shutil.move(partial, spare)
    raise ThreeqError(f"cannot replace {path} ({cause}), so the finished work is in {spare}")
