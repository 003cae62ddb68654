"""`threeq analyze` against a scripted server: files, options, messages and exit statuses."""

import io
import os
import re
import subprocess
import sys
from contextlib import suppress

import openpyxl
import pytest
from analyze_command import analyze, read_lines, start, watched
from rich.cells import cell_len
from rich.console import Console
from scripted_server import Fault, ScriptedServer, by_keyword

from threeq.core import Analysis, Quad, Span
from threeq.run.terminal import TerminalTable

REVIEWS = 'id,review,shop\n007,"Good, but\nloud",north\n008,汤很差,\n009,  ,south\n010,汤很差,\n'


@pytest.fixture
def server():
    with ScriptedServer() as server:
        yield server


@pytest.fixture
def reviews(tmp_path):
    (tmp_path / "in.csv").write_text(REVIEWS, "utf-8", newline="")
    return tmp_path / "in.csv"


def test_a_pipe_gets_one_json_line_a_record(server, reviews):
    outcome = analyze(reviews, "--field-column", "shop", *server.options)
    assert outcome.status == 0
    assert [(r["row"], r["text"], r["field"], r["polarity"]) for r in outcome.results] == [
        (1, "Good, but\nloud", "north", "positive"),
        (2, "汤很差", None, "negative"),
        (3, "  ", "south", None),
        (4, "汤很差", None, "negative"),
    ]
    assert outcome.results[0]["input"] == {"id": "007", "shop": "north"}
    tokens = r"\d+ tokens \(\d+ in, \d+ out, 6 calls\)"
    closing = rf"4 rows \(1 blank\), 0 errors, [\d.]+ s, {tokens}; decided by scripted: 3"
    assert re.fullmatch(closing, outcome.err.splitlines()[-1])


def test_a_workbook_comes_back_and_nothing_is_left_beside_it(server, reviews, tmp_path):
    outcome = analyze(reviews, "-o", tmp_path / "out.xlsx", *server.options)
    assert (outcome.status, outcome.out) == (0, "")
    header, first, *_ = openpyxl.load_workbook(tmp_path / "out.xlsx")["results"].values
    assert (header[:4], header[-1]) == (("id", "review", "shop", "polarity"), "correction")
    assert first[:4] == ("007", "Good, but\nloud", "north", "positive")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.csv", "out.xlsx"]


def test_texts_come_from_the_command_line_or_standard_input(server, tmp_path):
    given = analyze("--text", "Good.", "--text", "Bad.", *server.options)
    piped = analyze("-", *server.options, stdin=b"Good.\nBad.\n")
    analyze("-", "-o", tmp_path / "out.jsonl", *server.options, stdin=b"Good.\nBad.\n")
    assert [result["polarity"] for result in given.results] == ["positive", "negative"]
    assert given.results == piped.results == read_lines(tmp_path / "out.jsonl")


def test_a_headerless_table_is_read_by_column_number(server):
    outcome = analyze("-", "--no-header", "--text-column", "2", *server.options, stdin=b"1;Good\n2;Bad\n")
    assert [(r["input"], r["text"]) for r in outcome.results] == [
        ({"column_1": "1"}, "Good"),
        ({"column_1": "2"}, "Bad"),
    ]


def test_a_first_row_that_looks_like_data_is_pointed_out(server):
    outcome = analyze("-", "--text-column", "2", *server.options, stdin=b"1;Good\n2;Bad\n")
    assert "--no-header" in outcome.err


def test_thor_gets_the_target_column(tmp_path):
    (tmp_path / "in.csv").write_text("text,target\nIt was cold.,minestrone\n")
    with ScriptedServer(lambda call: "It is negative.") as server:
        assert analyze(tmp_path / "in.csv", "--method", "thor", *server.options).status == 0
    assert "minestrone" in server.calls[0].question


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "either a file or a text"),
        (["in.csv", "--text", "a"], "either a file or a text"),
        (["missing.csv"], "cannot read missing.csv"),
        (["."], "is a folder"),
        (["in.csv", "--text-column", "body"], "no such column; it has 1 'id', 2 'review'"),
        (["in.csv", "--field", "a", "--field-column", "shop"], "not both"),
        (["in.csv", "--encoding", "klingon"], "klingon is unknown"),
        (["in.csv", "--sheet", "a"], "needs a workbook"),
        (["in.csv", "-o", "out.pdf"], "picks its format"),
        (["in.csv", "-o", "out.csv", "--json"], ".jsonl"),
        (["in.csv", "-o", "in.csv", "--force"], "is the input"),
        (["in.csv", "-o", "broken.csv"], "--force"),
        (["in.csv", "-o", "in.csv/out.csv"], "cannot write"),
        (["broken.csv", "-o", "out.csv"], "line 1002"),
        (["broken.csv"], "line 1002"),
        (["in.csv", "--ray", "local"], "needs -o"),
        (["in.csv", "--ray", "local", "-o", "out.csv"], "names a folder"),
        (["in.csv", "--ray", "local", "-o", "."], "is the input"),
    ],
)
def test_a_wrong_call_costs_nothing_and_says_why(server, reviews, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "broken.csv").write_text("id,text\n" + "1,Fine\n" * 1000 + '2,"open\n')
    outcome = analyze(*arguments, *server.options)
    assert (outcome.status, outcome.out, server.calls) == (2, "", [])
    assert message in outcome.err.splitlines()[-1]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["broken.csv", "in.csv"]


