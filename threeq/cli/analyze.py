"""`threeq analyze`: an answer for every row of a file."""

from pathlib import Path
from typing import Annotated, Any

import typer

from threeq.core import InputError

from ..settings import Settings
from .options import with_settings


def _reading(text: str, *names: str, **more: Any) -> Any:
    return typer.Option(*names, help=text, rich_help_panel="Reading the file", **more)


@with_settings()
def analyze(
    settings: Settings,
    file: Annotated[
        Path | None,
        typer.Argument(
            help="CSV, TSV, XLSX, JSON Lines, Parquet, or one text a line; - is standard input.",
            readable=False,
        ),
    ] = None,
    text: Annotated[
        list[str] | None,
        typer.Option(metavar="TEXT", help="A text to read instead of a file; may be repeated."),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "-o",
            "--output",
            help="Result file: .xlsx, .csv, .tsv, .jsonl or .parquet. Makes the run resumable.",
        ),
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace an existing output.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON Lines on a terminal too.")] = False,
    text_column: Annotated[
        str | None, _reading("The column of texts; numbers count from 1.", metavar="NAME|NUMBER")
    ] = None,
    field_column: Annotated[
        str | None, _reading("The column that says what each text is about.", metavar="NAME|NUMBER")
    ] = None,
    no_header: Annotated[bool, _reading("The first row is data.", "--no-header")] = False,
    encoding: Annotated[
        str | None, _reading("Such as big5 or cp1251; told from the bytes otherwise.")
    ] = None,
    sheet: Annotated[str | None, _reading("The sheet of a workbook to read.")] = None,
    ray: Annotated[
        str | None,
        typer.Option(
            metavar="ADDRESS",
            help="Run on Ray: local, auto or HOST:PORT. FILE may then be a folder, and -o names one.",
        ),
    ] = None,
) -> None:
    """Give each text a polarity, the reasoning behind it and, with --quads, its opinions."""
    if (file is None) == (not text):
        raise InputError(
            'name either a file or a text: threeq analyze reviews.csv, or threeq analyze --text "..."'
        )
    if settings.field and field_column:
        raise InputError("give --field or --field-column, not both")
    output = None if output == Path("-") else output
    if ray is not None and not output:
        raise InputError("--ray needs -o with a folder for the results")
    from ..files import output_format
    from ..run.local import run_to_file, run_to_stdout
    from ..run.messages import say
    from ..run.source import Source
    from ..run.tally import Tally

    if as_json and output and not ray and output_format(output) != "jsonl":
        raise InputError(
            f"--json prints to standard output; for JSON Lines in a file, end {output} in .jsonl"
        )
    source = Source(
        path=file,
        texts=tuple(map(_decoded, text or ())),
        text_column=text_column,
        field_column=field_column,
        header=not no_header,
        encoding=encoding,
        sheet=sheet,
    )
    tally = Tally()
    try:
        if output and ray is not None:
            from ..run.ray_run import run_on_ray

            run_on_ray(source, settings, output, ray, force, tally)
        elif output:
            run_to_file(source, settings, output, force, tally)
        else:
            run_to_stdout(source, settings, as_json, tally)
    except KeyboardInterrupt:
        say(f"interrupted after {tally.closing_line()}")
        raise typer.Exit(130) from None
    if tally.first_error:
        say(f"first error, {tally.first_error}")
    say(tally.closing_line() + (f"; wrote {output}" if output else ""))
    raise typer.Exit(1 if tally.errors else 0)


def _decoded(argument: str) -> str:
    """Python keeps an argument's bytes as surrogates where the locale cannot read them."""
    return argument.encode(errors="surrogateescape").decode(errors="replace")
