"""`threeq report`: a result file as one HTML page."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer


def report(
    results: Annotated[Path, typer.Argument(help="Any output of `threeq analyze`.")],
    output: Annotated[Path, typer.Option("-o", "--output", help="The page to write.")] = Path("report.html"),
    by: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN", help="Break down by this column; dates go by month. May be repeated."),
    ] = None,
    title: Annotated[str | None, typer.Option(help="The heading; by default the file's name.")] = None,
    language: Annotated[Literal["en", "zh"], typer.Option(help="Of the page's own wording.")] = "en",
    encoding: Annotated[str | None, typer.Option(help="The file's encoding, if it is misread.")] = None,
    text_column: Annotated[
        str | None, typer.Option(metavar="NAME|NUMBER", help="The column of texts, if it was renamed.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace an existing output.")] = False,
) -> None:
    """Make a report that opens in a browser, works offline and can be mailed."""
    from ..report import write_report

    count = write_report(
        results,
        output,
        by=by or (),
        title=title,
        language=language,
        encoding=encoding,
        text_column=text_column,
        force=force,
    )
    size = max(output.stat().st_size / 1e6, 0.1)
    print(f"Wrote {output}: {count:,} {'row' if count == 1 else 'rows'}, {size:.1f} MB.", file=sys.stderr)
