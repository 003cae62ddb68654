"""What the texts are about: categories or aspects, ranked by the rows that blame or praise them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from threeq.core import Analysis, Polarity, Quad

from .spellings import merge_spellings

UNNAMED = -1  # the topic of an implicit aspect, or of a quad without a category
MOST_BARS = 50
_OPINIONS_A_BAR = 3


@dataclass(frozen=True)
class Bar:
    topic: int
    rows: int
    opinions: list[str]


@dataclass(frozen=True)
class Ranking:
    bars: list[Bar]
    rarer: int  # topics that got no bar
    unnamed: Bar | None


class Topics:
    """A topic is a place in `spellings`. A row counts once in a bar, however many of its quads fit."""

    def __init__(self, rows: Sequence[Analysis], term: Callable[[Quad], str | None]) -> None:
        self._term = term
        self.spellings = merge_spellings(filter(None, (term(q) for row in rows for q in row.quads or ())))
        self.names = [spellings[0] for spellings in self.spellings]
        self._topics = {each: topic for topic, spellings in enumerate(self.spellings) for each in spellings}
        self.complaints = self.rank(rows, "negative")
        self.praise = self.rank(rows, "positive")

    def of(self, quad: Quad) -> int:
        return self._topics.get(self._term(quad) or "", UNNAMED)

    def translate(self, glossary: Mapping[str, str]) -> None:
        """All names or none, since a name that the glossary lacks shows that the list is someone else's."""
        if glossary.keys() >= set(self.names):
            self.names = [glossary[name] for name in self.names]

    @property
    def longest_bar(self) -> int:
        """The scale that both sides share. Implicit aspects are left out, since they often dwarf the rest."""
        return max((bar.rows for bar in (*self.complaints.bars, *self.praise.bars)), default=0)

    def rank(self, rows: Iterable[Analysis], polarity: Polarity) -> Ranking:
        counts: Counter[int] = Counter()
        opinions: dict[int, Counter[str]] = defaultdict(Counter)
        for row in rows:
            quads = [quad for quad in row.quads or () if quad.polarity == polarity]
            counts.update(list(dict.fromkeys(map(self.of, quads))))
            for quad in quads:
                if quad.opinion:
                    opinions[self.of(quad)][quad.opinion.text.lower()] += 1

        def bar(topic: int) -> Bar:
            return Bar(
                topic, counts[topic], [text for text, _ in opinions[topic].most_common(_OPINIONS_A_BAR)]
            )

        named = [topic for topic, _ in counts.most_common() if topic != UNNAMED]
        bars = [bar(topic) for topic in named[:MOST_BARS]]
        return Ranking(bars, len(named) - len(bars), bar(UNNAMED) if counts[UNNAMED] else None)
