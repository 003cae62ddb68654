"""Training texts that a language model wrote, and labels that it gave. No person checked them.

They cover what the public sets lack: tweets, news, and reviews from many fields in both languages.
"""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from threeq.asqp_model import locate_pair
from threeq.core import DataSource, Polarity, PolarityExample, Quad, QuadExample, Span, text_hash

from .polarity_sets import ecisa_sentences, polarity_split
from .quad_sets import quad_split

_FOLDER = Path(__file__).with_name("model_made_data")
_POLARITIES: dict[str, Polarity] = {"N": "negative", "0": "neutral", "P": "positive"}
CREDITS = {
    "written": ("a language model (model-labelled)", "part of threeq"),
    "labelled": ("texts from 3q, dynasent, ecisa, ewect and OATS, model-labelled", "those of the sets"),
}


@dataclass(frozen=True)
class WrittenField:
    examples: list[QuadExample]
    translations: dict[str, str]  # each category's name in the other language


def written_polarity() -> list[PolarityExample]:
    return [PolarityExample(text, _POLARITIES[label]) for label, text in _rows("polarity.tsv")]


def labelled_ecisa() -> list[PolarityExample]:
    """Sentences of SMP-ECISA that its authors left unlabelled. We keep only their hashes."""
    labels = {digest: _POLARITIES[label] for label, digest in _rows("ecisa_labels.tsv")}
    texts = {text_hash(text): text for text, polarity in ecisa_sentences() if polarity is None}
    return [PolarityExample(texts[digest], polarity) for digest, polarity in labels.items()]


def written_quads(language: str) -> list[WrittenField]:
    """A line `# field: name=translation, ...` opens a field; others are `text<TAB>aspect|opinion|name|P`."""
    fields: list[WrittenField] = []
    for text, *labels in _rows(f"quads_{language}.tsv"):
        if text.startswith("# "):
            pairs = (pair.strip().partition("=") for pair in text.partition(":")[2].split(","))
            fields.append(WrittenField([], {name: translation for name, _, translation in pairs}))
        else:
            quads = tuple(_quad(text, *label.split("|")) for label in labels)
            fields[-1].examples.append(QuadExample(text, quads, f"written {language} {len(fields)}"))
    return fields


def labelled_quads() -> list[QuadExample]:
    """Quads on texts of the public sets. A line is `hash<TAB>start,end|start,end|category|P`."""
    examples: list[PolarityExample | QuadExample] = []
    for name in ("3q", "dynasent", "ecisa", "ewect"):
        examples += polarity_split(name, "train")
    for name in ("oats-food", "oats-courses", "oats-hotels"):
        examples += quad_split(name, "train")
    texts = {exact_hash(example.text): example.text for example in examples}
    return [
        QuadExample(texts[key], tuple(_quad_at(texts[key], *label.split("|")) for label in labels), "general")
        for key, *labels in _rows("quad_labels.tsv")
    ]


def model_made_source(name: str, texts: int) -> DataSource:
    """For a model card: the "written" or the "labelled" quads."""
    return DataSource(f"{name} (quads)", texts, *CREDITS[name])


def exact_hash(text: str) -> str:
    """Unlike `text_hash`, it tells apart texts that differ in their punctuation, as offsets need."""
    return hashlib.blake2b(text.encode(), digest_size=6).hexdigest()


def _quad_at(text: str, aspect: str, opinion: str, category: str, polarity: str) -> Quad:
    spans = [None if at == "_" else Span.of(text, *map(int, at.split(","))) for at in (aspect, opinion)]
    return _with_spans(spans, category, polarity)


def _quad(text: str, aspect: str, opinion: str, category: str, polarity: str) -> Quad:
    spans = locate_pair(text, *(None if term == "_" else term for term in (aspect, opinion)))
    return _with_spans(spans, category, polarity)


def _with_spans(spans: Sequence[Span | None], category: str, polarity: str) -> Quad:
    named = None if category == "_" else category
    return Quad(aspect=spans[0], opinion=spans[1], category=named, polarity=_POLARITIES[polarity])


def _rows(name: str) -> Iterator[list[str]]:
    return (line.split("\t") for line in (_FOLDER / name).read_text("utf-8").splitlines() if line)
