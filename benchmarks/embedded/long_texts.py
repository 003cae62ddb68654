"""How wide a passage should be, and how passages should combine, judged on long reviews."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

import numpy as np
from sklearn.metrics import f1_score

from threeq.chains import EmbeddedReader, combined
from threeq.core import POLARITIES, Floats, PolarityExample, split_passages, width

from ..datasets.quad_sets import quad_split
from ..datasets.rated_reviews import rated_reviews
from ..quads.tables import markdown_table

_LONG, _TEXTS_A_SET = 400, 200
_RULES: dict[str, Callable[[Floats, Floats], Floats]] = {
    "by length": lambda probabilities, sizes: sizes @ probabilities,
    "by length and opinion": combined,
    "last passage": lambda probabilities, _: probabilities[-1],
}


def _by_most_quads(name: str) -> Iterator[PolarityExample]:
    for example in quad_split(name, "dev"):
        for polarity, count in Counter(quad.polarity for quad in example.quads).most_common(1):
            if 2 * count > len(example.quads):
                yield PolarityExample(example.text, polarity)


def _scores(reader: EmbeddedReader, examples: Sequence[PolarityExample], max_width: int) -> dict[str, float]:
    passages = [[passage.text for passage in split_passages(e.text, max_width)] for e in examples]
    read = [(reader.probabilities(texts), np.array([*map(width, texts)], np.float32)) for texts in passages]
    gold = [example.polarity for example in examples]
    answers = {name: [POLARITIES[rule(*text).argmax()] for text in read] for name, rule in _RULES.items()}
    return {
        name: 100 * f1_score(gold, each, labels=sorted(set(gold)), average="macro")
        for name, each in answers.items()
    }


def main() -> None:
    reader = EmbeddedReader.load()
    sets = {name: rated_reviews(name) for name in ("dianping", "alexa")}
    sets |= {name: list(_by_most_quads(name)) for name in ("foodbeverage", "phone")}
    rows = []
    for name, examples in sets.items():
        long = [example for example in examples if width(example.text) > _LONG][:_TEXTS_A_SET]
        for max_width in (200, 400, 700):
            rows.append(
                {"set": name, "texts": len(long), "width": max_width, **_scores(reader, long, max_width)}
            )
    print(markdown_table(rows))


if __name__ == "__main__":
    main()
