"""A chat model with what the chains must know to call it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage

from .reply import Reply

SMALLEST_CONTEXT = 2048  # of any server's defaults; the others are multiples of it
_QUESTION_TOKENS = 150


@dataclass(frozen=True)
class Sampling:
    """`temperature` None means 0 where the model accepts it. Top-p is always 1."""

    temperature: float | None = None
    max_tokens: int = 512
    seed: int | None = None


@dataclass(frozen=True)
class AnswerForm:
    """The answer should be one of `choices`, or JSON that fits `schema`. Not all models are held to it."""

    choices: Sequence[str] = ()
    schema: Mapping[str, Any] | None = None


FREE_TEXT = AnswerForm()


def estimate_tokens(text: str) -> int:
    """An upper guess for any tokenizer: a third of a token a letter, over two for a Chinese character."""
    return len(text) // 3 + len(text.encode()) - len(text) + 5


class Endpoint:
    """Any LangChain chat model, called as its owner set it up."""

    context = 4096  # Llama 2's, and Ollama's default; a server is not asked for its own
    key_advice = "Check the model's key."
    is_remote = False  # if so, a garbled reply is worth another attempt

    def __init__(self, chat: BaseChatModel, name: str, identity: str, sampling: Sampling) -> None:
        self.chat, self.name, self.sampling = chat, name, sampling
        self.identity = f"{identity} {sampling}"  # differs whenever the answers could
        self.place = name

    def room_for_prompt(self) -> int:
        """Tokens left for the text and past cases, beside the questions and three answers."""
        return self.context - _QUESTION_TOKENS - min(3 * self.sampling.max_tokens, self.context // 2)

    def options(self, form: AnswerForm) -> dict[str, Any]:
        """Arguments for one call."""
        return {}

    def reply(self, messages: Sequence[BaseMessage], answer: AIMessage) -> Reply:
        """Raises if the answer shows a fault that the server did not report as one."""
        return Reply.of(answer)

    def gives_way(self, options: dict[str, Any], complaint: str, reached: bool) -> bool:
        """Whether a call that was rejected for its `options` will now be sent with others."""
        return False

    def redact(self, message: str) -> str:
        return message
