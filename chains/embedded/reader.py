"""The default reader: polarity from the fine-tuned encoder, with What and Why quoted from the text."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
from langchain_core.embeddings import Embeddings
from langchain_core.runnables import Runnable, RunnableConfig

from threeq.asqp_model import FastExtractor
from threeq.core import POLARITIES, Analysis, Encoder, Floats, InputError, Quad, Query, softmax

from .head import polarity_logits
from .passages import Passages, combined, read_passages

SHIPPED_MODEL = Path(__file__).with_name("shipped")


class EmbeddedReader(Runnable[Query, Analysis]):
    """It reads the text alone: shown the field, it would learn the training set's shortcuts."""

    def __init__(self, encoder: Encoder) -> None:
        heads = encoder.manifest.get("heads", ())
        if "polarity" not in heads:
            raise InputError(f"{encoder.folder} holds no polarity model. `threeq train polarity` makes one.")
        self.encoder = encoder
        self.embeddings = EncoderEmbeddings(encoder)
        self._extractor = FastExtractor(encoder) if "quads" in heads else None

    @classmethod
    def load(cls, folder: Path | None = None) -> Self:
        return cls(Encoder(folder or SHIPPED_MODEL))

    def invoke(self, input: Query, config: RunnableConfig | None = None, **kwargs: Any) -> Analysis:
        return self.batch([input])[0]

    def batch(
        self, inputs: list[Query], config: RunnableConfig | list[RunnableConfig] | None = None, **kwargs: Any
    ) -> list[Analysis]:
        queries, analyses = iter(inputs), []
        for group in read_passages(self.encoder, [query.text for query in inputs]):
            for passages, quads in zip(group, self._quads(group), strict=True):
                analyses.append(_analysis(next(queries), self._probabilities(passages), quads))
        return analyses

    def probabilities(self, texts: Sequence[str]) -> Floats:
        """A row for each text, a column for each of POLARITIES."""
        rows = [
            self._probabilities(passages)
            for group in read_passages(self.encoder, texts)
            for passages in group
        ]
        return np.array(rows, dtype=np.float32).reshape(-1, len(POLARITIES))

    def _probabilities(self, passages: Passages) -> Floats:
        return combined(softmax(polarity_logits(passages.means, self.encoder.heads)), passages.sizes)

    def _quads(self, group: list[Passages]) -> list[list[Quad]]:
        if self._extractor is None:
            return [[] for _ in group]
        texts = [text for passages in group for text in passages.texts]
        encodings = [encoding for passages in group for encoding in passages.encodings]
        found = iter(self._extractor.uncategorised(texts, encodings))
        return [[quad for _ in passages.texts for quad in next(found)] for passages in group]


def _analysis(query: Query, probabilities: Floats, quads: list[Quad]) -> Analysis:
    """What and Why quote one opinion that agrees with the polarity: the surest, favouring a full one."""
    polarity = POLARITIES[probabilities.argmax()]
    main = max(
        (quad for quad in quads if quad.polarity == polarity),
        key=lambda quad: (quad.confidence or 0) * (0.5 * bool(quad.aspect) + 0.5 * bool(quad.opinion)),
        default=None,
    )
    return Analysis(
        text=query.text,
        field=query.field,
        polarity=polarity,
        confidence=round(float(probabilities.max()), 4),
        what=main.aspect.text if main and main.aspect else None,
        why=main.opinion.text if main and main.opinion else None,
        decided_by="embedded",
    )


class EncoderEmbeddings(Embeddings):
    """Unit vectors from the same forward pass as the polarity."""

    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder

    @property
    def name(self) -> str:
        return self._encoder.name

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        return [
            passages.vector().tolist() for group in read_passages(self._encoder, texts) for passages in group
        ]

    def embed_query(self, text: str) -> list[float]:
        return self.embed_documents([text])[0]
