"""What runs on Ray's workers: cutting files into parts, and answering a part."""

import json
import uuid
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import threeq
from threeq.core import ThreeqError

from ..files import as_text, dump_json, result_line, survey
from ..settings import Settings
from .source import Columns, Source, answers
from .tally import Tally


@dataclass(frozen=True)
class Plan:
    """One input file, checked from end to end."""

    source: Source
    columns: Columns
    rows: int
    digest: str
    notes: list[str]


def plan(source: Source) -> Plan:
    with source.open() as table:
        columns = source.columns(table)
        return Plan(source, columns, survey(table).rows, source.digest(), table.notes)


def cut(item: dict[str, Any], plans: list[Plan], part_rows: int) -> Iterator[dict[str, Any]]:
    """A file's unfinished parts. One row of the Ray dataset is one part."""
    file, open_parts = item["file"], set(json.loads(item["parts"]))
    text = plans[file].columns.text
    with plans[file].source.open() as table:
        # JSON would make base64 of a text that Parquet holds as bytes.
        rows = (record | {text: as_text(record.get(text))} for record in table.rows)
        for part in range(max(open_parts) + 1):
            records = list(islice(rows, part_rows))
            if part in open_parts:
                yield {"file": file, "part": part, "records": dump_json(records)}


def part_name(file: int, part: int) -> str:
    """Sorted by name, the parts are in input order."""
    return f"part-{file + 1:06}-{part + 1:06}.jsonl"


class Worker:
    """An actor with one Analyzer. A part that Ray runs twice replaces its own file, so no row is doubled."""

    def __init__(self, settings: Settings, plans: list[Plan], part_rows: int, folder: Path) -> None:
        self._analyzer = threeq.Analyzer.from_settings(settings, read_only_memory=True)
        self._plans, self._part_rows, self._folder = plans, part_rows, folder

    def __call__(self, batch: Any) -> dict[str, list[Any]]:
        (item,) = batch.to_pylist()
        name = part_name(item["file"], item["part"])
        try:
            return {"name": [name], "tally": [self._answer(item, name).to_json()], "stop": [""]}
        except (ThreeqError, OSError) as error:  # raised here, it would reach the user as Ray's traceback
            return {"name": [name], "tally": [""], "stop": [str(error)]}

    def _answer(self, item: dict[str, Any], name: str) -> Tally:
        plan, tally = self._plans[item["file"]], Tally()
        first_row = item["part"] * self._part_rows + 1
        partial = self._folder.with_name(f"{uuid.uuid4()}.partial")
        with partial.open("w", encoding="utf-8", newline="") as file:
            for _, analysis in answers(self._analyzer, json.loads(item["records"]), plan.columns, first_row):
                key = "source_file"
                while key in analysis.input:
                    key = f"threeq_{key}"
                analysis.input[key] = plan.source.name
                file.write(result_line(analysis))
                tally.count(analysis)
        partial.replace(self._folder / name)
        tally.first_error = tally.first_error and f"{plan.source.name}, {tally.first_error}"
        return tally
