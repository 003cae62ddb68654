"""Reading a text of any length as passages, and combining what they say."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from threeq.core import Encoder, Encoding, Floats, split_passages, unit_rows

from .head import PASSAGE_WIDTH

_CHARS_AT_ONCE = 60_000  # bounds the token states held in memory


@dataclass(frozen=True)
class Passages:
    texts: list[str]
    encodings: list[Encoding]

    @property
    def sizes(self) -> Floats:
        return np.array([len(encoding.states) for encoding in self.encodings], dtype=np.float32)

    @property
    def means(self) -> Floats:
        return np.array([encoding.states.mean(0) for encoding in self.encodings])

    def vector(self) -> Floats:
        """What the text is about beside how it feels, as two halves of equal length."""
        topic = self.sizes @ np.array([encoding.topic for encoding in self.encodings])
        vector: Floats = unit_rows(np.concatenate([unit_rows(topic), unit_rows(self.sizes @ self.means)]))
        return vector


def read_passages(encoder: Encoder, texts: Sequence[str]) -> Iterator[list[Passages]]:
    """Each text's passages, in order, a group of texts at a time."""
    group: list[list[str]] = []
    chars = 0
    for index, text in enumerate(texts, 1):
        group.append([passage.text.rstrip() for passage in split_passages(text, PASSAGE_WIDTH)])
        chars += len(text) + 20
        if chars > _CHARS_AT_ONCE or index == len(texts):
            encodings = iter(encoder.encode([passage for passages in group for passage in passages]))
            yield [Passages(passages, [next(encodings) for _ in passages]) for passages in group]
            group, chars = [], 0


def combined(probabilities: Floats, sizes: Floats) -> Floats:
    """The passages' probabilities, averaged by length and by how much of an opinion each holds.

    So a page of narration does not outvote the one sentence that gives the verdict.
    """
    negative, _, positive = probabilities.T
    weights = sizes * (negative + positive) ** 2 + 1e-9
    mixed: Floats = weights @ probabilities / weights.sum()
    return mixed
