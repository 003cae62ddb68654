"""Each kind of model as one function: queries in, and their numbered analyses out as they finish."""

from collections.abc import Callable, Generator, Sequence
from concurrent.futures import as_completed
from itertools import islice
from typing import Any

from threeq.chains import Control, LLMReader, Reader, Similar, Workers, escalates
from threeq.core import Analysis, Extraction, Polarity, QuadExtractor, Query

Answering = Generator[tuple[int, Analysis]]
Answerer = Callable[[Sequence[Query]], Answering]
Recaller = Callable[[Sequence[Query]], Sequence[Similar]]

_WARM_UP = Query("We arrived on Tuesday.")
_EXTRACTOR_CHUNK = 32


def by_reader(reader: Reader[Any]) -> Answerer:
    reader.invoke(_WARM_UP)  # loading the model is not timed

    def answer(queries: Sequence[Query]) -> Answering:
        yield from enumerate(reader.analyze_all(queries))

    return answer


def by_llm(reader: LLMReader, recall: Recaller | None = None) -> Answerer:
    def answer(queries: Sequence[Query]) -> Answering:
        recalled = recall(queries) if recall else [()] * len(queries)
        control, workers = Control(), Workers(reader.llm.concurrency)
        try:
            numbers = {
                workers.submit(reader.read, query, similar, control): number
                for number, (query, similar) in enumerate(zip(queries, recalled, strict=True))
            }
            for future in as_completed(numbers):
                yield numbers[future], future.result()
        finally:
            control.stop()

    return answer


def by_escalation(local: Answerer, llm: Answerer, threshold: float) -> Answerer:
    def answer(queries: Sequence[Query]) -> Answering:
        unsure = []
        for number, analysis in local(queries):
            if escalates(analysis, threshold):
                unsure.append(number)
            else:
                yield number, analysis
        for place, analysis in llm([queries[number] for number in unsure]):
            yield unsure[place], analysis

    return answer


def by_quads(extractor: QuadExtractor) -> Answerer:
    extractor.extract([_WARM_UP])

    def answer(queries: Sequence[Query]) -> Answering:
        numbered = iter(enumerate(queries))
        while chunk := dict(islice(numbered, _EXTRACTOR_CHUNK)):
            for number, found in zip(chunk, extractor.extract(list(chunk.values())), strict=True):
                yield number, Analysis(text=chunk[number].text, polarity=_polarity(found), error=found.error)

    return answer


def _polarity(found: Extraction) -> Polarity | None:
    """The side with more quads. No quad, or a tie, is neutral."""
    if found.quads is None:
        return None
    balance = sum((quad.polarity == "positive") - (quad.polarity == "negative") for quad in found.quads)
    return "positive" if balance > 0 else "negative" if balance < 0 else "neutral"
