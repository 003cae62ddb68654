"""A run on Ray Data: files in, a folder of JSON Lines parts out."""

import hashlib
import math
import shutil
from collections import Counter
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import threeq
from threeq.core import InputError, ThreeqError, Usage

from ..analyzing.checks import names_llm
from ..files import FORMATS, locked
from ..settings import Settings
from .journal import Journal
from .messages import progress, say
from .ray_parts import Plan, part_name, plan
from .ray_pool import answer_parts
from .ray_session import check_ray, ray_session
from .source import Source
from .tally import Tally

# A killed worker repeats its part, so a part of paid calls is the smaller.
_PART_ROWS, _LLM_PART_ROWS = 1024, 256


def run_on_ray(
    source: Source, settings: Settings, output: Path, address: str, force: bool, tally: Tally
) -> None:
    check_ray(address)
    target = output.resolve()
    work = target.with_name(f"{target.name}.resume")
    sources = _sources(source, skipped=(target, work))
    settings = _with_absolute_paths(settings)
    fingerprint = threeq.Analyzer.from_settings(settings).fingerprint()
    with locked(output, work):
        _check_output(output, force)
        with ray_session(address):
            plans = _plans(sources)
            job = repr((fingerprint, [(each.source, each.digest) for each in plans]))
            parts = work / hashlib.sha256(job.encode()).hexdigest()[:16] / "parts"
            parts.mkdir(parents=True, exist_ok=True)
            try:
                _resume(plans, settings, parts, tally)
            except BaseException:
                say(f"finished parts are kept in {work}; the same command goes on from there")
                raise
        _check_output(output, force)
        shutil.rmtree(target, ignore_errors=True)
        parts.rename(target)
        for folder in filter(Path.is_dir, work.iterdir()):
            shutil.rmtree(folder)


def _sources(source: Source, skipped: tuple[Path, ...]) -> list[Source]:
    if source.path is None or not (source.path.is_dir() or source.repeatable):
        raise InputError("--ray needs a file or folder that exists, and that every node can read")
    root = source.path.resolve()
    if any(root.is_relative_to(folder) for folder in skipped):
        raise InputError(f"{source.path} is the input, which is never overwritten; choose another output")
    if root.is_file():
        return [replace(source, path=root, name=source.path.name)]
    sources = [
        replace(source, path=path, name=path.relative_to(root).as_posix())
        for path in sorted(root.rglob("*"))
        if path.suffix.lower() in (*FORMATS, ".txt") and path.is_file()
        if not any(name.startswith((".", "~$")) for name in path.relative_to(root).parts)
        if not any(map(path.is_relative_to, skipped))
    ]
    if not sources:
        raise InputError(f"{source.path} holds no file that ends in {', '.join(FORMATS)} or .txt")
    return sources


def _with_absolute_paths(settings: Settings) -> Settings:
    """Workers do not start in this folder."""
    model = str(settings.model)
    if model.startswith("hf:") and Path(model[3:]).is_dir():
        settings = replace(settings, model=f"hf:{Path(model[3:]).resolve()}")
    elif model != "embedded" and not names_llm(settings):
        settings = replace(settings, model=str(Path(model).resolve()))
    if settings.extractor not in (None, "fast", "t5"):
        settings = replace(settings, extractor=str(Path(str(settings.extractor)).resolve()))
    return replace(settings, memory=settings.memory and Path(settings.memory).resolve())


def _check_output(output: Path, force: bool) -> None:
    if output.suffix.lower() in FORMATS or output.is_file():
        raise InputError(f"with --ray, -o names a folder for JSON Lines parts, not a file like {output}")
    held = list(output.iterdir()) if output.exists() else []
    if not all(path.match("part-*-*.jsonl") for path in held):
        raise InputError(f"{output} holds other files than results; choose another folder")
    if held and not force:
        raise InputError(f"{output} exists; add --force to replace it")


def _plans(sources: list[Source]) -> list[Plan]:
    import ray

    remote_plan = ray.remote(plan)
    try:
        plans: list[Plan] = ray.get([remote_plan.remote(source) for source in sources])
    except InputError as error:
        raise error.cause from None  # type: ignore[attr-defined]
    files = Counter(note for each in plans for note in each.notes)
    named = {note: each.source.name for each in reversed(plans) for note in each.notes}
    for note, count in files.items():
        say(f"{named[note]}{f' and {count - 1:,} more' if count > 1 else ''}: {note}")
    return plans


def _resume(plans: list[Plan], settings: Settings, folder: Path, tally: Tally) -> None:
    """The journal holds each finished part's tally, so a resumed run still reports every row."""
    part_rows = _LLM_PART_ROWS if names_llm(settings) else _PART_ROWS
    with closing(Journal(folder.with_name("journal"))) as journal:
        open_parts: dict[int, list[int]] = {}
        for file, each in enumerate(plans):
            for part in range(math.ceil(each.rows / part_rows)):
                name = part_name(file, part)
                if (kept := journal.get(name)) and (folder / name).exists():
                    tally.add(replace(Tally.from_json(kept), usage=Usage()))
                else:
                    open_parts.setdefault(file, []).append(part)
        if tally.rows:
            say(f"resuming after {tally.rows:,} finished rows")
        with progress(sum(each.rows for each in plans)) as update:
            for done in answer_parts(plans, open_parts, settings, part_rows, folder):
                if done["stop"]:
                    raise ThreeqError(done["stop"])
                journal[done["name"]] = done["tally"]
                tally.add(Tally.from_json(done["tally"]))
                update(tally.rows)
