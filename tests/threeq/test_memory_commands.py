"""`threeq memory`, run in this process so that the model loads once."""

import csv
import io
import json
import os
import sys

import pytest
from toy_models import toy_models as toy_models

from threeq.chains import how, what, why
from threeq.cli.app import main
from threeq.core import Query, Turn
from threeq.memory import Case, CaseRecord

CHARGER = "Third charger this month."


@pytest.fixture
def threeq(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(*arguments, memory="memory", status=0):
        monkeypatch.setattr(sys, "argv", ["threeq", *arguments, "--memory", memory])
        with pytest.raises(SystemExit) as stopped:
            main()
        output = capsys.readouterr()
        assert stopped.value.code == status, output.err
        return output

    return run


def lines(output):
    return [json.loads(line) for line in io.StringIO(output.out)]


def write_csv(name, rows):
    with open(name, "w", encoding="utf-8", newline="") as file:  # noqa: PTH123
        csv.writer(file).writerows(rows)


def stored(folder="memory"):
    return [(case.text, case.field, case.polarity) for case in CaseRecord(folder).cases()]


def test_added_rows_are_found_corrected_and_forgotten(threeq):
    rows = [["review", "label"], ["The soup was cold.", "neg"], ["屏幕很清楚", "正面"], ["No label.", ""]]
    write_csv("labels.csv", rows)
    assert "2 new or changed of 2" in threeq("memory", "add", "labels.csv", "--field", "shops").err
    assert "0 new or changed of 2" in threeq("memory", "add", "labels.csv", "--field", "shops").err

    nearest, other = lines(threeq("memory", "search", "--text", "My soup came cold."))
    assert (nearest["text"], other["text"]) == ("The soup was cold.", "屏幕很清楚")
    threeq("memory", "correct", "--id", nearest["id"], "--polarity", "neutral")
    threeq("memory", "forget", "--id", other["id"])
    assert stored() == [("The soup was cold.", "shops", "neutral")]


def test_a_corrected_cell_sticks_and_the_models_own_answers_are_not_imported(threeq):
    write_csv("in.csv", [["text"], [CHARGER], ["Absolutely loved it."]])
    threeq("analyze", "in.csv", "-o", "out.csv")
    assert "correction column" in threeq("memory", "add", "out.csv", status=2).err
    with open("out.csv", encoding="utf-8-sig", newline="") as file:  # noqa: PTH123
        header, first, second = csv.reader(file)
    first[header.index("correction")] = "Positive"
    write_csv("out.csv", [header, first, second])
    threeq("memory", "add", "out.csv")
    assert stored() == [(CHARGER, None, "positive")]
    corrected, other = lines(threeq("analyze", "in.csv"))
    assert (corrected["polarity"], corrected["decided_by"]) == ("positive", "memory")
    assert (other["decided_by"], other["cases"]) == ("embedded", [])


def test_checked_rows_confirm_their_answers_and_never_overrule_a_correction(threeq, toy_models):
    texts = ["A good day.", "A good day.", " ", "Soup is good.", "Good, unread.", "Good, corrected."]
    write_csv("in.csv", [["id", "text"], *enumerate(texts)])
    threeq("analyze", "in.csv", "-o", "out.csv")
    with open("out.csv", encoding="utf-8-sig", newline="") as file:  # noqa: PTH123
        rows = list(csv.reader(file))
    rows[1][-1] = rows[6][-1] = "neutral"
    write_csv("out.csv", rows)
    threeq("memory", "add", "out.csv", "--checked", "4")
    labels = {text: polarity for text, _, polarity in stored()}
    assert labels == {"A good day.": "neutral", "Soup is good.": "positive", "Good, corrected.": "neutral"}
    assert "holds no results" in threeq("memory", "add", "in.csv", "--checked", "4", status=2).err


def test_rows_with_3q_answers_become_dialogues(threeq):
    header = ["sentence", "field", "label", "pred_label", "what_res", "why_res", "how_res"]
    answers = ["The charger.", "It broke again, so the speaker needs another.", "The sentiment is negative."]
    write_csv("train.csv", [header, [CHARGER, "laptops", "negative", "neutral", *answers]])
    threeq("memory", "add", "train.csv")
    questions = [step.question(Query(CHARGER, "laptops")) for step in (what, why, how)]
    turns = [
        Turn(question=question, answer=answer) for question, answer in zip(questions, answers, strict=True)
    ]
    assert CaseRecord("memory").cases() == [
        Case(text=CHARGER, field="laptops", polarity="negative", turns=turns)
    ]


@pytest.mark.skipif("THREEQ_DATA_DIR" not in os.environ, reason="needs the public data")
def test_the_3q_train_split_is_read_by_name(threeq, monkeypatch):
    monkeypatch.setattr("threeq.recall.Recall.prepare", lambda self: None)
    threeq("memory", "add", "3q")
    cases = CaseRecord("memory").cases()
    assert 3400 < len(cases) <= 3500
    assert all(case.by_person and len(case.turns) == 3 for case in cases)


def test_the_last_of_two_labels_counts_and_is_pointed_out(threeq):
    write_csv("labels.csv", [["text", "label"], [CHARGER, "positive"], [CHARGER, "negative"]])
    assert "overruled" in threeq("memory", "add", "labels.csv").err
    assert stored() == [(CHARGER, None, "negative")]


def test_export_then_add_loses_nothing(threeq, monkeypatch):
    turns = [Turn(question="{q}\n", answer="答\u2028")]
    cases = [
        Case(
            text=' =1+1 "x"\r\n\u2028\x85😀', field="汽车", polarity="neutral", decided_by="llm", turns=turns
        ),
        Case(text="007", polarity="positive"),
        Case(text="007", field="films", polarity="negative"),
    ]
    CaseRecord("memory").add(cases)
    threeq("memory", "export", "-o", "cases.jsonl")
    threeq("memory", "add", "cases.jsonl", memory="copy")
    piped = threeq("memory", "export").out.encode()
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(piped)))
    threeq("memory", "add", "-", memory="piped")
    assert CaseRecord("copy").cases() == CaseRecord("piped").cases() == cases
    assert "--force" in threeq("memory", "export", "-o", "cases.jsonl", status=2).err


