"""How fast a large store opens and answers, and how often its index agrees with exact search.

Queries are real texts. The stored vectors are made from real ones, since encoding as many texts would
take far longer than the measurement, and random vectors have none of the structure that an index uses.

`build FOLDER` makes the store, and can be interrupted and run again. `time FOLDER` needs an idle machine.
"""

import argparse
import multiprocessing
import random
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import fmean, median
from typing import Any

import numpy as np
from langchain_core.embeddings import Embeddings

from threeq.core import Floats
from threeq.memory import Case, CaseRecord, CaseStore

from ..quads.tables import markdown_table

_K = 5
_BATCH = 100
_QUERIES, _REAL_TEXTS = 500, 3000
_REAL_FILE = "real_vectors.npy"


class MadeEmbeddings(Embeddings):
    """Gives "query N" the Nth real vector, and other texts a later one shifted by the gap of two more."""

    def __init__(self, folder: Path) -> None:
        self._real = np.load(folder / _REAL_FILE)

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        return [self.embed_query(text) for text in texts]

    def embed_query(self, text: str) -> Any:
        """An array, since making a list of it would take most of the benchmark's time."""
        if text.startswith("query "):
            return self._real[int(text.removeprefix("query "))]
        base, plus, minus = self._real[random.Random(text).sample(range(_QUERIES, len(self._real)), 3)]
        return base + (plus - minus) / 2


def _real_vectors(count: int) -> Floats:
    from threeq.chains import EmbeddedReader

    from ..datasets.polarity_sets import polarity_split

    texts = sorted(
        {row.text for name in ("3q", "sst", "dynasent", "ewect") for row in polarity_split(name, "train")}
    )
    return np.array(
        EmbeddedReader.load().embeddings.embed_documents(random.Random(0).sample(texts, count)), "f4"
    )


def _seconds_to_first_answer(folder: Path) -> float:
    embeddings = MadeEmbeddings(folder)
    start = time.perf_counter()
    CaseStore(folder, embeddings).search(["query 0"], _K)
    return time.perf_counter() - start


def _search(store: CaseStore, queries: list[str]) -> tuple[list[set[str]], float]:
    """The texts found for each query, and milliseconds a query once the store is open."""
    store.update_index()
    start = time.perf_counter()
    found = [
        hits for n in range(0, len(queries), _BATCH) for hits in store.search(queries[n : n + _BATCH], _K)
    ]
    milliseconds = 1000 * (time.perf_counter() - start) / len(queries)
    return [{case.text for case, _ in hits} for hits in found], milliseconds


def build(folder: Path, cases: int) -> dict[str, str]:
    if not (folder / _REAL_FILE).exists():
        folder.mkdir(parents=True, exist_ok=True)
        np.save(folder / _REAL_FILE, _real_vectors(_QUERIES + _REAL_TEXTS))
    store = CaseStore(folder, MadeEmbeddings(folder))
    store.add(Case(text=f"case {number}", polarity="neutral") for number in range(cases))
    start = time.process_time()
    store.update_index()
    return {"indexing the cases that it lacked": f"{time.process_time() - start:.0f} CPU-seconds"}


def measure(folder: Path) -> dict[str, str]:
    embeddings, texts = MadeEmbeddings(folder), [f"query {number}" for number in range(_QUERIES)]
    found, indexed = _search(CaseStore(folder, embeddings), texts)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as fresh:
        opening = median(fresh.map(_seconds_to_first_answer, [folder] * 3))
    truth, exact = _search(CaseStore(folder, embeddings, read_only=True), texts)
    recall = fmean(len(got & wanted) / len(wanted) for got, wanted in zip(found, truth, strict=True))
    size = sum(file.stat().st_size for file in folder.rglob("*") if file.name != _REAL_FILE)
    return {
        f"a query, in batches of {_BATCH}": f"{indexed:.1f} ms",
        f"recall@{_K} against exact search": f"{recall:.3f}",
        "a new process imports Chroma, opens the store and answers (median of 3)": f"{opening:.2f} s",
        "a query by exact search (read-only use)": f"{exact:.1f} ms",
        "folder size": f"{size / 1e6:,.0f} MB",
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("step", choices=["build", "time"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--cases", type=int, default=100_000, help="how many to build")
    options = parser.parse_args()
    if options.step == "time" and not (options.folder / _REAL_FILE).exists():
        parser.error(f"run `build {options.folder}` first")
    results = build(options.folder, options.cases) if options.step == "build" else measure(options.folder)
    heading = f"at {CaseRecord(options.folder).state().rows:,} cases"
    print(markdown_table([{heading: name, "measured": value} for name, value in results.items()]))


if __name__ == "__main__":
    main()
