"""Results as a table for people, printed a row at a time."""

from collections.abc import Iterator

from rich.console import Console, Group
from rich.table import Table
from rich.text import Text

from threeq.core import Analysis, Quad

from .messages import printable

COLOURS = {"negative": "red", "neutral": "blue", "positive": "green"}
_SHOWN_CHARS = 600
_HEADER = ("row", "polarity", "sure", "text")


class TerminalTable:
    """Every cell is a `Text`, which Rich never reads as markup."""

    def __init__(self, console: Console, rows: int | None) -> None:
        self._console = console
        self._widths = (max(3, len(str(rows))) if rows is not None else 6, 8, 4)
        self._started = False

    def show(self, analysis: Analysis) -> None:
        if not self._started:
            self._print(*(Text(heading, "bold") for heading in _HEADER))
            self._started = True
        sure = "" if analysis.confidence is None else f"{analysis.confidence:.0%}"
        polarity = Text(analysis.polarity or "-", COLOURS.get(analysis.polarity or "", ""))
        self._print(
            Text(str(analysis.row), "dim"), polarity, Text(sure), Group(_text(analysis), _details(analysis))
        )

    def _print(self, *cells: Text | Group) -> None:
        grid = Table.grid(padding=(0, 0))
        for width in self._widths:
            grid.add_column(width=width + 2, no_wrap=True)
        grid.add_column(width=max(10, self._console.width - sum(self._widths) - 6), overflow="fold")
        grid.add_row(*cells)
        self._console.print(grid)


def _text(analysis: Analysis) -> Text:
    whole = analysis.text or ""
    text = Text(printable(whole[:_SHOWN_CHARS]))
    for quad in analysis.quads or ():
        for span, style in ((quad.aspect, "underline"), (quad.opinion, COLOURS[quad.polarity])):
            if span:
                text.stylize(style, span.start, span.end)
    if len(whole) > _SHOWN_CHARS:
        text.append(f"… and {len(whole) - _SHOWN_CHARS:,} more characters", "dim")
    return text


def _details(analysis: Analysis) -> Table:
    grid = Table.grid()
    grid.add_column(width=8, style="dim")
    grid.add_column(overflow="fold")
    for label, detail in _labelled(analysis):
        grid.add_row(Text(f"  {label}"), detail)
    return grid


def _labelled(analysis: Analysis) -> Iterator[tuple[str, Text]]:
    for label in ("what", "why", "how"):
        if answer := getattr(analysis, label):
            yield label, Text(printable(answer))
    for quad in analysis.quads or ():
        yield "quad", quad_line(quad)
    for case in analysis.cases:
        yield "like", Text(f"{printable(case.text[:_SHOWN_CHARS])} ({case.polarity}, {case.similarity:.2f})")
    if analysis.decided_by not in (None, "embedded"):
        yield "by", Text(printable(analysis.decided_by or ""))
    if analysis.error:
        yield "error", Text(printable(analysis.error), "yellow")


def quad_line(quad: Quad) -> Text:
    aspect, opinion = (printable(span.text) if span else "(implied)" for span in (quad.aspect, quad.opinion))
    category = f" | {printable(quad.category)}" if quad.category else ""
    return Text.assemble(f"{aspect} | {opinion}{category} | ", (quad.polarity, COLOURS[quad.polarity]))
