"""Reading a polarity from an LLM's free text, in English or Chinese.

Every polarity word that the answer asserts is ranked by how plainly it is given as the verdict:

    "Although the tone is neutral, the overall sentiment is negative, given its negative words."
                          conceded                          verdict            passing mention
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from threeq.core import Polarity

from . import label_cues as cues

_THINKING = re.compile(r"\A.*</think(?:ing)?>|<think(?:ing)?>.*\Z", re.DOTALL)
_WINDOW = 300  # characters either side of a word in which its cues are sought
_PASSING, _STATED, _CONCLUDED = 1, 2, 3


@dataclass(frozen=True)
class _Claim:
    polarity: Polarity
    rank: int


def without_thinking(answer: str) -> str:
    """The answer less a reasoning model's notes, whose opening tag the chat template may have written."""
    return _THINKING.sub("", answer).strip()


def read_label(answer: str) -> Polarity | None:
    """None if the answer gives no polarity, or does not choose among several."""
    claims = list(_claims(_plain(answer)))
    if concluded := [claim for claim in claims if claim.rank == _CONCLUDED]:
        return concluded[-1].polarity
    if stated := [claim for claim in claims if claim.rank == _STATED]:
        return stated[0].polarity
    mentioned = {claim.polarity for claim in claims}
    return mentioned.pop() if len(mentioned) == 1 else None


def _plain(answer: str) -> str:
    """In lower case, without markup, quotations from the text, or the list of labels to choose from."""
    text = without_thinking(answer).lower().replace("’", "'").replace("n't", " not")
    text = re.sub(r"[*_`#]", "", text)
    text = cues.QUOTED.sub(
        lambda quote: quote[0][1:-1] if cues.LABEL_ALONE.fullmatch(quote[0][1:-1]) else "it", text
    )
    text = cues.ALL_THREE.sub("one", text)
    return cues.NEITHER.sub(" neutral ", text)


def _claims(text: str) -> Iterator[_Claim]:
    for phrase in cues.PHRASE.finditer(text):
        before = cues.SENTENCE_END.split(text[max(0, phrase.start() - _WINDOW) : phrase.start()])[-1]
        after = cues.SENTENCE_END.split(text[phrase.end() : phrase.end() + _WINDOW])[0]
        clause = cues.CLAUSE_END.split(before)[-1]
        polarity = _polarity(phrase[0])
        if polarity is None or cues.DENIED.search(clause) or cues.DENIED_AFTER.match(after):
            continue
        if cues.SUPPOSED.search(before) or cues.SUPPOSED_AFTER.match(after):
            continue
        yield _Claim(polarity, _rank(before, clause, after, is_first=phrase.start() == len(before)))


def _polarity(phrase: str) -> Polarity | None:
    """Of one word, or of a range: "neutral to slightly negative" is neutral, "positive or negative" nothing."""
    named = [cues.POLARITY_OF[word] for word in cues.WORD.findall(phrase)]
    return None if {"positive", "negative"} <= set(named) else named[0]


def _rank(before: str, clause: str, after: str, is_first: bool) -> int:
    if cues.CONCEDED.search(clause):
        return _PASSING
    stands_alone = not before.strip(" -:>([{") and cues.ENDS_CLAUSE.match(after)
    if not (stands_alone or cues.VERDICT.search(clause) or cues.VERDICT_AFTER.match(after)):
        return _PASSING
    return _CONCLUDED if cues.CONCLUDING.search(before) else _STATED
