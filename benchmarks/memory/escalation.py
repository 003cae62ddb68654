"""A replay of `--escalate` on the 3Q dev rows. No LLM runs: the data set's `pred_label` stands in for one.

`how_res` can't stand in, since it argues for the gold label.
"""

import numpy as np

from threeq.chains import EmbeddedReader, escalates
from threeq.core import Analysis, Query

from ..datasets.polarity_sets import three_q_rows
from .shared import macro_f1, print_table

_THRESHOLDS = (0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 0.95)
_CALL_BUDGET = 0.25


def replay(
    embedded: list[Analysis], llm: list[str], gold: list[str], threshold: float
) -> tuple[float, float]:
    """The share of rows that go to the LLM, and the macro-F1 of the two together."""
    escalated = [escalates(analysis, threshold) for analysis in embedded]
    answers = np.where(escalated, llm, [str(analysis.polarity) for analysis in embedded])
    return float(np.mean(escalated)), macro_f1(gold, answers)


def main() -> None:
    rows = three_q_rows("ours", "dev")
    gold, llm = [row["label"] for row in rows], [row["pred_label"].rstrip(".") for row in rows]
    embedded = EmbeddedReader.load().batch([Query(row["sentence"], row["field"]) for row in rows])
    at_budget = sorted(analysis.confidence or 0 for analysis in embedded)[int(_CALL_BUDGET * len(rows))]
    thresholds = {f"`--escalate {p:.4g}`": p for p in sorted({*_THRESHOLDS, at_budget})}
    results = {
        name: replay(embedded, llm, gold, threshold)
        for name, threshold in {
            "embedded reader alone": 0,
            **thresholds,
            "replayed LLM alone": np.inf,
        }.items()
    }
    print(f"Replay on {len(rows)} 3Q dev rows.\n")
    print_table(
        ["run", "rows sent to the LLM", "macro-F1"],
        [[name, f"{share:.1%}", f"{f1:.1f}"] for name, (share, f1) in results.items()],
    )


if __name__ == "__main__":
    main()
