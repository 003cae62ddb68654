"""All the timings, in groups that can be run alone."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from langchain_core.tools import BaseTool

from threeq.asqp_model import T5Extractor
from threeq.core import QuadExtractor

from .clocks import Timing
from .commands import repl_line, start_up, whole_files
from .in_process import polarity_rates, quad_rates
from .texts import shuffled, timing_texts
from .tool_calls import tool_calls


@dataclass(frozen=True)
class SpeedSuite:
    analyze: Callable[[list[str]], object]
    tools: Sequence[BaseTool]
    extractor: QuadExtractor
    rows: int

    def run(self, groups: Iterable[str]) -> Iterator[Timing]:
        for group in groups:
            yield from start_up() if group == "start" else self._on_texts(group)

    def _on_texts(self, group: str) -> Iterator[Timing]:
        texts = timing_texts()
        short = shuffled(texts["short English"] + texts["short Chinese"])
        if group == "polarity":
            yield from polarity_rates(self.analyze, texts, self.rows)
        elif group == "quads":
            yield from quad_rates(self.extractor, T5Extractor(), self.rows)
        elif group == "files":
            yield from whole_files(short, texts["long, both"], self.rows)
        else:
            yield from tool_calls(self.tools, short[-100:])
            yield repl_line([text for text in short[:200] if not text.startswith("/")])
