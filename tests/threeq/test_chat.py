import io
import os
import re
import subprocess
import sys
from contextlib import closing, nullcontext

import pytest
from scripted_server import Answer, ScriptedServer, by_keyword
from toy_models import toy_models as toy_models

from threeq.core import ThreeqError
from threeq.repl.loop import run
from threeq.settings import Settings

CHAT = ["-m", "threeq", "chat"]


def talkative(call):
    if "ironic" in call.question:
        return "Not in the least."
    if call.text == "Endless.":
        return Answer("On " + "and on " * 500, pause=0.05)
    return by_keyword(call)


def test_a_chat_in_a_real_terminal():
    pexpect = pytest.importorskip("pexpect")
    env = os.environ | {"TERM": "xterm", "NO_COLOR": "1", "PROMPT_TOOLKIT_NO_CPR": "1"}
    with (
        ScriptedServer(talkative) as server,
        closing(
            pexpect.spawn(sys.executable, CHAT + server.options, env=env, encoding="utf-8", timeout=45)
        ) as chat,
    ):

        def type_in(keys):
            chat.expect_exact("\x1b[?2004h")  # the prompt has taken over the terminal
            chat.send(keys)

        type_in("汤太差了了")
        chat.expect_exact("差了了")
        chat.send("\x7f")
        chat.expect_exact("\x1b[2D")  # one Chinese character is two columns
        chat.send("\r")
        chat.expect(r"What .*The entity is 汤太差了\..*Why .*How .*Verdict .*negative")

        type_in("/ask Is it ironic?\r")
        chat.expect_exact("Not in the least.")
        assert len(server.calls[-1].messages) == 7

        type_in("Endless.\r")
        chat.expect_exact("On and on")  # seen long before the answer ends
        chat.sendintr()
        chat.expect_exact("Stopped.")

        type_in("/method zer")
        chat.expect_exact("zerocot")
        chat.send("\t\r")
        chat.expect_exact("method: zerocot")

        server.stop()
        type_in("Anyone there?\r")
        chat.expect_exact("error: cannot reach")
        type_in("\x04")
        chat.expect(pexpect.EOF)
    assert chat.exitstatus == 0 and len(server.calls) == 5


def test_piped_input_through_the_command():
    with ScriptedServer() as server:
        done = subprocess.run(
            [sys.executable, *CHAT, *server.options],
            input="\ufeff/field 餐厅\n\n汤很好\n/quit\nNever read.\n",
            env=os.environ | {"PYTHONIOENCODING": "utf-8"},
            capture_output=True,
            encoding="utf-8",
        )
    assert (done.returncode, done.stderr) == (0, "")
    assert "Verdict  positive  (by scripted)" in done.stdout and "\x1b" not in done.stdout
    assert len(server.calls) == 3 and "the field of it is 餐厅" in server.calls[0].question


@pytest.fixture
def chat(monkeypatch, capsys):
    def answers(*lines, failing=0, **options):
        """What each line brought, in order."""
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO("\n".join(lines).encode())))
        with pytest.raises(ThreeqError, match=f"failed: {failing}\\.") if failing else nullcontext():
            run(Settings(**options))
        return re.split(r"^> .*\n", capsys.readouterr().out, flags=re.MULTILINE)[1:]

    return answers


def test_help_lists_every_command(chat):
    [listing] = chat("/help")
    for command in ("field", "method", "model", "quads", "memory", "correct", "cases", "ask", "quit"):
        assert f"/{command}" in listing


def test_a_mistake_is_one_line_and_changes_nothing(chat):
    mistakes = [
        "/nope",
        "/method psychic",
        "/method thor",
        "/model nowhere",
        "/quads maybe",
        "/correct angry",
    ]
    mistakes += ["/correct neutral", "/cases", "/ask", "/ask Why?", "/model name http://"]
    *errors, model, _ = chat(*mistakes, "/model", "/quit", failing=11)
    assert [error.startswith("error: ") and error.count("\n") == 1 for error in errors] == [True] * 11
    assert model == "model: embedded\n"


def test_a_text_without_a_verdict_fails_a_piped_chat_but_does_not_end_it(chat, toy_models):
    refused, answered = chat("a" * 100_001, "A good day.", failing=1)
    assert refused.startswith("Error") and "positive" in answered


def test_markup_and_escapes_stay_text(chat):
    with ScriptedServer(lambda call: "[bold]Neutral[/bold] \x1b[2J :smile: It is neutral.") as server:
        [answer] = chat("//r/[/red]", model="scripted", base_url=server.url, method="direct")
    assert server.calls[0].text == "/r/[/red]"
    assert "[bold]Neutral[/bold] \ufffd[2J :smile:" in answer


def test_switching_models_keeps_the_server_and_its_options(chat):
    with ScriptedServer() as server:
        lines = ["/model embedded", "/model other", "A good day."]
        shown = chat(*lines, model="scripted", base_url=server.url, method="direct", max_tokens=9)
    assert shown[:2] == ["model: embedded\n", f"model: other at {server.url}\n"]
    assert [(call.body["model"], call.body["max_tokens"]) for call in server.calls] == [("other", 9)]


def test_a_correction_sticks_and_is_shown_among_the_cases(chat, tmp_path, toy_models):
    lines = ["A good day.", "/correct negative", f"/memory {tmp_path}", "/correct negative"]
    first, refused, _, _, again, cases = chat(*lines, "A good day.", "/cases", failing=1)
    assert "positive  (90% sure, by embedded)" in first and "/memory DIR" in refused
    assert "negative  (by memory)" in again and "negative  A good day.  (1.00)" in cases


def test_quads_switch_on_and_off(chat, toy_models):
    _, without, _, shown = chat(
        "/quads off", "Soup is good.", "/quads", "Soup is good.", quads=True, categories=("food",)
    )
    assert "Quad" not in without and "Soup | (implied) | food | positive" in shown
