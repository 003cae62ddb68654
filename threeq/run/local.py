"""A run in this process, to standard output or to a file that can be resumed."""

import os
import shutil
import sys
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

import threeq
from threeq.core import Analysis, ThreeqError

from ..analyzing.checks import names_llm
from ..files import (
    STANDARD_INPUT,
    Layout,
    Record,
    Write,
    open_input,
    output_format,
    result_line,
    survey,
    whole_output,
    write_results,
)
from ..settings import Settings
from .journal import Journal
from .messages import progress, say
from .source import Source, answers
from .tally import Tally


def run_to_stdout(source: Source, settings: Settings, as_json: bool, tally: Tally) -> None:
    total = _layout(source, settings).survey.rows if source.repeatable else None
    on_screen = sys.stdout.isatty()
    with source.open() as table:
        columns = source.columns(table)
        say(*table.notes)
        analyzer = threeq.Analyzer.from_settings(settings)
        write = _table_printer(total) if on_screen and not as_json else _print_json
        # Rows on the screen are their own progress.
        _drain(answers(analyzer, table.rows, columns), write, tally, total, shown=not on_screen)


def run_to_file(source: Source, settings: Settings, output: Path, force: bool, tally: Tally) -> None:
    output_format(output)
    journal = Journal(output.with_name(f"{output.name}.resume"))
    inputs = [source.path] if source.path else []
    with _saying_how_to_resume(journal), whole_output(output, force, inputs) as partial, closing(journal):
        source = source if source.repeatable else _saved(source, partial.parent / "input")
        layout = _layout(source, settings)
        with source.open() as table, write_results(partial, layout) as write:
            columns = source.columns(table)
            say(*table.notes)
            analyzer = threeq.Analyzer.from_settings(settings, journal=journal)
            # Answers are keyed by their text, so an edited input keeps those that still hold. Only a
            # memory's snapshot belongs to one input.
            journal.scope = analyzer.fingerprint() + (source.digest() if settings.memory else "")
            if journal.path.exists():
                say(f"resuming: {journal.path} answers the texts that it holds for these options")
            _drain(answers(analyzer, table.rows, columns), write, tally, layout.survey.rows)
    say(*layout.notes)
    if tally.errors and names_llm(settings) and journal.path.exists():
        say(f"{journal.path} is kept: the same command with --force pays only for the rows that failed")
    else:
        journal.delete()


def _layout(source: Source, settings: Settings) -> Layout:
    with source.open() as table:
        text_column = source.columns(table).text
        return Layout(table, survey(table), text_column, settings.quads)


def _drain(
    results: Generator[tuple[Record, Analysis]],
    write: Write,
    tally: Tally,
    total: int | None,
    shown: bool = True,
) -> None:
    with closing(results), progress(total, shown) as update:
        for record, analysis in results:
            write(record, analysis)
            tally.count(analysis)
            update(tally.rows)


def _table_printer(total: int | None) -> Write:
    from rich.console import Console

    from .terminal import TerminalTable

    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    table = TerminalTable(Console(), total)
    return lambda _, analysis: table.show(analysis)


def _print_json(_: Record, analysis: Analysis) -> None:
    try:
        sys.stdout.buffer.write(result_line(analysis).encode())
        sys.stdout.buffer.flush()
    except OSError as error:
        # Python would try the unwritten bytes again at exit, and complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            raise
        raise ThreeqError(f"cannot write to standard output: {error.strerror}") from None


def _saved(source: Source, folder: Path) -> Source:
    """A table's columns must be known before its first row is written, so a pipe is read to disk."""
    assert source.path
    with open_input(source.path) as pipe:
        folder.mkdir()
        copy = folder / source.path.name
        with copy.open("wb") as file:
            shutil.copyfileobj(pipe, file)
    name = "standard input" if source.path == STANDARD_INPUT else str(source.path)
    return replace(source, path=copy, name=name)


@contextmanager
def _saying_how_to_resume(journal: Journal) -> Iterator[None]:
    try:
        yield
    except (ThreeqError, KeyboardInterrupt):
        if journal.used:
            say(f"the answers so far are kept in {journal.path}; the same command goes on from there")
        raise
