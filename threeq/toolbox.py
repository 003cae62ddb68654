"""What an agent can ask of threeq. LangChain and MCP both take their tools from these methods.

The methods' docstrings and argument descriptions are what the agent's model reads.
"""

import asyncio
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, Field

from threeq.core import InputError, ModelError, Polarity, Quad, Query, RecalledCase, ThreeqError
from threeq.memory import CaseRecord

from .actions import Action
from .analyzer import Analyzer
from .analyzing.inputs import as_query
from .settings import Settings

Text = Annotated[
    str, Field(description="One review, post or message, in English or Chinese, exactly as written.")
]
Subject = Annotated[
    str | None, Field(description='What the text is about, if known, such as "restaurants" or "laptops".')
]
CaseCount = Annotated[int, Field(ge=1, le=20, description="How many cases to return.")]
_CASE_CHARS = 1000


class Sentiment(BaseModel):
    polarity: Polarity
    confidence: float | None
    what: str | None
    why: str | None
    how: str | None
    decided_by: str | None


class Quads(BaseModel):
    quads: list[Quad]


class PastCase(RecalledCase):
    decided_by: str
    truncated: bool


class Cases(BaseModel):
    cases: list[PastCase]


class Toolbox:
    """A call that cannot be answered raises ThreeqError, whose message says what to mend."""

    def __init__(self, settings: Settings) -> None:
        if settings.memory is not None:
            CaseRecord(settings.memory, read_only=True)  # a mistyped folder is not for the agent to mend
        # Two analyzers, so that quads cost no LLM call and a polarity does not wait for an extractor.
        self._quads = Analyzer(
            quads=True, extractor=settings.extractor, orders=settings.orders, categories=settings.categories
        )
        self._settings = replace(settings, quads=False, extractor=None, orders=None, categories=None)
        if not isinstance(settings.model, str | Path):
            # Someone else's chat model has no time-out of ours, but the tool call still does.
            self._settings = replace(self._settings, timeout=Settings.timeout)
        self._polarity = Analyzer.from_settings(self._settings, read_only_memory=True)
        is_local = not self._polarity.models.has_llm or str(settings.model).startswith("hf:")
        self._timeout = None if is_local else settings.timeout
        self.actions = [Action(self.analyze_sentiment), Action(self.extract_quads)]
        if settings.memory is not None:
            self.actions.append(Action(self.recall_cases))

    async def analyze_sentiment(self, text: Text, field: Subject = None) -> Sentiment:
        """Tell whether the writer of a text feels negative, neutral or positive, also where the text only
        implies it by stating a fact. Give one text a call. Returns `polarity`, `confidence` from 0 to 1, and
        the reasoning: `what` the text is about, `why` that is mentioned and `how` the writer feels. All but
        `polarity` may be null. For a text that praises one thing and blames another, use extract_quads."""
        query = self._query(text, field)
        if self._timeout is not None:
            await asyncio.to_thread(self._load_models)
        try:
            # The analyzer would ride out an outage for minutes; an agent is better off knowing.
            async with asyncio.timeout(self._timeout):
                analysis = await self._polarity.ainvoke(query)
        except TimeoutError:
            raise ModelError(
                f"the model gave no answer within {self._timeout:g} s; its server may be down. Try later."
            ) from None
        if analysis.polarity is None:
            raise ThreeqError(analysis.error)
        return Sentiment.model_validate(analysis, from_attributes=True)

    async def extract_quads(self, text: Text, field: Subject = None) -> Quads:
        """List each opinion in a text: its `aspect` (the thing judged), `opinion` (the words that judge it),
        `category` and `polarity`. Give one text a call. Aspect and opinion are exact quotes with their
        character offsets, or null where the text only implies them. An empty list means no opinion."""
        query = self._query(text, field)
        [extraction] = await asyncio.to_thread(lambda: self._quads.models.extractor().extract([query]))
        if extraction.quads is None:
            raise ThreeqError(extraction.error)
        return Quads(quads=extraction.quads)

    async def recall_cases(self, text: Text, k: CaseCount = 3) -> Cases:
        """Find the stored texts that are most like this one, to see how such texts were labelled before.
        Returns `cases`, nearest first, each with its `polarity` and a `similarity` of up to 1. Where
        `decided_by` is "person", a person gave the label; otherwise a model did."""
        return await asyncio.to_thread(self._recall, self._query(text, None), k)

    def _recall(self, query: Query, k: int) -> Cases:
        recall = self._polarity.models.recall()
        assert recall is not None
        [matches] = recall.similar([query], k)
        cases = [
            PastCase(
                **case.recalled(similarity).model_dump(exclude={"text"}),
                text=case.text[:_CASE_CHARS],
                decided_by=case.decided_by,
                truncated=len(case.text) > _CASE_CHARS,
            )
            for case, similarity in matches
        ]
        return Cases(cases=cases)

    def _query(self, text: str, field: str | None) -> Query:
        query = as_query({"text": text, "field": field}, self._settings)
        if not isinstance(query, Query):
            raise InputError(query.error)
        return query

    def _load_models(self) -> None:
        """Before the clock starts, so that a first download is not taken for a dead server."""
        models = self._polarity.models
        models.llm()
        if models.recall() or self._settings.escalate is not None:
            models.reader().probabilities(["ready"])
