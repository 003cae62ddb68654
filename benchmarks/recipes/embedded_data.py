"""What the shipped encoder is trained on, and what is kept away from it."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import TypeVar

from threeq.core import DataSource, PolarityExample, letters_only

from ..datasets.model_made import CREDITS, labelled_ecisa, model_made_source, written_polarity
from ..datasets.near_copies import HeldOut
from ..datasets.polarity_sets import polarity_split
from ..datasets.quad_sets import QUAD_SETS, quad_source, quad_split
from .embedded_quads import QuadSource

T = TypeVar("T")
_DEV_ROWS_PER_SET = 150
# Rest15's and Rest16's texts are ACOS-Rest's in other splits, so the model is never scored on them.
_SCORED_QUAD_SETS = [name for name in QUAD_SETS if name not in ("rest15", "rest16")]
_CREDITS = {
    "3q": ("Cheng et al. 2024", "no licence stated; its sources are partly non-commercial"),
    "ecisa": ("SMP-ECISA 2019", "non-commercial"),
    "ewect": ("SMP2020-EWECT", "no licence stated"),
    "dynasent": ("Potts et al. 2021", "CC BY 4.0"),
    "semeval14": ("Pontiki et al. 2014", "published for research"),
    "ecisa, more": ("texts from SMP-ECISA 2019, model-labelled", "non-commercial"),
    "written": CREDITS["written"],
}


def held_out_texts(more: Iterable[PolarityExample] = ()) -> HeldOut:
    """Every split that the model is tuned or scored on."""
    polarity = [("3q", "dev"), ("3q", "test"), ("semeval14", "test"), ("sst", "train"), ("sst", "dev")]
    texts = [example.text for name, split in polarity for example in polarity_split(name, split)]
    texts += [
        example.text
        for name in _SCORED_QUAD_SETS
        for split in ("dev", "test")
        for example in quad_split(name, split)
    ]
    return HeldOut([*texts, *(example.text for example in more)])


def public_polarity(held_out: HeldOut) -> tuple[dict[str, list[PolarityExample]], list[PolarityExample]]:
    """Training rows by set, and dev rows: 3Q's, and a few from each set of another kind."""
    train, dev = {}, polarity_split("3q", "dev")
    seen: set[str] = set()
    for name in ("3q", "ecisa", "ewect", "dynasent", "semeval14"):
        rows = _unanimous(polarity_split(name, "train"))
        rows = [row for row in rows if letters_only(row.text) not in seen and row.text not in held_out]
        seen.update(letters_only(row.text) for row in rows)
        random.Random(0).shuffle(rows)
        if name == "semeval14":
            # Its neutral means "nothing said about this aspect", in sentences that may well have a mood.
            rows = [row for row in rows if row.polarity != "neutral"]
        elif name != "3q":
            dev += [rows.pop() for _ in range(_DEV_ROWS_PER_SET)]
        train[name] = rows
    return train, dev


def model_made_polarity(held_out: HeldOut) -> dict[str, list[PolarityExample]]:
    sets = {"ecisa, more": labelled_ecisa(), "written": written_polarity()}
    return {name: [row for row in rows if row.text not in held_out] for name, rows in sets.items()}


def passes_over(rows: Sequence[T], passes: float, rng: random.Random) -> list[T]:
    return [*rows] * int(passes) + rng.sample(rows, round(passes % 1 * len(rows)))


def sources_for_card(polarity: Mapping[str, Sequence[str]], quads: Sequence[QuadSource]) -> list[DataSource]:
    counts: Counter[str] = Counter()
    for source in quads:
        counts[source.name] += len(source.examples)
    ours = [model_made_source(name, counts.pop(name)) for name in CREDITS]
    labelled = [
        DataSource(f"{name} (polarity)", len(rows), *_CREDITS[name]) for name, rows in polarity.items()
    ]
    return [*labelled, *(quad_source(name, count) for name, count in counts.items()), *ours]


def _unanimous(examples: Sequence[PolarityExample]) -> list[PolarityExample]:
    """One example a text, leaving out texts whose labels disagree."""
    by_text = defaultdict(list)
    for example in examples:
        by_text[letters_only(example.text)].append(example)
    return [same[0] for same in by_text.values() if len({example.polarity for example in same}) == 1]
