"""A replay of `--escalate` on the 3Q dev rows. No LLM runs: the data set's `pred_label` stands in for one.

`how_res` can't stand in, since it argues for the gold label.
"""

import math

from threeq.chains import EmbeddedReader, escalates, read_label
from threeq.core import Analysis, Query

from ..datasets.polarity_sets import polarity_split, three_q_rows
from ..polarity.metrics import Answers, confusion, macro_f1
from ..quads.tables import markdown_table

_THRESHOLDS = (0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 0.95)
_CALL_BUDGET = 0.25


def replay(embedded: list[Analysis], llm: Answers, gold: Answers, threshold: float) -> dict[str, object]:
    escalated = [escalates(analysis, threshold) for analysis in embedded]
    answers = [llm[row] if sent else embedded[row].polarity for row, sent in enumerate(escalated)]
    share = sum(escalated) / len(escalated)
    return {"rows sent to the LLM": f"{share:.1%}", "macro-F1": macro_f1(confusion(gold, answers))}


def main() -> None:
    rows = polarity_split("3q", "dev")
    gold = [row.polarity for row in rows]
    llm = [read_label(row["pred_label"]) for row in three_q_rows("ours", "dev")]
    embedded = EmbeddedReader.load().batch([Query(row.text, row.field) for row in rows])
    at_budget = sorted(analysis.confidence or 0 for analysis in embedded)[int(_CALL_BUDGET * len(rows))]
    thresholds = {f"`--escalate {p:.4g}`": p for p in sorted({*_THRESHOLDS, at_budget})}
    runs = {"embedded reader alone": 0, **thresholds, "replayed LLM alone": math.inf}
    print(f"Replay on {len(rows)} 3Q dev rows.\n")
    print(markdown_table([{"run": name, **replay(embedded, llm, gold, p)} for name, p in runs.items()]))


if __name__ == "__main__":
    main()
