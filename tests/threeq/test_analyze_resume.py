"""A run that was stopped goes on from its journal."""

import signal
import subprocess
import sys
import threading

import pytest
from analyze_command import analyze, command, read_lines, watched
from hypothesis import given, settings
from hypothesis import strategies as st
from scripted_server import Fault, ScriptedServer, by_keyword
from toy_models import toy_models as toy_models

TEXTS = [f"Day {n} was {'good' if n % 2 else 'bad'}." for n in range(6)]
CALLS = 3 * len(TEXTS)


def job(folder, server, texts=TEXTS, output="out.jsonl"):
    (folder / "in.txt").write_text("\n".join(texts))
    return (folder / "in.txt", "-o", folder / output, "--concurrency", "1", *server.options)


def stop_after(server, calls, arguments):
    """Run until the key is refused, then let the server answer again."""
    server.script = lambda call: Fault(401) if call.number > calls else by_keyword(call)
    outcome = analyze(*arguments)
    server.script, server.calls = by_keyword, []
    return outcome


def names(folder):
    return sorted(path.name for path in folder.iterdir())


@settings(max_examples=6, derandomize=True, deadline=None, database=None)
@given(answered=st.integers(0, CALLS - 1), output=st.sampled_from(["out.jsonl", "out.csv"]))
def test_a_run_resumed_at_any_point_equals_an_unbroken_one(tmp_path_factory, answered, output):
    whole, broken = tmp_path_factory.mktemp("whole"), tmp_path_factory.mktemp("broken")
    with ScriptedServer() as server:
        assert stop_after(server, answered, job(broken, server, output=output)).status == 1
        assert not (broken / output).exists()
        assert analyze(*job(broken, server, output=output)).status == 0
        assert len(server.calls) == CALLS - answered
        analyze(*job(whole, server, output=output))
    assert (broken / output).read_bytes() == (whole / output).read_bytes()
    assert names(broken) == ["in.txt", output]


def test_changed_options_reuse_nothing(tmp_path):
    with ScriptedServer() as server:
        stop_after(server, 9, job(tmp_path, server))
        analyze(*job(tmp_path, server), "--temperature", "0.5")
    assert len(server.calls) == CALLS


def test_a_changed_text_is_asked_afresh_and_the_others_are_not(tmp_path):
    with ScriptedServer() as server:
        stop_after(server, 9, job(tmp_path, server))
        analyze(*job(tmp_path, server, ["Day 0 was good.", *TEXTS[1:3]]))
    assert {call.text for call in server.calls} == {"Day 0 was good."}
    assert read_lines(tmp_path / "out.jsonl")[0]["polarity"] == "positive"


def test_paid_answers_are_kept_even_if_every_row_fails_at_its_last_step(tmp_path):
    with ScriptedServer(lambda call: Fault(400) if call.number % 3 == 0 else by_keyword(call)) as server:
        assert analyze(*job(tmp_path, server)).status == 1
        server.script, server.calls = by_keyword, []
        assert analyze(*job(tmp_path, server), "--force").status == 0
    assert len(server.calls) == len(TEXTS)


def test_a_damaged_journal_is_named(tmp_path):
    (tmp_path / "out.jsonl.resume").write_text("not a database, but long enough to be read as one" * 20)
    with ScriptedServer() as server:
        outcome = analyze(*job(tmp_path, server))
    assert outcome.status == 1
    assert "out.jsonl.resume is damaged" in outcome.err


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize(("name", "status"), [("SIGINT", 130), ("SIGKILL", -9)])
def test_after_a_signal_only_the_calls_in_flight_are_repeated(tmp_path, name, status):
    stuck, over = threading.Semaphore(0), threading.Event()

    def hang_on_three(call):
        if 6 < call.number <= 9:
            stuck.release()
            over.wait(120)
        return by_keyword(call)

    with ScriptedServer(hang_on_three) as server:
        arguments = (*job(tmp_path, server, output="out.xlsx"), "--concurrency", "3")
        with watched(*arguments) as run:
            try:
                assert all(stuck.acquire(timeout=120) for _ in range(3))
                assert "another run is writing" in analyze(*arguments).err
                run.send_signal(getattr(signal, name))
                _, messages = run.communicate(timeout=60)
            finally:
                run.kill()
                over.set()
        assert run.returncode == status and "Traceback" not in messages and "OUTSIDE" not in messages
        assert not (tmp_path / "out.xlsx").exists()
        assert analyze(*arguments).status == 0
    assert len(server.calls) == CALLS + 3
    assert names(tmp_path) == ["in.txt", "out.xlsx"]


def test_the_local_models_resume_after_their_last_whole_chunk(toy_models, tmp_path, monkeypatch):
    (tmp_path / "in.txt").write_text("\n".join(f"Day {n % 550} was good." for n in range(700)))
    arguments = (tmp_path / "in.txt", "--quads", "-o")
    analyze(*arguments, tmp_path / "whole.csv")
    extract = toy_models.extract

    def interrupted(queries):
        if queries[0].text == "Day 256 was good.":
            raise KeyboardInterrupt
        return extract(queries)

    toy_models.read, toy_models.extracted = [], []
    with monkeypatch.context() as patched:
        patched.setattr(toy_models, "extract", interrupted)
        assert analyze(*arguments, tmp_path / "broken.csv").status == 130
    assert analyze(*arguments, tmp_path / "broken.csv").status == 0
    assert len(toy_models.read) == len(toy_models.extracted) == 550
    assert (tmp_path / "broken.csv").read_bytes() == (tmp_path / "whole.csv").read_bytes()


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on file size")
def test_a_disk_that_fills_up_loses_no_answer(tmp_path):
    rows = "".join(f"{text},{'x' * 30_000}\n" for text in TEXTS * 10)
    (tmp_path / "in.csv").write_text("text,filler\n" + rows)
    with ScriptedServer() as server:
        arguments = (tmp_path / "in.csv", "-o", tmp_path / "out.xlsx", *server.options)
        limited = ["sh", "-c", 'ulimit -f 1000; exec "$@"', "sh", *command(*arguments)]
        run = subprocess.run(limited, capture_output=True, text=True)
        assert run.returncode == 1
        assert run.stderr.splitlines()[-1] == f"threeq: cannot write {tmp_path / 'out.xlsx'}: File too large"
        assert analyze(*arguments).status == 0
    assert len(server.calls) == CALLS
