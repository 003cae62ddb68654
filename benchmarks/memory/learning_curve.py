"""What labelling N random SST train rows does to SST's dev rows, and to the unrelated 3Q dev rows.

The embedded reader was trained on no SST row. Each sample is tried whole, and as its mistakes alone,
which is what a person who only fills in the correction column leaves in the memory.
"""

import argparse
import random
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from threeq.chains import Adaptation, EmbeddedReader
from threeq.core import Analysis, Floats, PolarityExample, Query
from threeq.memory import Case

from ..datasets.polarity_sets import polarity_split
from .shared import macro_f1, print_table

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
        gold, before, after = (
            np.array([x.polarity for x in xs]) for xs in (self.rows, self.analyses, adapted)
        )
        return (
            macro_f1(gold, after),
            100 * float(np.mean(gold == after)),
            100 * float(np.mean(before != after)),
        )


def _table_row(name: str, memories: list[Adaptation | None], sst: Reading, three_q: Reading) -> list[str]:
    near, far = (np.array([dev.score(memory) for memory in memories]) for dev in (sst, three_q))
    (f1, accuracy, _), (far_f1, _, far_changed) = near.mean(0), far.mean(0)
    spread = f" ± {near[:, 0].std(ddof=1):.1f}" if len(memories) > 1 else ""
    return [name, f"{f1:.1f}{spread}", f"{accuracy:.1f}", f"{far_f1:.1f}", f"{far_changed:.1f}%"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, nargs="+", default=[10, 50, 100, 200, 500])
    parser.add_argument("--seeds", type=int, default=5)
    options = parser.parse_args()
    reader, train = EmbeddedReader.load(), polarity_split("sst", "train")
    sst, three_q = (Reading.of(polarity_split(name, "dev"), reader) for name in ("sst", "3q"))
    shuffled = (random.Random(seed).sample(train, len(train)) for seed in range(options.seeds))
    samples = [Reading.of(rows[: max(options.cases)], reader) for rows in shuffled]
    table = [_table_row("no memory", [None], sst, three_q)]
    for only_mistakes, name in ((False, "{} rows labelled"), (True, "only the mistakes in {} rows")):
        for count in options.cases:
            memories = [sample.as_memory(count, only_mistakes, reader) for sample in samples]
            table.append(_table_row(name.format(count), memories, sst, three_q))
    print(f"{len(sst.rows):,} SST and {len(three_q.rows)} 3Q dev rows; mean ± SD of {options.seeds} seeds.\n")
    print_table(["memory", "SST macro-F1", "SST accuracy", "3Q macro-F1", "3Q labels changed"], table)


if __name__ == "__main__":
    main()
