"""What is kept of an LLM's answer."""

from typing import Self

from langchain_core.messages import AIMessage
from pydantic import BaseModel, Field

from threeq.core import Usage

from ..labels import without_thinking

# The ways in which an answer ends before it is whole.
ENDINGS = {
    "length": "its answer was cut off; raise --max-tokens",
    "refusal": "it refused to answer",
    "content_filter": "a content filter withheld its answer",
}


class Reply(BaseModel):
    text: str
    ending: str = "stop"  # or length, refusal, content_filter
    prompt_tokens: int = 0
    # Left out of the journal, so a reply taken from there costs nothing.
    usage: Usage = Field(default_factory=Usage, exclude=True)

    @classmethod
    def of(cls, message: AIMessage) -> Self:
        notes, counts = message.response_metadata, message.usage_metadata
        read, written = (counts["input_tokens"], counts["output_tokens"]) if counts else (0, 0)
        return cls(
            # JSON can carry half of a surrogate pair, which no file can hold.
            text=without_thinking(message.text).encode(errors="replace").decode(),
            ending=notes.get("normalized_finish_reason") or notes.get("finish_reason") or "stop",
            prompt_tokens=read,
            usage=Usage(calls=1, input_tokens=read, output_tokens=written),
        )
