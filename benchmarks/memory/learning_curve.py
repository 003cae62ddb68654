"""What labelling N random SST train rows does to SST's dev rows, and to the unrelated 3Q dev rows.

The embedded reader was trained on no SST row. Each sample is tried whole, and as its mistakes alone,
which is what `threeq memory add` takes from a result table without `--checked`.
"""

import argparse
import operator
import random
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Self

import numpy as np

from threeq.chains import Adaptation, EmbeddedReader
from threeq.core import Analysis, Floats, PolarityExample, Query
from threeq.memory import Case

from ..datasets.polarity_sets import polarity_split
from ..polarity.metrics import Answers, confusion, macro_f1
from ..quads.tables import markdown_table

_CHUNK = 128  # fits the encoder's cache, so that a text is encoded once


@dataclass(frozen=True)
class Reading:
    """Labelled rows, with all that the reader makes of them."""

    rows: Sequence[PolarityExample]
    analyses: list[Analysis]
    vectors: Floats
    probabilities: Floats

    @classmethod
    def of(cls, rows: Sequence[PolarityExample], reader: EmbeddedReader) -> Self:
        analyses, vectors, probabilities = [], [], []
        for start in range(0, len(rows), _CHUNK):
            texts = [row.text for row in rows[start : start + _CHUNK]]
            analyses += reader.batch(list(map(Query, texts)))
            vectors += reader.embeddings.embed_documents(texts)
            probabilities += list(reader.probabilities(texts))
        return cls(rows, analyses, np.array(vectors, np.float32), np.array(probabilities))

    def as_memory(self, count: int, only_mistakes: bool, reader: EmbeddedReader) -> Adaptation | None:
        wrong = [row.polarity != got.polarity for row, got in zip(self.rows, self.analyses, strict=True)]
        kept = [i for i in range(count) if wrong[i] or not only_mistakes]
        cases = [Case(text=self.rows[i].text, polarity=self.rows[i].polarity) for i in kept]
        return (
            Adaptation(cases, self.vectors[kept], self.probabilities[kept], reader.embeddings)
            if kept
            else None
        )

    def score(self, memory: Adaptation | None) -> tuple[float, float, float]:
        """Macro-F1, accuracy, and the share of labels that the memory changed, all in percent."""
        adapted = memory.apply(self.analyses, self.vectors, self.probabilities) if memory else self.analyses
        gold, before, after = ([x.polarity for x in xs] for xs in (self.rows, self.analyses, adapted))
        return macro_f1(confusion(gold, after)), _agreement(gold, after), 100 - _agreement(before, after)


def _agreement(first: Answers, second: Answers) -> float:
    return 100 * fmean(map(operator.eq, first, second))


def _table_row(name: str, memories: list[Adaptation | None], near: Reading, far: Reading) -> dict[str, str]:
    f1, accuracy, _ = np.array([near.score(memory) for memory in memories]).T
    far_f1, _, far_changed = np.mean([far.score(memory) for memory in memories], axis=0)
    return {
        "memory": name,
        "SST macro-F1": f"{f1.mean():.1f}" + (f" ± {f1.std(ddof=1):.1f}" if len(memories) > 1 else ""),
        "SST accuracy": f"{accuracy.mean():.1f}",
        "3Q macro-F1": f"{far_f1:.1f}",
        "3Q labels changed": f"{far_changed:.1f}%",
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, nargs="+", default=[10, 50, 100, 200, 500])
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--held-out", type=int, metavar="N", help="score N train rows, to spare the dev rows")
    options = parser.parse_args()
    reader, train = EmbeddedReader.load(), polarity_split("sst", "train")
    if options.held_out:
        random.Random("held out").shuffle(train)
        scored, train = train[: options.held_out], train[options.held_out :]
    else:
        scored = polarity_split("sst", "dev")
    sst, three_q = Reading.of(scored, reader), Reading.of(polarity_split("3q", "dev"), reader)
    shuffled = (random.Random(seed).sample(train, len(train)) for seed in range(options.seeds))
    samples = [Reading.of(rows[: max(options.cases)], reader) for rows in shuffled]
    table = [_table_row("no memory", [None], sst, three_q)]
    for only_mistakes, name in ((False, "{} rows labelled"), (True, "only the mistakes in {} rows")):
        for count in options.cases:
            memories = [sample.as_memory(count, only_mistakes, reader) for sample in samples]
            table.append(_table_row(name.format(count), memories, sst, three_q))
    rows = f"{len(scored):,} SST {'train' if options.held_out else 'dev'} and {len(three_q.rows)} 3Q dev rows"
    print(f"{rows}; mean ± SD of {options.seeds} seeds.\n")
    print(markdown_table(table))


if __name__ == "__main__":
    main()
