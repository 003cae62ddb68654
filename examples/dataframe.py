"""Add polarities to a pandas table, and make a second table with one opinion a row.

python examples/dataframe.py
"""

import pandas as pd

import threeq

reviews = pd.DataFrame(
    {
        "product": ["kettle", "kettle", "lamp", "lamp"],
        "review": [
            "Boils fast, but the lid is flimsy.",
            "It leaked on day two.",
            "灯光很柔和，做工也好。",
            None,
        ],
    }
)

# An empty cell gets a result too, with an `error`, so the results line up with the rows.
results = threeq.Analyzer(quads=True).batch(reviews["review"].tolist())
reviews["polarity"] = [result.polarity for result in results]
reviews["confidence"] = [result.confidence for result in results]

opinions = pd.DataFrame(
    [
        (product, quad.aspect and quad.aspect.text, quad.opinion and quad.opinion.text, quad.polarity)
        for product, result in zip(reviews["product"], results, strict=True)
        for quad in result.quads or []
    ],
    columns=["product", "aspect", "opinion", "polarity"],
)

print(reviews, opinions, sep="\n\n")