def test_forget_names_other_cases_that_quote_the_text(threeq):
    quoting = Case(
        text="Another.", polarity="neutral", turns=[Turn(question="Why?", answer=f"Like {CHARGER}")]
    )
    CaseRecord("memory").add([Case(text=CHARGER, polarity="negative"), quoting])
    assert quoting.id in threeq("memory", "forget", "--text", CHARGER).err
    assert "no case" in threeq("memory", "forget", "--text", CHARGER, status=2).err


def test_a_terminal_shows_texts_as_text(threeq, monkeypatch):
    CaseRecord("memory").add([Case(text="[red]Bad\x1b[2J :smile:", polarity="negative")])
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert "[red]Bad\ufffd[2J :smile:" in threeq("memory", "search", "--text", "Bad").out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["search", "--text", "a"], "holds no memory"),
        (["forget", "--text", "a"], "holds no memory"),
        (["export"], "holds no memory"),
        (["export", "-o", "cases.csv"], "cases.jsonl"),
        (["correct", "--polarity", "neutral"], "--text or --id"),
        (["correct", "--polarity", "neutral", "--text", " "], "blank"),
        (["correct", "--polarity", "neutral", "--text", "a\udcff"], "cannot store its text"),
        (["correct", "--polarity", "neutral", "--text", "a" * 100_001], "at most 100000"),
        (["add", "a.csv", "--checked", "5", "--label-column", "x"], "either --checked or --label-column"),
        (["add", "newer.jsonl"], "format 1, not 2"),
        (["add", "broken.jsonl"], "row 2: cannot store its polarity"),
    ],
)
def test_a_wrong_call_gets_one_line_and_makes_no_folder(threeq, tmp_path, arguments, message):
    line = '{"threeq_case": 1, "text": "a", "polarity": "neutral"}\n'
    (tmp_path / "newer.jsonl").write_text(line.replace("1", "2"))
    (tmp_path / "broken.jsonl").write_text(line + line.replace("neutral", "fine"))
    (error,) = threeq("memory", *arguments, status=2).err.splitlines()
    assert message in error
    assert not (tmp_path / "memory").exists()
