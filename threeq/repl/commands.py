"""The slash commands."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import get_args

from rich.text import Text

from threeq.core import POLARITIES, InputError, Query

from ..analyzing.checks import LLM_LIMITS, LLM_OPTIONS, QUAD_OPTIONS, names_llm
from ..settings import Method, Settings
from .display import case_row, grid
from .session import Session

_LISTED_CASES = 5


@dataclass(frozen=True)
class Command:
    run: Callable[[Session, str], None]
    usage: str
    help: str
    choices: tuple[str, ...] = ()


def run_command(session: Session, line: str) -> None:
    name, *rest = line.split(maxsplit=1)
    if name not in COMMANDS:
        raise InputError(f"there is no command {name}; /help lists them. To begin a text with /, type //.")
    COMMANDS[name].run(session, rest[0] if rest else "")


def _field(session: Session, name: str) -> None:
    session.field = name or None
    session.say(f"field: {name or 'none'}")


def _method(session: Session, name: str) -> None:
    if name:
        session.change(method=name.lower())
    session.say(f"method: {session.analyzer.settings.method}")


def _model(session: Session, argument: str) -> None:
    if argument:
        _switch_model(session, argument)
    settings = session.analyzer.settings
    session.say(f"model: {settings.model}" + (f" at {settings.base_url}" if settings.base_url else ""))


def _switch_model(session: Session, argument: str) -> None:
    name, _, url = argument.rpartition(" ") if "://" in argument else (argument, "", "")
    name, settings = name.strip(), session.analyzer.settings
    if not name:
        raise InputError("name the model too: /model NAME URL.")
    if names_llm(settings):
        session.llm_options = {option: getattr(settings, option) for option in (*LLM_OPTIONS, *LLM_LIMITS)}
    # Any other name is taken to be on the server that was last in use.
    stands_alone = name == "embedded" or name.startswith(("openai:", "hf:")) or Path(name).is_dir()
    base_url = url or (None if stands_alone else session.llm_options.get("base_url"))
    if names_llm(replace(settings, model=name, base_url=base_url)):
        session.change(**session.llm_options | {"model": name, "base_url": base_url})
    else:
        defaults = {option: getattr(Settings, option) for option in session.llm_options}
        session.change(**defaults | {"model": name, "base_url": base_url})


def _quads(session: Session, switch: str) -> None:
    if switch not in ("", "on", "off"):
        raise InputError("/quads takes on or off.")
    settings = session.analyzer.settings
    if switch == "on" or (not switch and not settings.quads):
        session.change(quads=True, **session.quad_options)
    else:
        session.change(quads=False, **dict.fromkeys(QUAD_OPTIONS))
    session.say(f"quads: {'on' if session.analyzer.settings.quads else 'off'}")


def _memory(session: Session, folder: str) -> None:
    if folder:
        session.change(memory=None if folder == "off" else Path(folder).expanduser())
    session.say(f"memory: {session.analyzer.settings.memory or 'off'}")


def _correct(session: Session, polarity: str) -> None:
    from ..case_files import make_case

    if (polarity := polarity.lower()) not in POLARITIES:
        raise InputError("/correct takes negative, neutral or positive.")
    last = session.last()
    case = make_case("the correction", text=last.text, field=last.field, polarity=polarity)
    session.recall().store.add([case])
    session.say(f"From now on that text is {polarity}.")


def _cases(session: Session, text: str) -> None:
    recall = session.recall()
    [similar] = recall.similar([Query(text or session.last().text or "")], _LISTED_CASES)
    if similar:
        session.console.print(grid(case_row(case.recalled(cosine)) for case, cosine in similar))
    else:
        session.say("The memory holds no case yet.")


def _ask(session: Session, question: str) -> None:
    if not question:
        raise InputError("/ask takes a question, such as: /ask Could it be ironic?")
    session.discuss(question)


def _help(session: Session, _: str) -> None:
    rows = [(f"{name} {command.usage}", Text(command.help)) for name, command in COMMANDS.items()]
    session.console.print(grid(rows, label_width=2 + max(len(label) for label, _ in rows)))
    session.say("Any other line is a text to read. Ctrl-C stops an answer.")


def _quit(session: Session, _: str) -> None:
    raise EOFError


COMMANDS = {
    "/field": Command(_field, "[NAME]", "Set what the texts are about; alone, clear it."),
    "/method": Command(_method, "[NAME]", "Ask the LLM by 3q, direct, zerocot or thor.", get_args(Method)),
    "/model": Command(_model, "[NAME [URL]]", "Switch the model.", ("embedded", "hf:", "openai:")),
    "/quads": Command(_quads, "[on|off]", "Extract quads too.", ("on", "off")),
    "/memory": Command(_memory, "[DIR|off]", "Keep cases there. The model sees recalled ones.", ("off",)),
    "/correct": Command(_correct, "POLARITY", "Give the last text its right label for good.", POLARITIES),
    "/cases": Command(_cases, "[TEXT]", "Show the cases most like this text, or the last."),
    "/ask": Command(_ask, "QUESTION", "Ask the LLM more about the last text."),
    "/help": Command(_help, "", "Show this list."),
    "/quit": Command(_quit, "", "Leave, as Ctrl-D does."),
}
