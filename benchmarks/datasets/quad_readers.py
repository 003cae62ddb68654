"""One reader for each layout that the public quad sets come in."""

import csv
import json
import random
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from threeq.asqp_model import parse_hash_line, split_hash_line
from threeq.core import POLARITIES, Polarity, Quad, QuadExample, Span

from .download import data_file

_MEMD_POLARITIES = dict(zip(("NEG", "NEU", "POS"), POLARITIES, strict=True))
_ZHIJIANG_POLARITIES: dict[str, Polarity] = dict(zip(("负面", "中性", "正面"), POLARITIES, strict=True))


def read_terms(folder: str, split: str) -> Iterator[QuadExample]:
    """Labels that give words. The few lines with a `conflict` or a term not in the text are left out."""
    for line in _lines(folder, split):
        with suppress(ValueError):
            yield parse_hash_line(line)


def read_offsets(folder: str, split: str) -> Iterator[QuadExample]:
    """Labels like ['Screen#General', '0,12', '-1,-1', '2']."""
    for text, labels in map(split_hash_line, _lines(folder, split)):
        quads = (
            Quad(
                aspect=_offset_span(text, aspect),
                opinion=_offset_span(text, opinion),
                category=category,
                polarity=POLARITIES[int(polarity)],
            )
            for category, aspect, opinion, polarity in labels
        )
        yield QuadExample(text, tuple(quads))


def read_memd(folder: str, split: str) -> Iterator[QuadExample]:
    for row in json.loads(data_file(f"{folder}/{split.title()}.json").read_text("utf-8")):
        text = row["raw_words"]
        quads = (
            Quad(
                aspect=_word_span(text, label["aspect"]),
                opinion=_word_span(text, label["opinion"]),
                category=label["category"],
                polarity=_MEMD_POLARITIES[label["sentiment"]],
            )
            for label in row["quadruples"]
        )
        yield QuadExample(text, tuple(quads))


def read_zhijiang(prefix: str, split: str) -> Iterator[QuadExample]:
    """There is no official split: a seeded tenth of the reviews is test, and a twentieth is dev."""
    texts = {row["id"]: row["Reviews"] for row in _rows(f"{prefix}_reviews.csv")}
    quads: dict[str, list[Quad]] = {key: [] for key in texts}
    for row in _rows(f"{prefix}_labels.csv"):
        text = texts[row["id"]]
        with suppress(ValueError):
            aspect = _nearest_span(text, row["AspectTerms"], row["A_start"])
            opinion = _nearest_span(text, row["OpinionTerms"], row["O_start"])
            polarity = _ZHIJIANG_POLARITIES[row["Polarities"]]
            quad = Quad(aspect=aspect, opinion=opinion, category=row["Categories"], polarity=polarity)
            quads[row["id"]].append(quad)
    keys = random.Random(0).sample(list(texts), len(texts))
    test_end, dev_end = len(keys) // 10, len(keys) * 3 // 20
    for key in {"test": keys[:test_end], "dev": keys[test_end:dev_end], "train": keys[dev_end:]}[split]:
        yield QuadExample(texts[key], tuple(quads[key]))


def _lines(folder: str, split: str) -> list[str]:
    return [line for line in data_file(f"{folder}/{split}.txt").read_text("utf-8").split("\n") if line]


def _rows(name: str) -> list[dict[str, str]]:
    with data_file(name).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def _offset_span(text: str, offsets: str) -> Span | None:
    start, end = map(int, offsets.split(","))
    return Span.of(text, start, min(end, len(text))) if start >= 0 else None


def _word_span(text: str, term: dict[str, Any]) -> Span | None:
    words = list(re.finditer(r"\S+", text))[term["from"] : term["to"]]
    return Span.of(text, words[0].start(), words[-1].end()) if words else None


def _nearest_span(text: str, term: str, stated_start: str) -> Span | None:
    """Some of the stated offsets are wrong, so they only choose among the term's occurrences."""
    if term == "_":
        return None
    matches = re.finditer(re.escape(term), text)
    return Span.of(text, *min(matches, key=lambda match: abs(match.start() - int(stated_start))).span())
