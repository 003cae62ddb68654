"""Whole reviews with their authors' star ratings. No shipped model is trained on them."""

import csv

from threeq.core import PolarityExample

from .download import data_file
from .polarity_sets import STARS


def dianping_rows() -> list[dict[str, str]]:
    """Restaurant reviews (Bu et al. 2021). An aspect's column holds 1, 0, -1, or -2 for not mentioned."""
    with data_file("exports/dianping.csv").open(encoding="utf-8-sig", newline="") as lines:
        return list(csv.DictReader(lines))


def rated_reviews(name: str) -> list[PolarityExample]:
    if name == "dianping":
        rated = [(row["reviewbody"], row["star"]) for row in dianping_rows()]
    else:
        with data_file("exports/alexa.tsv").open(encoding="utf-8-sig", newline="") as lines:
            rated = [
                (row["verified_reviews"], row["rating"]) for row in csv.DictReader(lines, delimiter="\t")
            ]
    return [PolarityExample(text, STARS[int(float(stars)) - 1]) for text, stars in dict.fromkeys(rated)]
