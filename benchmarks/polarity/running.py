"""Putting a set's rows to one method, and asking only what has not been answered before."""

import hashlib
import time
from collections.abc import Callable, Container, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass

from threeq.chains import Journal
from threeq.core import PolarityExample, Query, text_hash

from .answering import Answerer
from .predictions import Prediction
from .sampling import SLICES

Rows = Mapping[int, PolarityExample]
_ANSWER = ("polarity", "confidence", "decided_by", "error", "cases", "dialogue", "usage")


@dataclass(frozen=True)
class Contender:
    """A method on a model. `identity` differs whenever its answers could; `load` is called only if needed."""

    method: str
    model: str
    identity: str
    load: Callable[[], Answerer]
    training_hashes: Container[str] = ()
    english_only: bool = False

    def keys(self, rows: Rows) -> dict[int, str]:
        """A key for each of the rows that it is scored on."""
        return {
            row: hashlib.sha256(repr((self.method, self.identity, row, example)).encode()).hexdigest()[:32]
            for row, example in rows.items()
            if not self.english_only or SLICES["english"](example)
        }

    def predict(self, rows: Rows, journal: Journal) -> Iterator[Prediction]:
        """First the predictions that the journal holds, then new ones as they come."""
        keys, unanswered = self.keys(rows), []
        for row, key in keys.items():
            if kept := journal.get(key):
                yield Prediction.model_validate_json(kept)
            else:
                unanswered.append(row)
        if not unanswered:
            return
        answer = self.load()
        queries = [Query(rows[row].text, rows[row].field, rows[row].target) for row in unanswered]
        clock = time.perf_counter()
        with closing(answer(queries)) as answers:
            for place, analysis in answers:
                row, before, clock = unanswered[place], clock, time.perf_counter()
                prediction = Prediction(
                    key=keys[row],
                    method=self.method,
                    model=self.model,
                    row=row,
                    gold=rows[row],
                    seen_in_training=text_hash(rows[row].text) in self.training_hashes,
                    seconds=clock - before,
                    **{name: getattr(analysis, name) for name in _ANSWER},
                )
                keep_prediction(prediction, journal)
                yield prediction


def keep_prediction(prediction: Prediction, journal: Journal) -> None:
    if not prediction.failed:
        journal[prediction.key] = prediction.model_dump_json()
