"""How fast a large store opens and answers, and how often its index agrees with exact search.

Queries are real texts. The stored vectors are made from real ones, since encoding as many texts would
take far longer than the measurement, and random vectors have none of the structure that an index uses.
"""

import argparse
import multiprocessing
import random
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import fmean

import numpy as np
from langchain_core.embeddings import Embeddings

from threeq.core import Floats
from threeq.memory import Case, CaseStore

from .shared import print_table

_K = 5
_BATCH = 100


class MadeEmbeddings(Embeddings):
    """Gives "query N" the Nth real vector, and other texts a later one shifted by the gap of two more."""

    def __init__(self, real: Floats, queries: int) -> None:
        self._real, self._queries = real, queries

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        return [self.embed_query(text) for text in texts]

    def embed_query(self, text: str) -> list[float]:
        if text.startswith("query "):
            return list(self._real[int(text.removeprefix("query "))])
        base, plus, minus = self._real[random.Random(text).sample(range(self._queries, len(self._real)), 3)]
        return list(base + (plus - minus) / 2)


def _real_vectors(count: int) -> Floats:
    from threeq.chains import EmbeddedReader

    from ..datasets.polarity_sets import polarity_split

    texts = sorted(
        {row.text for name in ("3q", "sst", "dynasent", "ewect") for row in polarity_split(name, "train")}
    )
    return np.array(
        EmbeddedReader.load().embeddings.embed_documents(random.Random(0).sample(texts, count)), "f4"
    )


def _seconds_to_first_answer(folder: Path, embeddings: Embeddings) -> float:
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


def measure(folder: Path, embeddings: Embeddings, cases: int, queries: int) -> dict[str, str]:
    store, texts = CaseStore(folder, embeddings), [f"query {number}" for number in range(queries)]
    store.add(Case(text=f"case {number}", polarity="neutral") for number in range(cases))
    start = time.perf_counter()
    store.update_index()
    building = time.perf_counter() - start
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
        opening = fresh.submit(_seconds_to_first_answer, folder, embeddings).result()
    found, indexed = _search(store, texts)
    truth, exact = _search(CaseStore(folder, embeddings, read_only=True), texts)
    recall = fmean(len(got & wanted) / len(wanted) for got, wanted in zip(found, truth, strict=True))
    return {
        f"a query, in batches of {_BATCH}": f"{indexed:.1f} ms",
        f"recall@{_K} against exact search": f"{recall:.3f}",
        "a new process opens the store and answers one query": f"{opening:.2f} s",
        "a query by exact search (read-only use)": f"{exact:.1f} ms",
        "building the index from stored vectors": f"{building:.0f} s",
        "folder size": f"{sum(file.stat().st_size for file in folder.rglob('*')) / 1e6:,.0f} MB",
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=100_000)
    parser.add_argument("--queries", type=int, default=500)
    parser.add_argument("--real", type=int, default=3000, help="real texts that the cases are made from")
    options = parser.parse_args()
    embeddings = MadeEmbeddings(_real_vectors(options.queries + options.real), options.queries)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        results = measure(Path(folder), embeddings, options.cases, options.queries)
    print_table([f"at {options.cases:,} cases", "measured"], list(results.items()))


if __name__ == "__main__":
    main()
