"""`threeq bench speed`: each feature through each interface, beside its peer."""

import json
import sys
from enum import StrEnum
from typing import Annotated

import typer

Group = StrEnum("Group", ["start", "polarity", "quads", "calls", "files"])


def bench_speed(
    groups: Annotated[list[Group] | None, typer.Argument(help="What to time; by default, all.")] = None,
    rows: Annotated[
        int, typer.Option(min=1, help="Rows of a run; `files` also tries ten times as many.")
    ] = 2000,
    as_json: Annotated[bool, typer.Option("--json", help="One JSON line for each timing.")] = False,
) -> None:
    """Time threeq beside stock transformers. Run it on an idle machine."""
    from threeq.benchmarks import SpeedSuite, markdown_table

    from ..agent_tools import tools
    from ..analyzer import Analyzer
    from ..local_models import load_extractor

    analyzer = Analyzer()
    suite = SpeedSuite(lambda texts: analyzer.batch([*texts]), tools(), load_extractor("fast"), rows)
    timings = []
    for timing in suite.run(groups or Group):
        timings.append(timing.row())
        print(f"{timing.measure}: {timing.threeq:.1f} {timing.unit}", file=sys.stderr)
    print("\n".join(map(json.dumps, timings)) if as_json else markdown_table(timings))
