"""Throughput in Python, beside stock `transformers` on the same texts."""

import math
from collections.abc import Callable, Iterator, Mapping
from functools import partial

from threeq.asqp_model import T5Extractor
from threeq.core import EncoderRecipe, QuadExtractor, best_device, product_rate, width

from ..datasets.quad_sets import quad_split
from ..quads.decoding_speed import compare_decoding
from ..quads.evaluation import evaluate_quads, sample_examples
from .clocks import Timing, seconds
from .texts import shuffled

_BATCH_SIZES = (1, 4, 16)
_PEER_WIDTH = 6000  # of all the peer's texts: it is slow, and its rate does not depend on their number


def polarity_rates(
    analyze: Callable[[list[str]], object], texts: Mapping[str, list[str]], rows: int
) -> Iterator[Timing]:
    import transformers

    transformers.logging.set_verbosity_error()
    pipeline = transformers.pipeline("text-classification", EncoderRecipe.base, device=best_device())
    for warm_up in (analyze, pipeline):
        warm_up(["Ready."])
    for kind, pool in texts.items():
        ours, theirs = pool[:rows], _like_in_length(pool[:rows])
        best = min(seconds(partial(pipeline, batch_size=n, truncation=True), [theirs]) for n in _BATCH_SIZES)
        took = seconds(analyze, [ours])
        yield Timing(f"polarity, {kind}; peer: pipeline", "rows/s", len(ours) / took, len(theirs) / best)
        tokens = sum(map(len, pipeline.tokenizer(ours)["input_ids"]))
        operations = (
            2 * tokens * sum(weight.numel() for weight in pipeline.model.base_model.encoder.parameters())
        )
        yield Timing(
            "its matrix products; peer: those alone", "GOP/s", operations / took / 1e9, product_rate() / 1e9
        )


def _like_in_length(texts: list[str]) -> list[str]:
    """A sample with the same spread of lengths, so that the two rates compare."""
    step = math.ceil(sum(map(width, texts)) / _PEER_WIDTH)
    return shuffled(sorted(texts, key=width)[step // 2 :: step])


def quad_rates(fast: QuadExtractor, t5: T5Extractor, rows: int) -> Iterator[Timing]:
    examples = sample_examples(quad_split("acos-laptop", "dev"), rows)
    fast_rate, t5_rate = (len(examples) / evaluate_quads(each, "", examples).seconds for each in (fast, t5))
    yield Timing("fast quads; peer: our T5", "sentences/s", fast_rate, t5_rate)
    one_order, *stock = compare_decoding(T5Extractor(orders=1), examples)
    for peer in stock:
        for name, rate in (("fast quads", fast_rate), ("T5, one order", one_order["texts a second"])):
            yield Timing(f"{name}; peer: {peer['decoder']}", "sentences/s", rate, peer["texts a second"])
