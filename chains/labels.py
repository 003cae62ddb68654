"""Reading a polarity from an LLM's free text, in English or Chinese.

Each polarity word that is not denied, supposed or quoted is ranked by how plainly it is the verdict:

    "Although the tone is neutral, the overall sentiment is negative, given its negative words."
                          conceded                          verdict            passing mention
"""

import re
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

from threeq.core import Polarity

from . import label_cues as cues

# "assistantfinal" is what remains of gpt-oss's change of channel once its control tokens are dropped.
_THINKING = re.compile(
    r"\A.*(?:</think(?:ing)?>|\[/THINK]|assistantfinal)|(?:<think(?:ing)?>|\[THINK]).*\Z", re.DOTALL
)
_WINDOW = 300  # characters either side of a word in which its cues are sought


class _Rank(IntEnum):
    PASSING = 1  # "conveys a negative tone"
    TENTATIVE = 2  # "could be negative"
    STATED = 3  # "the polarity is negative"
    CONCLUDED = 4  # "therefore it is negative"


class _Claim(NamedTuple):
    rank: _Rank
    polarity: Polarity | None  # None for "mixed", or "positive or negative"


def without_thinking(answer: str) -> str:
    """The answer less a reasoning model's notes, whose opening tag the chat template may have written."""
    return _THINKING.sub("", answer).strip()


def read_label(answer: str) -> Polarity | None:
    """None if the answer gives no polarity, or does not choose among several."""
    claims = list(_claims(_plain(answer)))
    if not claims:
        return None
    rank = max(claim.rank for claim in claims)
    best = [claim.polarity for claim in claims if claim.rank == rank]
    if rank == _Rank.CONCLUDED:
        return best[-1]
    # An answer may give its verdict and then call it "mixed". Other rivals are for the follow-up question.
    rivals = set(best) - {None} if rank == _Rank.STATED else set(best)
    return best[0] if len(rivals) <= 1 else None


def _plain(answer: str) -> str:
    """In lower case, without markup, quotations from the text, or the list of labels to choose from."""
    text = without_thinking(answer).lower().replace("’", "'").replace("n't", " not")
    text = re.sub(r"(?<=[a-z])_(?=[a-z])", " ", text.translate(cues.SIMPLIFIED))
    text = re.sub(r"[^\S\n]+", " ", re.sub(r"[*_`#]", "", text))
    text = cues.COLON.sub(": ", cues.MENU.sub("\n", text))
    text = cues.QUOTED.sub(_unquote, text)
    if len(cues.HEADING.findall(text)) > 1:  # "Positive: the screen" above "Negative: the battery"
        text = cues.HEADING.sub("", text)
    return cues.NEITHER.sub(": neutral", cues.ALL_THREE.sub("one", text))


def _unquote(quote: re.Match[str]) -> str:
    inside = quote[0][1:-1]
    is_whole_answer = len(quote[0]) + 1 >= len(quote.string)
    return inside if is_whole_answer or cues.NO_QUOTATION.fullmatch(inside) else "…"


def _claims(text: str) -> Iterator[_Claim]:
    for phrase in cues.PHRASE.finditer(text):
        before = cues.SENTENCE_END.split(text[max(0, phrase.start() - _WINDOW) : phrase.start()])[-1]
        after = cues.SENTENCE_END.split(text[phrase.end() : phrase.end() + _WINDOW])[0]
        clause = cues.CLAUSE_END.split(before)[-1]
        if not _is_set_aside(before, clause, after) and (rank := _rank(before, clause, after)):
            yield _Claim(rank, _polarity(phrase[0]))


def _is_set_aside(before: str, clause: str, after: str) -> bool:
    return bool(
        cues.SET_ASIDE.search(cues.TARGET.sub("", clause))
        or cues.SET_ASIDE_AFTER.match(after)
        or cues.SUPPOSED.search(before)
    )


def _polarity(phrase: str) -> Polarity | None:
    """ "Neutral to slightly negative" leans; "neutral or slightly negative" does not."""
    named = [cues.POLARITY_OF[word] for word in cues.WORD.findall(phrase)]
    if {"positive", "negative"} <= set(named) or (len(set(named)) > 1 and cues.OR.search(phrase)):
        return None
    return named[-1] if named[0] in ("neutral", None) and cues.TO.search(phrase) else named[0]


def _rank(before: str, clause: str, after: str) -> _Rank | None:
    ends_clause = cues.ENDS_CLAUSE.match(after)
    is_linked = cues.LINK.search(clause) and (
        ends_clause or cues.FEELING.match(after) or cues.SUBJECT.search(clause)
    )
    if not (
        (is_linked and (cues.SUBJECT.search(before) or cues.WHOLE_TEXT.search(clause)))
        or (ends_clause and cues.OPENING.fullmatch(clause))
        or cues.POLARITY_NOUN.match(after)
        or (cues.FEELING.match(after) and cues.IMPLIED.search(before))
    ):
        is_about_feeling = cues.FEELING.match(after) or (
            cues.FEELS.search(clause) and (ends_clause or after.startswith(" about"))
        )
        is_weakened = cues.BUT.search(after) or cues.HEDGED.search(clause)
        return _Rank.PASSING if is_about_feeling and not is_weakened else None
    if cues.HEDGED.search(clause) or cues.PARTIAL.search(clause) or cues.OVERTURNED.search(after):
        return _Rank.TENTATIVE
    return _Rank.CONCLUDED if cues.CONCLUDING.search(before) or after.startswith(" overall") else _Rank.STATED
