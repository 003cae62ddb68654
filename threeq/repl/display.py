"""What the REPL shows. Every cell is a `Text`, which Rich never reads as markup."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from rich.console import Console, RenderableType
from rich.live import Live
from rich.spinner import Spinner
from rich.table import Table
from rich.text import Text

from threeq.core import Analysis, Polarity, RecalledCase

from ..run.messages import printable
from ..run.terminal import COLOURS, quad_line

Row = tuple[str, Text]

_CASE_CHARS = 200


def plain(text: str, style: str = "") -> Text:
    return Text("\n".join(map(printable, text.splitlines())), style)


def grid(rows: Iterable[Row], label_width: int = 9) -> Table:
    table = Table.grid()
    table.add_column(width=label_width, style="dim")
    table.add_column(overflow="fold")
    for label, content in rows:
        table.add_row(Text(label), content)
    return table


def analysis_rows(analysis: Analysis) -> Iterator[Row]:
    yield from map(case_row, analysis.cases)
    for step, answer in (("What", analysis.what), ("Why", analysis.why), ("How", analysis.how)):
        if answer:
            yield step, plain(answer)
    yield from (("Quad", quad_line(quad)) for quad in analysis.quads or ())
    if analysis.quads == []:
        yield "Quads", Text("none")
    if analysis.polarity:
        sure = "" if analysis.confidence is None else f"{analysis.confidence:.0%} sure, "
        yield "Verdict", _label(analysis.polarity) + plain(f"  ({sure}by {analysis.decided_by})", "dim")
    if analysis.error:
        yield "Error", plain(analysis.error, "yellow")


def case_row(case: RecalledCase) -> Row:
    text = case.text if len(case.text) <= _CASE_CHARS else case.text[:_CASE_CHARS] + "…"
    return "Case", _label(case.polarity) + Text(f"  {printable(text)}") + Text(
        f"  ({case.similarity:.2f})", "dim"
    )


@contextmanager
def growing(console: Console) -> Iterator[Callable[[Iterable[Row]], None]]:
    """A function that replaces the rows on show. The last ones stay, even after an error or Ctrl-C."""
    latest: list[Row] = []
    waiting = Spinner("dots")

    def render() -> RenderableType:
        return grid(latest) if latest else waiting

    def show(rows: Iterable[Row]) -> None:
        latest[:] = list(rows)

    try:
        with Live(console=console, get_renderable=render, transient=True, refresh_per_second=15):
            yield show
    finally:
        if latest:
            console.print(grid(latest))


def _label(polarity: Polarity) -> Text:
    return Text.assemble((polarity, f"bold {COLOURS[polarity]}"))
