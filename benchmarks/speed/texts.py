"""Distinct real texts to time with: repeats would be answered from a cache."""

import random

from ..datasets.polarity_sets import ecisa_sentences, polarity_split
from ..datasets.quad_sets import quad_split

_LONG_CHARS = {"phone": 200, "foodbeverage": 100}


def timing_texts() -> dict[str, list[str]]:
    english = [example.text for example in polarity_split("sst", "train")]
    english += [example.text for example in quad_split("memd-books", "train")]
    kinds = {
        "short English": english,
        "short Chinese": [text for text, _ in ecisa_sentences()],
        "long, both": [
            example.text
            for name, chars in _LONG_CHARS.items()
            for example in quad_split(name, "train")
            if len(example.text) > chars
        ],
    }
    return {kind: shuffled(texts) for kind, texts in kinds.items()}


def shuffled(texts: list[str]) -> list[str]:
    distinct = list(dict.fromkeys(" ".join(text.split()) for text in texts))
    random.Random(0).shuffle(distinct)
    return distinct
