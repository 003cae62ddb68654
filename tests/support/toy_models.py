"""Stand-ins for the local models, whose answers a test can foresee. Import the `toy_models` fixture."""

import numpy as np
import pytest
from word_embeddings import WordEmbeddings

from threeq.analyzing.models import Models
from threeq.core import POLARITIES, Analysis, Extraction, Quad, Span


class ToyModels:
    """90% sure of texts with "good" or "bad", 50% sure that others are neutral. A quad is the first word."""

    def __init__(self):
        self.embeddings = WordEmbeddings()
        self.read, self.extracted, self.categories = [], [], None

    def probabilities(self, texts):
        sure = {"good": [0.05, 0.05, 0.9], "bad": [0.9, 0.05, 0.05]}
        return np.array(
            [next((p for word, p in sure.items() if word in t), [0.25, 0.5, 0.25]) for t in texts]
        )

    def batch(self, queries):
        self.read += [query.text for query in queries]
        return [
            Analysis(
                text=query.text,
                field=query.field,
                polarity=POLARITIES[chances.argmax()],
                confidence=chances.max(),
                decided_by="embedded",
            )
            for query, chances in zip(queries, self.probabilities([q.text for q in queries]), strict=True)
        ]

    def extract(self, queries):
        self.extracted += [query.text for query in queries]
        return [self._extraction(query.text) for query in queries]

    def _extraction(self, text):
        if not text.isascii():
            return Extraction(None, "this extractor reads English only")
        aspect, category = Span.of(text, 0, len(text.split()[0])), self.categories and self.categories[0]
        return Extraction([Quad(aspect=aspect, opinion=None, category=category, polarity="positive")])


@pytest.fixture
def toy_models(monkeypatch):
    toys = ToyModels()

    def extractor(models):
        toys.categories = models.settings.categories
        return toys

    monkeypatch.setattr(Models, "reader", lambda models: toys)
    monkeypatch.setattr(Models, "extractor", extractor)
    return toys
