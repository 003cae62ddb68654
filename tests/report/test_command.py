"""`threeq report`: what it reads, what it refuses, and what stays out of the page."""

import csv
import json
import re
import sys
from pathlib import Path

import pytest
from analyze_command import analyze
from result_files import result, write_results
from scripted_server import ScriptedServer

from threeq.cli.app import main
from threeq.core import RecalledCase
from threeq.report import page, reading


@pytest.fixture
def report(monkeypatch, tmp_path, capsys):
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["threeq", "report", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code, capsys.readouterr().err

    return run


def html():
    return Path("report.html").read_text("utf-8")


def totals():
    return dict(re.findall(r'class="total (\w+)".*?<small>(.*?)</small>', html(), re.DOTALL))


def analyzed(name):
    Path("in.csv").write_text("review,Stars\nA good day,5\nA bad day,1\nA good day,4\n,5\n", "utf-8")
    with ScriptedServer() as server:
        assert analyze("in.csv", "-o", name, "--method", "direct", *server.options).status == 0
    return name


@pytest.mark.parametrize("ending", ["csv", "tsv", "xlsx", "jsonl", "parquet"])
def test_every_result_format_gives_the_same_counts(report, ending):
    assert report(analyzed(f"out.{ending}"), "--by", "stars") == (0, "Wrote report.html: 4 rows, 0.1 MB.\n")
    assert totals() == {
        "negative": "1 of 4",
        "neutral": "0 of 4",
        "positive": "2 of 4",
        "unanswered": "1 of 4",
    }
    assert "1 with a repeated text, 1 unanswered" in html()
    assert re.findall(r'class="name" href="#texts"><bdi>(.*?)<', html()) == ["1", "4", "5"]
    assert "threeq analyze YOUR_FILE --quads" in html()


def test_a_correction_counts_in_place_of_the_models_label(report):
    with Path(analyzed("out.csv")).open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.reader(file))
    rows[2][-1] = "neutral"
    with Path("out.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)
    report("out.csv")
    assert (totals()["negative"], totals()["neutral"]) == ("0 of 4", "1 of 4")


def test_a_renamed_text_column_can_be_named(report):
    path = Path(analyzed("out.csv"))
    path.write_bytes(path.read_bytes().replace(b"review", b"words", 1))
    assert "--text-column" in report(path)[1]
    assert report(path, "--text-column", "words")[0] == 0
    assert "A bad day" in html()


def test_only_the_named_columns_reach_the_page(report, tmp_path):
    case = RecalledCase(id="secret-id", text="secret case", polarity="negative", similarity=0.9)
    cells = {"product": "kettle", "secret column": "secret cell", "day": "2026-03-25"}
    row = result("It leaks.", "negative", input=cells, cases=[case], field="secret field")
    report(write_results(tmp_path / "out.jsonl", [row]), "--by", "product", "--by", "day")
    assert "kettle" in html() and "2026-03" in html()
    assert not re.search(f"secret|2026-03-25|{re.escape(tmp_path.name)}", html())


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["out.jsonl", "--by", "prodcut"], "it has 'product'"),
        (["out.jsonl", "-o", "out.jsonl", "--force"], "name it out.html"),
        (["plain.csv"], "holds no results"),
        (["empty.jsonl"], "empty.jsonl"),
        (["missing.csv"], "cannot read missing.csv"),
    ],
)
def test_a_wrong_call_gets_one_line_and_leaves_nothing(report, tmp_path, arguments, said):
    write_results(tmp_path / "out.jsonl", [result("Fine.", "positive", input={"product": "lamp"})])
    Path("plain.csv").write_text("review,stars\nFine.,4\n")
    Path("empty.jsonl").touch()
    status, message = report(*arguments)
    assert (status, message.count("\n")) == (2, 1)
    assert said in message
    assert len(list(tmp_path.iterdir())) == 3


def test_an_existing_page_is_replaced_only_with_force(report, tmp_path):
    results = write_results(tmp_path / "out.jsonl", [result("Fine.", "positive")])
    Path("report.html").write_text("mine")
    assert (report(results)[0], html()) == (2, "mine")
    assert report(results, "--force")[0] == 0
    assert totals()["positive"] == "1 of 1"


def test_too_many_rows_are_refused(report, tmp_path, monkeypatch):
    monkeypatch.setattr(reading, "MOST_ROWS", 2)
    status, message = report(write_results(tmp_path / "out.jsonl", [result("Fine.", "positive")] * 3))
    assert status == 2
    assert "holds 2 rows" in message


def test_a_rare_feeling_is_not_rounded_away(report, tmp_path):
    rows = [result("Fine.", "positive")] * 400 + [result("Poor.", "negative")]
    report(write_results(tmp_path / "out.jsonl", rows))
    assert "&gt;99% are positive and &lt;1% negative" in html()


@pytest.mark.parametrize(("aspects", "top"), [("lid lid cord", ["lid"]), ("lid", ["lid"]), ("lid cord", [])])
def test_a_group_has_no_top_complaint_if_each_was_made_once(report, tmp_path, aspects, top):
    rows = [
        result(a, "negative", (a, None, None, "negative"), input={"item": "pot"}) for a in aspects.split()
    ]
    report(write_results(tmp_path / "out.jsonl", rows), "--by", "item")
    assert re.findall(r"Top complaint </span><bdi>(.*?)<", html()) == top
    assert ("Top complaint</span>" in html()) == bool(top)


@pytest.mark.parametrize(("given", "shown"), [("price taste", "价格 口味"), ("price plot", "price plot")])
def test_a_chinese_page_translates_our_categories_but_not_the_users(report, tmp_path, given, shown):
    rows = [result("差", "negative", (None, "差", category, "negative")) for category in given.split()]
    report(write_results(tmp_path / "out.jsonl", rows), "--language", "zh")
    assert re.findall(r'<bdi class="name">(.*?)<', html())[:2] == shown.split()


def test_both_languages_have_every_phrase_with_the_same_blanks():
    def blanks(phrase):
        if isinstance(phrase, dict):
            return {key: blanks(each) for key, each in phrase.items()}
        return set(re.findall(r"\{\w+\}", phrase))

    english, chinese = Path(page.__file__).parent.glob("assets/words.*.json")
    assert blanks(json.loads(english.read_bytes())) == blanks(json.loads(chinese.read_bytes()))
