"""Our decoding beside stock `generate`: `python -m threeq.benchmarks.quads.decoding_speed`.

Weights, prompts and constraints are the same. `generate` gets the constraints through a
per-token `prefix_allowed_tokens_fn`, as in the papers' code.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
import typer
from torch import nn
from torch.nn.utils.rnn import pad_sequence

from threeq.asqp_model import Answer, Network, T5Extractor
from threeq.core import QuadExample, best_device, best_dtype

from ..datasets.quad_sets import quad_split
from .evaluation import evaluate_quads, sample_examples
from .tables import markdown_table


class StockDecoding:
    def __init__(self, extractor: T5Extractor, dtype: torch.dtype, batch_size: int, by_length: bool) -> None:
        self._batch_size, self._by_length = batch_size, by_length
        network = extractor.stored.network(extractor.model.vocabulary)
        t5 = self._t5 = network.t5
        tokens = torch.arange(t5.config.vocab_size, device=t5.device)
        with torch.no_grad():
            t5.lm_head.weight = nn.Parameter(network.added_outputs(t5.lm_head.weight, tokens))
            t5.set_input_embeddings(
                nn.Embedding.from_pretrained(network.added_inputs(t5.shared.weight, tokens))
            )
        t5.to(dtype)

    def __call__(self, _: Network, answers: Sequence[Answer]) -> None:
        ordered = sorted(answers, key=lambda answer: len(answer.source)) if self._by_length else answers
        for start in range(0, len(ordered), self._batch_size):
            self._generate(ordered[start : start + self._batch_size])

    def _generate(self, batch: Sequence[Answer]) -> None:
        end = self._t5.config.eos_token_id

        def allowed(row: int, written: torch.Tensor) -> list[int]:
            answer = batch[row]
            if len(written) > 1 and not answer.done:
                answer.append(int(written[-1]))
            return [end] if answer.done else answer.allowed

        sources = pad_sequence([torch.tensor(answer.source) for answer in batch], batch_first=True)
        sources = sources.to(self._t5.device)
        rows = self._t5.generate(
            input_ids=sources,
            attention_mask=sources > 0,
            prefix_allowed_tokens_fn=allowed,
            max_new_tokens=4096,
        )
        for row, written in enumerate(rows):
            allowed(row, written)  # `generate` does not report its last token


def compare_decoding(extractor: T5Extractor, examples: Sequence[QuadExample]) -> Iterator[dict[str, Any]]:
    # The constraint function never sees probabilities, so no decoder may use them.
    extractor.method = replace(extractor.method, decoding=replace(extractor.method.decoding, min_opinion=0))
    model = extractor.model
    ours = model.decode
    stock = {
        "generate: float32, batches of 16": (torch.float32, 16, False),
        "generate: our precision, batches of 64 sorted by length": (best_dtype(best_device()), 64, True),
    }
    for name in ("threeq", *stock):
        model.decode = StockDecoding(extractor, *stock[name]) if name in stock else ours
        summary = evaluate_quads(extractor, name, examples).summary()
        model.decode = ours
        yield {"decoder": name, "f1": summary["f1"], "texts a second": len(examples) / summary["seconds"]}


def main(
    dataset: str = "acos-rest", limit: int = 500, orders: int | None = None, model: Path | None = None
) -> None:
    examples = sample_examples(quad_split(dataset, "dev"), limit)
    rows = list(compare_decoding(T5Extractor(model, orders), examples))
    fastest = rows[0]["texts a second"]
    print(markdown_table([row | {"threeq's speed-up": fastest / row["texts a second"]} for row in rows]))
    print(f"\n{len(examples)} dev texts of {dataset}; {best_device()}, {torch.get_num_threads()} threads")


if __name__ == "__main__":
    typer.run(main)
