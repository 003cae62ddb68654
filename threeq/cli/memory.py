"""`threeq memory`: add, search, correct, forget and export past cases."""

import json
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from threeq.core import InputError

from ..run.messages import printable, say

if TYPE_CHECKING:
    from threeq.memory import Case, CaseRecord

app = typer.Typer(help="Keep past cases and corrections.", no_args_is_help=True)

Folder = Annotated[Path, typer.Option("--memory", help="The folder of past cases.")]
Text = Annotated[str | None, typer.Option(help="The whole text.")]
CaseId = Annotated[str | None, typer.Option("--id", help="A stored case's id, in place of --text.")]


@app.command()
def add(
    file: Annotated[
        Path,
        typer.Argument(
            help="Labelled rows, a result table with corrections, an export, or 3q for the 3Q train split."
        ),
    ],
    folder: Folder,
    checked: Annotated[
        int | None,
        typer.Option(
            min=1,
            metavar="N",
            help="You read the result table's first N rows, so the answers that you left count as labels "
            "too. The model learns far more from both than from corrections alone.",
        ),
    ] = None,
    text_column: Annotated[str | None, typer.Option(help="Its name, or its number from 1.")] = None,
    label_column: Annotated[str | None, typer.Option(help="Its name, or its number from 1.")] = None,
    field: Annotated[
        str | None, typer.Option(help="What the texts are about, for rows that don't say.")
    ] = None,
    encoding: Annotated[str | None, typer.Option(help="The file's encoding, if it is misread.")] = None,
) -> None:
    """Store a file's labelled rows. Of a result table, only rows with a filled correction cell count."""
    from threeq.memory import CaseRecord

    from ..case_files import read_cases, read_checked
    from ..local_models import load_reader
    from ..recall import Recall

    if checked is None:
        rows = read_cases(file, text_column, label_column, encoding, field)
    elif label_column is None:
        rows = read_checked(file, checked, text_column, encoding, field)
    else:
        raise InputError("give either --checked or --label-column.")
    if not rows:
        raise InputError(f"{file} has no labelled row. In a result table, fill in the correction column.")
    cases = {case.id: case for case in rows}
    if disputed := [case for case in rows if case.polarity != cases[case.id].polarity]:
        say(f"Labels overruled by a later row: {len(disputed):,}, such as {disputed[0].text[:40]!r}.")
    stored = CaseRecord(folder).add(cases.values())
    say(f"Stored {stored:,} new or changed of {len(cases):,} cases in {folder}.")
    Recall(folder, load_reader()).prepare()


@app.command()
def search(
    folder: Folder,
    text: Text = None,
    case_id: CaseId = None,
    k: Annotated[int, typer.Option("-k", min=1, max=1000, help="How many cases.")] = 5,
    as_json: Annotated[bool, typer.Option("--json", help="JSON Lines, as in a pipe.")] = False,
) -> None:
    """Show the stored cases that are most like a text."""
    from threeq.memory import CaseStore

    from ..local_models import load_reader

    text, _ = _named(folder, text, case_id)
    _existing(folder)
    (matches,) = CaseStore(folder, load_reader().embeddings).search([text], k)
    if as_json or not sys.stdout.isatty():
        found = ({"id": case.id, "similarity": cosine, **case.model_dump()} for case, cosine in matches)
        _write_lines(json.dumps(row, ensure_ascii=False) for row in found)
    else:
        _show(matches)


@app.command()
def correct(
    folder: Folder,
    polarity: Annotated[Literal["negative", "neutral", "positive"], typer.Option(help="The right label.")],
    text: Text = None,
    case_id: CaseId = None,
    field: Annotated[
        str | None, typer.Option(help="Keep this label apart from other fields' labels.")
    ] = None,
) -> None:
    """Give a text its right label, from now on and under every model."""
    from threeq.memory import CaseRecord

    from ..case_files import make_case

    text, its_field = _named(folder, text, case_id)
    case = make_case("the correction", text=text, field=field or its_field, polarity=polarity)
    CaseRecord(folder).add([case])
    say(f"Case {case.id} is {polarity}.")


@app.command()
def forget(folder: Folder, text: Text = None, case_id: CaseId = None) -> None:
    """Erase a text from every file of the folder, with its labels and dialogues."""
    from threeq.memory import CaseRecord

    text, _ = _named(folder, text, case_id)
    _existing(folder)
    record = CaseRecord(folder)
    count = record.forget([text])
    quoting = ", ".join(case.id for case in record.quoting(text)[:10])
    if not count:
        hint = f"It is part of {quoting}" if quoting else "Find the case with `threeq memory search`"
        raise InputError(f"no case in {folder} has just this text. {hint}; name a case with --id.")
    say(f"Forgot {count} {'case' if count == 1 else 'cases'}.")
    if quoting:
        say(f"The text is still part of other cases, such as {quoting}. Forget those with --id.")


@app.command()
def export(
    folder: Folder,
    output: Annotated[Path | None, typer.Option("-o", "--output", help="A .jsonl file.")] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace an existing output.")] = False,
) -> None:
    """Write every case as JSON Lines, which `threeq memory add` reads back."""
    from ..case_files import export_line
    from ..files import whole_output

    if output and output.suffix.lower() not in (".jsonl", ".ndjson"):
        raise InputError(f"an export is JSON Lines; name it {output.stem}.jsonl")
    cases = _existing(folder).cases()
    if output is None:
        _write_lines(map(export_line, cases))
        return
    with whole_output(output, force) as partial, partial.open("w", encoding="utf-8", newline="") as file:
        file.writelines(f"{export_line(case)}\n" for case in cases)
    say(f"Wrote {len(cases):,} cases to {output}.")


def _existing(folder: Path) -> "CaseRecord":
    """Refuses a mistyped folder, where opening for writing would start an empty memory."""
    from threeq.memory import CaseRecord

    return CaseRecord(folder, read_only=True)


def _named(folder: Path, text: str | None, case_id: str | None) -> tuple[str, str | None]:
    """The text that --text or --id names, and its field if it has one."""
    from ..case_files import make_case

    if (text is None) == (case_id is None):
        raise InputError("give either --text or --id.")
    if case_id is None:
        return make_case("--text", text=text, polarity="neutral").text, None  # checked as a case's text is
    if case := _existing(folder).with_id(case_id):
        return case.text, case.field
    raise InputError(f"no case in {folder} has the id {case_id!r}. `threeq memory search` shows ids.")


def _show(matches: "list[tuple[Case, float]]") -> None:
    from rich.console import Console
    from rich.table import Column, Table

    table = Table(
        Column("id", min_width=16), "similarity", "polarity", "by", Column("text", overflow="fold"), box=None
    )
    for case, cosine in matches:
        cells = (case.id, f"{cosine:.2f}", case.polarity, case.decided_by, case.text)
        table.add_row(*map(printable, cells))
    Console(markup=False, emoji=False, highlight=False).print(table)


def _write_lines(lines: Iterable[str]) -> None:
    sys.stdout.buffer.writelines(f"{line}\n".encode() for line in lines)