def test_a_failed_row_fails_alone_and_only_it_is_asked_again(reviews, tmp_path):
    with ScriptedServer(lambda call: Fault(400) if "汤" in call.text else by_keyword(call)) as server:
        arguments = (reviews, "-o", tmp_path / "out.jsonl", *server.options)
        outcome = analyze(*arguments)
        assert outcome.status == 1
        assert "first error, row 2" in outcome.err and "2 errors" in outcome.err
        assert [result["polarity"] for result in read_lines(tmp_path / "out.jsonl")] == [
            "positive",
            None,
            None,
            None,
        ]
        server.script, server.calls = by_keyword, []
        assert analyze(*arguments, "--force").status == 0
    assert {call.text for call in server.calls} == {"汤很差"}
    assert not (tmp_path / "out.jsonl.resume").exists()


def test_with_its_models_on_disk_a_local_run_needs_no_network(reviews, tmp_path):
    first = analyze(reviews, "--quads")
    with watched(reviews, "--quads", "-o", tmp_path / "out.jsonl") as run:
        assert "OUTSIDE" not in run.stderr.read()
    assert [r["polarity"] for r in read_lines(tmp_path / "out.jsonl")] == [
        r["polarity"] for r in first.results
    ]


def test_an_endless_pipe_is_streamed_and_a_closed_one_ends_the_run_quietly(server):
    with start("-", *server.options, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as run:
        run.stdin.write("Good soup.\n" * 7000)
        run.stdin.flush()
        assert '"positive"' in run.stdout.readline()
        run.stdout.close()
        with suppress(BrokenPipeError):
            run.stdin.close()
        assert (run.stderr.read(), run.wait()) == ("", 1)


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")  # noqa: PTH110
def test_standard_output_on_a_full_disk_gets_one_line(server):
    with open("/dev/full", "w") as full, start("--text", " ", *server.options, stdout=full) as run:  # noqa: PTH123
        assert run.stderr.read() == "threeq: cannot write to standard output: No space left on device\n"
    assert run.returncode == 1


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_a_terminal_gets_a_table(server, reviews):
    import pexpect
    from analyze_command import command

    program, *arguments = command(reviews, *server.options)
    screen = pexpect.spawn(
        program, arguments, env=os.environ | {"TERM": "dumb"}, encoding="utf-8", timeout=120
    ).read()
    assert re.search(r"row +polarity +sure +text", screen)
    assert re.search(r"2 +negative +汤很差", screen)


def shown(*analyses, width=60):
    console = Console(file=io.StringIO(), width=width, color_system=None)
    table = TerminalTable(console, len(analyses))
    for analysis in analyses:
        table.show(analysis)
    return console.file.getvalue()


def test_the_table_lines_up_in_chinese_and_shows_quads():
    text = "屏幕很清楚，可是电池半天就没电。" * 3
    quad = Quad(aspect=Span.of(text, 8, 10), opinion=None, category="battery", polarity="negative")
    screen = shown(Analysis(row=1, text=text, polarity="negative", confidence=0.9, quads=[quad]))
    assert {cell_len(line) for line in screen.splitlines()} == {60}
    assert text in re.sub(r"\s", "", screen)
    assert "电池 | (implied) | battery | negative" in " ".join(screen.split())


def test_the_table_obeys_nothing_in_a_text():
    text = "[red]a[/b] :smile: \x1b]0;title\x07 \x9b2J \u202eb\rc"
    screen = shown(Analysis(row=1, text=text, what=text, error=text, decided_by=text), width=100)
    assert screen.count("[red]a[/b] :smile:") == 4
    assert not set("\x1b\x07\x9b\u202e\r") & set(screen)
