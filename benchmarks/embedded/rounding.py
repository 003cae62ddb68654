"""What rounding the weights costs, on 3Q's dev rows. A CPU without VNNI runs the 7-bit path."""

from sklearn.metrics import f1_score

from threeq.chains import SHIPPED_MODEL, EmbeddedReader
from threeq.core import POLARITIES, Encoder

from ..datasets.polarity_sets import polarity_split
from ..quads.tables import markdown_table


def main() -> None:
    dev = polarity_split("3q", "dev")
    texts, gold = [row.text for row in dev], [POLARITIES.index(row.polarity) for row in dev]
    found = {bits: EmbeddedReader(Encoder(SHIPPED_MODEL, bits)).probabilities(texts) for bits in (32, 8, 7)}
    rows = [
        {
            "bits": bits,
            "macro-F1": 100 * f1_score(gold, each.argmax(1), average="macro"),
            "answers changed": int((each.argmax(1) != found[32].argmax(1)).sum()),
            "mean change of confidence, points": 100 * float(abs(each.max(1) - found[32].max(1)).mean()),
        }
        for bits, each in found.items()
    ]
    print(markdown_table(rows))


if __name__ == "__main__":
    main()
