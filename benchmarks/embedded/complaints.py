"""Complaints found in Dianping's long reviews, against the aspect labels that people gave them."""

from sklearn.metrics import precision_recall_fscore_support

from threeq.asqp_model import FastExtractor
from threeq.chains import EmbeddedReader
from threeq.core import Query

from ..datasets.rated_reviews import dianping_rows
from ..quads.tables import markdown_table

# Each category that we ask for, and how the names of its columns in the file begin.
_COLUMNS = {
    "位置": "location_",
    "服务": "service_",
    "价格": "price_",
    "环境": "environment_",
    "菜品": "dish_",
}


def main() -> None:
    reviews = dianping_rows()
    extractor = FastExtractor(EmbeddedReader.load().encoder, list(_COLUMNS))
    extractions = extractor.extract([Query(review["reviewbody"]) for review in reviews])
    found = [{q.category for q in each.quads or () if q.polarity == "negative"} for each in extractions]
    judged = {
        category: [
            (
                any(label == "-1" for column, label in review.items() if column.startswith(prefix)),
                category in ours,
            )
            for review, ours in zip(reviews, found, strict=True)
        ]
        for category, prefix in _COLUMNS.items()
    }
    judged["all"] = [pair for pairs in judged.values() for pair in pairs]
    rows = []
    for category, pairs in judged.items():
        gold, ours = zip(*pairs, strict=True)
        precision, recall, *_ = precision_recall_fscore_support(gold, ours, average="binary", zero_division=0)
        rows.append(
            {
                "category": category,
                "complaints": sum(gold),
                "precision": 100 * precision,
                "recall": 100 * recall,
            }
        )
    print(markdown_table(rows))


if __name__ == "__main__":
    main()
