"""Reading a long review sentence by sentence, with offsets that point into the whole."""

import re
from collections.abc import Callable, Iterator, Sequence

from threeq.core import Quad, QuadExample, Query, Span, split_sentences, width

MAX_SENTENCE_WIDTH = 400
# In pre-tokenised text a mark ends no sentence: "2 . 5 ghz", "wow ! ! !".
_DETACHED_MARK = re.compile(r" [.!?] \Z")


def review_sentences(text: str) -> list[Span]:
    """The sentences that hold a letter or a digit."""
    sentences: list[Span] = []
    for sentence in split_sentences(text, MAX_SENTENCE_WIDTH):
        if sentences and _DETACHED_MARK.search(sentences[-1].text):
            joined = Span.of(text, sentences[-1].start, sentence.end)
            if width(joined.text) <= MAX_SENTENCE_WIDTH:
                sentences[-1] = joined
                continue
        sentences.append(sentence)
    return [sentence for sentence in sentences if any(map(str.isalnum, sentence.text))]


def extract_by_sentence(
    queries: Sequence[Query], extract: Callable[[list[Query]], Sequence[Sequence[Quad]]]
) -> list[list[Quad]]:
    """Each query's quads, from one call of `extract` on the distinct sentences of all of them."""
    parts = [
        [
            (Query(sentence.text.rstrip(), query.field), sentence.start)
            for sentence in review_sentences(query.text)
        ]
        for query in queries
    ]
    distinct = list(dict.fromkeys(sentence for review in parts for sentence, _ in review))
    found = dict(zip(distinct, extract(distinct), strict=True))
    return [
        [quad.shifted(start) for sentence, start in review for quad in found[sentence]] for review in parts
    ]


def sentence_examples(example: QuadExample) -> Iterator[QuadExample]:
    """A labelled review as labelled sentences. An aspect in another sentence becomes implicit."""
    sentences = review_sentences(example.text)
    unplaced = any(quad.aspect is None and quad.opinion is None for quad in example.quads)
    if sentences and (len(sentences) == 1 or unplaced) and width(example.text) <= MAX_SENTENCE_WIDTH:
        yield example
        return
    for sentence in sentences:
        quads = tuple(_quads_in(sentence, example.quads))
        # A quad without terms may belong to any sentence, so none can be taught as holding no opinion.
        if quads or not unplaced:
            yield QuadExample(sentence.text, quads, example.field)


def _quads_in(sentence: Span, quads: Sequence[Quad]) -> Iterator[Quad]:
    def inside(term: Span | None) -> Span | None:
        if term is None or not sentence.start <= term.start < sentence.end:
            return None
        return Span.of(
            sentence.text, term.start - sentence.start, min(term.end, sentence.end) - sentence.start
        )

    for quad in quads:
        if inside(quad.opinion or quad.aspect):
            yield quad.model_copy(update={"aspect": inside(quad.aspect), "opinion": inside(quad.opinion)})
