"""Categories given by name alone: accuracy on the gold pairs of FSQP, whose test categories are unseen."""

from typing import Literal

import numpy as np
import typer

from threeq.asqp_model import FastExtractor
from threeq.chains import EmbeddedReader

from ..datasets.model_made import written_quads
from ..datasets.quad_sets import quad_split


def main(split: Literal["dev", "test"] = "dev") -> None:
    examples = quad_split("fsqp", split)
    quads = [(example.text, quad) for example in examples for quad in example.quads]
    names = sorted({quad.category for _, quad in quads if quad.category})
    gold = np.array([names.index(quad.category or "") for _, quad in quads])
    reader = EmbeddedReader.load()
    answers = {"the category head": FastExtractor(reader.encoder, names).category_logits(examples)}

    embed = reader.embeddings.embed_documents
    terms = [" ".join(span.text for span in (q.aspect, q.opinion) if span) or text for text, q in quads]
    for label, texts in (("sentence", [text for text, _ in quads]), ("pair's words", terms)):
        answers[f"similarity of the name to the {label}"] = np.array(embed(texts)) @ np.array(embed(names)).T
    taught = {name for field in written_quads("en") for name in field.translations}
    taught |= {name for field in written_quads("zh") for name in field.translations.values()}
    unseen = np.array([quad.category not in taught for _, quad in quads])
    print(f"{unseen.sum():,} pairs, {len(names)} names; not scored: {sorted(taught.intersection(names))}")
    for label, scores in answers.items():
        print(f"{label}: {100 * (scores.argmax(1) == gold)[unseen].mean():.1f}% right")


if __name__ == "__main__":
    typer.run(main)
