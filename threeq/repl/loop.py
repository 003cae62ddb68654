"""Reading lines from a terminal or a pipe, and answering each."""

import sys
from collections.abc import Callable, Iterator
from contextlib import suppress

from prompt_toolkit import PromptSession
from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document
from rich.console import Console

from threeq.core import InputError, ThreeqError

from ..settings import Settings
from .commands import COMMANDS, run_command
from .session import Session


class SlashCompleter(Completer):
    def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterator[Completion]:
        typed, space, argument = document.text_before_cursor.partition(" ")
        for name, command in COMMANDS.items():
            if not space and typed and name.startswith(typed):
                yield Completion(name, -len(typed), display_meta=command.help)
            elif space and name == typed:
                yield from (Completion(c, -len(argument)) for c in command.choices if c.startswith(argument))


def run(settings: Settings) -> None:
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    session = Session(settings, Console())
    in_terminal = sys.stdin.isatty() and sys.stdout.isatty()
    with suppress(EOFError):
        (_converse if in_terminal else _follow_pipe)(session)
    # A person saw each error as it came, but a script has only the exit status.
    if session.errors and not in_terminal:
        raise ThreeqError(f"lines that failed: {len(session.errors):,}. The first: {session.errors[0]}")


def _converse(session: Session) -> None:
    session.say(f"threeq with {session.analyzer.settings.model}. Type a text, or /help. Ctrl-D leaves.")
    # The history stays in memory: no text is stored unless a memory is named.
    prompt: PromptSession[str] = PromptSession("> ", completer=SlashCompleter())
    if not session.analyzer.models.has_llm:
        with session.console.status("Loading the model"):  # now, so that the first answer is immediate
            _attempt(session, lambda: session.analyzer.invoke("Ready."))
    while True:
        try:
            _respond(session, prompt.prompt())
        except KeyboardInterrupt:
            session.say("Stopped. Ctrl-D leaves.")


def _follow_pipe(session: Session) -> None:
    sys.stdin.reconfigure(encoding="utf-8-sig", errors="strict")  # type: ignore[union-attr]
    try:
        for line in filter(str.strip, sys.stdin):
            session.say(f"> {line.strip()}", style="bold")
            _respond(session, line)
    except UnicodeDecodeError:
        raise InputError("the piped input is not UTF-8; `threeq analyze -` reads other encodings.") from None


def _respond(session: Session, line: str) -> None:
    line = line.strip()
    if line.startswith("/") and not line.startswith("//"):
        _attempt(session, lambda: run_command(session, line))
    elif line:
        _attempt(session, lambda: session.analyse(line.removeprefix("/")))


def _attempt(session: Session, action: Callable[[], object]) -> None:
    try:
        action()
    except (ThreeqError, OSError) as error:
        session.errors.append(str(error))
        session.say(f"error: {error}", style="yellow")
