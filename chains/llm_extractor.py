"""Quads from an LLM, through structured output. Its terms are looked up in the text, never trusted."""

import json
from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from threeq.asqp_model import locate_pair, readable_category
from threeq.core import MAX_TEXT_CHARS, Extraction, Polarity, Quad, QuadExample, Query, Turn
from threeq.memory import Conversation

from .control import Control
from .llm.client import LLM
from .llm.endpoint import AnswerForm
from .llm.faults import RowError
from .llm.reply import ENDINGS
from .workers import Workers

_TASK = """List the opinions in a text. Each has:
- aspect: the words that name what is judged, copied exactly from the text, or null if it is only implied
- opinion: the words that judge it, copied exactly from the text, or null if no words do
- category: {categories}
- polarity: negative, neutral or positive
Answer with JSON alone: {{"quads": [{{"aspect": ..., "opinion": ..., "category": ..., "polarity": ...}}]}}
A text without an opinion gets {{"quads": []}}.

"""


class _Claim(BaseModel):
    # OpenAI's strict mode wants every object closed. In a reply, other keys do no harm.
    model_config = ConfigDict(json_schema_extra={"additionalProperties": False})

    aspect: str | None
    opinion: str | None
    category: str | None
    polarity: Polarity

    @model_validator(mode="before")
    @classmethod
    def _as_written_without_a_schema(cls, claim: Any) -> Any:
        """Such a model leaves out nulls, or writes "NULL" and "Positive"."""
        if not isinstance(claim, dict):
            return claim
        terms = {name: claim.get(name) for name in ("aspect", "opinion", "category")}
        terms = {name: None if term in ("null", "NULL") else term for name, term in terms.items()}
        return terms | {"polarity": str(claim.get("polarity")).lower()}


class _Answer(BaseModel):
    model_config = _Claim.model_config

    quads: list[_Claim]


class LLMExtractor:
    """A `QuadExtractor`. `examples` are shown first, as earlier turns.

    A quad with a term that is not in the text is dropped, and a category outside `categories` becomes None.
    """

    def __init__(
        self, llm: LLM, categories: Sequence[str] = (), examples: Sequence[QuadExample] = ()
    ) -> None:
        self._llm, self._examples = llm, examples
        self._categories = {readable_category(name): name for name in categories}
        self._task = _TASK.format(categories=f"one of {_json(list(categories))}" if categories else "null")
        schema = _Answer.model_json_schema()
        allowed = {"type": "string", "enum": list(categories)} if categories else {"type": "null"}
        schema["$defs"][_Claim.__name__]["properties"]["category"] = allowed
        self._form = AnswerForm(schema=schema)

    def extract(self, queries: Sequence[Query]) -> list[Extraction]:
        control, workers = Control(), Workers(self._llm.concurrency)
        try:
            started = [workers.submit(self._extract, query, control) for query in queries]
            return [control.result(future) for future in started]
        finally:
            control.stop()

    def _extract(self, query: Query, control: Control) -> Extraction:
        if len(query.text) > MAX_TEXT_CHARS:
            return Extraction(None, f"the text is longer than {MAX_TEXT_CHARS:,} characters")
        try:
            quads = (self._checked(claim, query.text) for claim in self._ask(query, control))
            return Extraction(list(dict.fromkeys(quad for quad in quads if quad)))
        except RowError as error:
            return Extraction(None, f"{self._llm.name}: {error}")

    def _ask(self, query: Query, control: Control) -> list[_Claim]:
        questions = [*map(_question, self._examples), _question(query)]
        questions[0] = self._task + questions[0]
        shown = zip(questions, self._examples, strict=False)
        memory = Conversation(Turn(question=question, answer=_answer(example)) for question, example in shown)
        reply = self._llm.ask(memory.messages(questions[-1]), control, form=self._form)
        # A model that cannot be held to the schema puts a code fence or a greeting around its JSON.
        inner = reply.text[reply.text.find("{") : reply.text.rfind("}") + 1]
        try:
            return _Answer.model_validate_json(inner).quads
        except ValidationError:
            cause = ENDINGS.get(reply.ending) or f"no list of quads in its answer {reply.text[:200]!r}"
            raise RowError(cause) from None

    def _checked(self, claim: _Claim, text: str) -> Quad | None:
        try:
            aspect, opinion = locate_pair(text, claim.aspect or None, claim.opinion or None)
        except ValueError:
            return None
        category = self._categories.get(readable_category(claim.category or ""))
        return Quad(aspect=aspect, opinion=opinion, category=category, polarity=claim.polarity)


def _question(asked: Query | QuadExample) -> str:
    return (f"Field: {asked.field}\n" if asked.field else "") + f"Text: {_json(asked.text)}"


def _answer(example: QuadExample) -> str:
    claims = [
        _Claim(
            aspect=quad.aspect.text if quad.aspect else None,
            opinion=quad.opinion.text if quad.opinion else None,
            category=quad.category,
            polarity=quad.polarity,
        )
        for quad in example.quads
    ]
    return _json(_Answer(quads=claims).model_dump())


def _json(content: Any) -> str:
    return json.dumps(content, ensure_ascii=False)
