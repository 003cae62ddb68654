"""Writing results in the format that a file's ending picks."""

import csv
import operator
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from threeq.core import Analysis, InputError

from .columns import as_text
from .formulas import guarded
from .json_lines import dump_json
from .layout import Layout
from .reading import FORMATS
from .table import Record

Write = Callable[[Record, Analysis], None]


def output_format(path: Path) -> str:
    endings = FORMATS | {".txt": "tsv"}  # as Excel saves text
    if format := endings.get(path.suffix.lower()):
        return format
    raise InputError(f"the ending of {path} picks its format; use one of {', '.join(endings)}")


def write_results(path: Path, layout: Layout) -> AbstractContextManager[Write]:
    """A function that takes each record with its result. The file is whole once the context ends."""
    match output_format(path):
        case "xlsx":
            from .workbook_writer import write_workbook

            return write_workbook(path, layout)
        case "parquet":
            from .parquet_writer import write_parquet

            return write_parquet(path, layout)
        case "jsonl":
            return _write_json_lines(path)
        case format:
            return _write_delimited(path, layout, "\t" if format == "tsv" else ",")


def result_line(analysis: Analysis) -> str:
    return dump_json(analysis.model_dump()) + "\n"


@contextmanager
def _write_json_lines(path: Path) -> Iterator[Write]:
    with path.open("w", encoding="utf-8", newline="") as file:

        def write(_: Record, analysis: Analysis) -> None:
            file.write(result_line(analysis))

        yield write


@contextmanager
def _write_delimited(path: Path, layout: Layout, separator: str) -> Iterator[Write]:
    # A phone number or a bullet that came in a CSV file goes back as it came, since it can do no harm.
    only_calls = layout.source.format in ("csv", "tsv")
    changed = 0

    def row(theirs: Sequence[object], ours: Iterable[object]) -> list[str]:
        nonlocal changed
        texts = [as_text(cell) or "" for cell in theirs]
        safe = [guarded(text, only_calls) for text in texts]
        changed += sum(map(operator.ne, texts, safe))
        return safe + ["" if cell is None else guarded(as_text(cell) or "") for cell in ours]

    # Excel reads a CSV file as UTF-8 only if it starts with a byte-order mark.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file, delimiter=separator)
        writer.writerow(row(layout.their_headings, layout.ours.values()))
        yield lambda record, result: writer.writerow(
            row(layout.their_cells(record), layout.our_cells(result))
        )
    if changed:
        layout.notes.append(
            f"cells that Excel would run as formulas ({changed:,}) got a ' in front; "
            ".xlsx, .jsonl and .parquet keep them as they are"
        )
