"""The public sets of texts with a polarity."""

import functools
import io
import json
import random
import zipfile
from collections.abc import Callable, Iterator
from xml.etree import ElementTree

from python_calamine import CalamineWorkbook

from threeq.core import POLARITIES, InputError, Polarity, PolarityExample

from .download import data_file

_THREE_Q_DEV_ROWS = 500
_BY_NAME: dict[str | None, Polarity] = {polarity: polarity for polarity in POLARITIES}
_ECISA: dict[str | None, Polarity] = {"0": "neutral", "1": "positive", "2": "negative"}
# Surprise is left out: it can be either.
_EMOTIONS: dict[str, Polarity] = {
    "angry": "negative",
    "fear": "negative",
    "sad": "negative",
    "neutral": "neutral",
    "happy": "positive",
}
STARS: tuple[Polarity, ...] = ("negative", "negative", "neutral", "positive", "positive")


def polarity_split(name: str, split: str) -> list[PolarityExample]:
    splits, read = _SETS[name]
    if split not in splits:
        raise InputError(f"{name} has no {split} split; it has {', '.join(splits)}.")
    return list(read(split))


def three_q_rows(sheet: str, split: str) -> list[dict[str, str]]:
    """Raw rows of the 3Q train workbook's sheet "ours" or "thor". It has no dev split, so we hold one out."""
    texts = [row["sentence"] for row in _three_q_sheet("train.xlsx", "ours")]
    dev = set(random.Random(0).sample(texts, _THREE_Q_DEV_ROWS))
    return [
        row for row in _three_q_sheet("train.xlsx", sheet) if (row["sentence"] in dev) == (split == "dev")
    ]


def ecisa_sentences() -> Iterator[tuple[str, Polarity | None]]:
    """Every sentence of SMP-ECISA's documents. People labelled only those without a sentiment word."""
    for sentence in ElementTree.parse(data_file("zh-ecisa2019/SMP2019_ECISA_Dev.xml")).iter("Sentence"):
        if text := (sentence.text or "").strip():
            yield text, _ECISA.get(sentence.get("label"))


@functools.cache
def _three_q_sheet(workbook: str, sheet: str) -> list[dict[str, str]]:
    with zipfile.ZipFile(data_file("3q/data.zip")) as archive:
        book = CalamineWorkbook.from_filelike(io.BytesIO(archive.read(workbook)))
    header, *rows = book.get_sheet_by_name(sheet, load_merged_cells=False).to_python()
    return [dict(zip(map(str, header), map(str, row), strict=True)) for row in rows]


def _three_q(split: str) -> Iterator[PolarityExample]:
    if split == "test":
        for row in _three_q_sheet("test.xlsx", "all_2000"):
            implicit = row["is_isa"] == "yes"
            yield PolarityExample(row["text"], _BY_NAME[row["label"]], row["field"], row["target"], implicit)
        return
    targets = {row["sentence"]: row["target"] for row in three_q_rows("thor", split)}
    for row in three_q_rows("ours", split):
        text = row["sentence"]
        yield PolarityExample(text, _BY_NAME[row["label"]], row["field"], targets.get(text))


def _semeval14(split: str) -> Iterator[PolarityExample]:
    """One example for each aspect term, so a sentence can come with several labels."""
    for field in ("laptops", "restaurants"):
        for sentence in ElementTree.parse(data_file(f"semeval14-implicit/{field}-{split}.xml")).iter(
            "sentence"
        ):
            for term in sentence.iter("aspectTerm"):
                if polarity := _BY_NAME.get(term.get("polarity")):
                    implicit = term.get("implicit_sentiment") == "True"
                    yield PolarityExample(
                        sentence.findtext("text", ""), polarity, field, term.get("term"), implicit
                    )


def _sst(split: str) -> Iterator[PolarityExample]:
    for line in data_file(f"en-sst/sst_{split}.txt").read_text("utf-8").splitlines():
        label, text = line.split("\t")
        yield PolarityExample(text, STARS[int(label[-1]) - 1], "films")


def _dynasent(_: str) -> Iterator[PolarityExample]:
    for name in ("round01-yelp", "round02-dynabench"):
        with data_file(f"en-dynasent/dynasent-v1.1-{name}-dev.jsonl").open(encoding="utf-8") as lines:
            for row in map(json.loads, lines):
                if polarity := _BY_NAME.get(row["gold_label"]):
                    yield PolarityExample(row["sentence"], polarity)


def _ewect(_: str) -> Iterator[PolarityExample]:
    for row in json.loads(data_file("zh-ewect/usual_eval_labeled.txt").read_text("utf-8")):
        if row["label"] in _EMOTIONS and row["content"].strip():
            yield PolarityExample(row["content"], _EMOTIONS[row["label"]])


def _ecisa(_: str) -> Iterator[PolarityExample]:
    return (
        PolarityExample(text, polarity, implicit=True) for text, polarity in ecisa_sentences() if polarity
    )


_SETS: dict[str, tuple[tuple[str, ...], Callable[[str], Iterator[PolarityExample]]]] = {
    "3q": (("train", "dev", "test"), _three_q),
    "semeval14": (("train", "test"), _semeval14),
    "sst": (("train", "dev"), _sst),
    "dynasent": (("train",), _dynasent),
    "ewect": (("train",), _ewect),
    "ecisa": (("train",), _ecisa),
}
