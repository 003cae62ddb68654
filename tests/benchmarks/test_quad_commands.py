import json
import os
import sys

import pytest
from tiny_t5 import EXAMPLES, LINES, make_tiny_base

from threeq.benchmarks.datasets import quad_sets
from threeq.benchmarks.quads import grid, no_opinion
from threeq.benchmarks.quads.evaluation import QuadEvaluation
from threeq.benchmarks.quads.experiments import EXPERIMENTS
from threeq.cli.app import main
from threeq.core import Extraction, QuadExample

UNSEEN = [line.replace(" .####", " today .####") for line in LINES]


def threeq(*arguments):
    """The exit status of the real command, run in this process so that torch is imported once."""
    with pytest.MonkeyPatch.context() as patch, pytest.raises(SystemExit) as stopped:
        patch.setattr(sys, "argv", ["threeq", *map(str, arguments)])
        main()
    return stopped.value.code


def json_rows(capsys):
    return [json.loads(line) for line in capsys.readouterr().out.splitlines()]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Holds a base model, two labelled files, and a model trained on the first."""
    folder = tmp_path_factory.mktemp("quads")
    make_tiny_base(folder / "base")
    train = folder / "train.txt"
    train.write_text("\n".join(LINES))
    (folder / "unseen.txt").write_text("\n".join(UNSEEN))
    options = ["--base", folder / "base", "--epochs", 100, "--set", "learning-rate=0.01", "--set", "orders=1"]
    assert (
        threeq("train", "quads", train, "--dev", folder / "unseen.txt", "-o", folder / "model", *options) == 0
    )
    return folder


def test_training_writes_a_card_and_keeps_a_finished_model(folder, capsys):
    card = (folder / "model" / "README.md").read_text()
    assert "threeq train quads" in card and "| train.txt | 6 |" in card and "| epochs | 100 |" in card
    assert threeq("train", "quads", folder / "train.txt", "-o", folder / "model") == 2
    assert "--force" in capsys.readouterr().err


def test_dev_texts_are_never_trained_on(folder, tmp_path, capsys):
    assert threeq("train", "quads", folder / "train.txt", "--dev", folder / "train.txt", "-o", tmp_path) == 2
    assert "leave some others to train on" in capsys.readouterr().err


def test_a_faulty_file_stops_training_before_it_starts(tmp_path, capsys):
    (tmp_path / "bad.txt").write_text(f"{LINES[0]}\nsoup####[['tea', 'x', 'positive', 'NULL']]")
    assert threeq("train", "quads", tmp_path / "bad.txt", "-o", tmp_path / "model") == 2
    assert "line 2: the term 'tea' is not in the text" in capsys.readouterr().err
    assert not (tmp_path / "model").exists()


def test_a_file_is_scored_and_its_predictions_are_kept(folder, tmp_path, capsys):
    command = ["bench", "quads", folder / "unseen.txt", "--extractor", folder / "model", "-o", tmp_path]
    assert threeq(*command, "--json") == 0
    [row] = json_rows(capsys)
    assert row["texts"] == 6 and row["f1"] > 50
    assert row["f1_interval"][0] <= row["f1"] <= row["f1_interval"][1]
    assert len((tmp_path / "predictions.jsonl").read_text().splitlines()) == 6
    assert json.loads((tmp_path / "scores.json").read_text())["rows"] == [row]
    assert threeq(*command) == 2
    assert threeq(*command, "--force") == 0
    assert "| IA&IO |" in capsys.readouterr().out


def test_texts_that_the_model_was_trained_on_are_refused(folder, capsys):
    assert threeq("bench", "quads", folder / "train.txt", "--extractor", folder / "model") == 2
    assert "trained on 6 of its 6 texts" in capsys.readouterr().err


def test_gold_hints_are_labelled_as_a_diagnostic(folder, capsys):
    command = ["bench", "quads", folder / "unseen.txt", "--extractor", folder / "model"]
    assert threeq(*command, "--diagnose", "hints", "--json") == 0
    *text_alone, gold = (row["prompt"] for row in json_rows(capsys))
    assert text_alone == [f"text alone: {name}" for name in ("emit", "predict", "score")]
    assert "diagnostic" in gold


def test_sentences_without_a_quad_are_counted_by_whether_they_hold_an_opinion():
    texts = {label: hashed for hashed, label in no_opinion.opinion_labels("oats-food").items()}
    examples = [QuadExample(texts[label], ()) for label in ("none", "none", "none", "opinion")]
    found = [Extraction([]), Extraction([]), Extraction(None, "failed"), Extraction(list(EXAMPLES[0].quads))]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(no_opinion, "text_hash", str)  # the texts are not ours to copy
        rows = no_opinion.left_empty(QuadEvaluation("oats-food", examples, found, 0))
    assert [(row["texts"], round(row["left_empty"])) for row in rows] == [(4, 50), (3, 67), (1, 0)]


@pytest.mark.skipif(not os.environ.get("THREEQ_DATA_DIR"), reason="needs the public data")
def test_every_sampled_sentence_of_oats_has_its_label(folder, capsys):
    assert (
        threeq("bench", "quads", "--diagnose", "no-opinion", "--extractor", folder / "model", "--json") == 0
    )
    assert [row["texts"] for row in json_rows(capsys)] == [100, 70, 30, 100, 21, 79, 100, 15, 85]


def test_a_grid_trains_each_run_once_and_never_on_test_texts(folder, tmp_path, monkeypatch, capsys):
    def split(_, name):
        return {"train": EXAMPLES, "dev": EXAMPLES[1:2], "test": EXAMPLES[:1]}[name]

    def counted(train, *rest):
        trained.append(train)
        return train_t5(train, *rest)

    trained, train_t5 = [], grid.train_t5
    monkeypatch.setattr(grid, "quad_split", split)
    monkeypatch.setattr(quad_sets, "quad_split", split)
    monkeypatch.setattr(grid, "train_t5", counted)
    switches = [f"--set={each}" for each in (f"base={folder / 'base'}", "epochs=1", "orders=1")]
    command = ["bench", "quads", "acos-rest", "--grid", "table3", "--seeds", 1, "-o", tmp_path, "--json"]
    assert threeq(*command, *switches) == 0
    rows = json_rows(capsys)
    assert [row["f1_quoted_from_paper"] for row in rows] == [63.02, 61.05, 61.14, 62.72, None]
    assert [row["f1_gold_hints_diagnostic"] is not None for row in rows] == [True, True, False, False, False]
    assert trained == [EXAMPLES[1:]] * 4  # the row without constraints reads the first row's weights
    assert threeq(*command, *switches) == 0
    assert json_rows(capsys) == rows and len(trained) == 4


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_every_grid_plans_distinct_rows(name, tmp_path, monkeypatch):
    readings = {variant.reading for variant in EXPERIMENTS[name].variants}
    runs = []

    def without_training(_, run):
        runs.append(run)
        return {
            reading: dict.fromkeys(("precision", "recall", "f1"), run.method.training.seed)
            for reading in readings
        }

    monkeypatch.setattr(grid.Grid, "_readings", without_training)
    rows = list(grid.Grid(tmp_path, {}).run(name, ["acos-rest"], seeds=3))
    assert len(set(runs)) == 3 * (len(rows) - len(readings) + 1)
    assert {(row["f1"], row["f1_deviation"]) for row in rows} == {(1, 1)}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--grid", "table1"], "needs -o"),
        (["--grid", "table8", "-o", "unused"], "no grid called"),
        (["phone", "--grid", "table1", "-o", "unused"], "not on phone"),
        (["--seeds", "2"], "options of --grid"),
        (["--grid", "threshold", "-o", "unused", "--set", "votes=3"], "all orders must vote"),
        (["--diagnose", "no-opinion", "--limit", "5"], "its own texts"),
        (["-o", __file__, "--force"], "is a file"),
    ],
)
def test_wrong_calls(arguments, cause, capsys):
    assert threeq("bench", "quads", *arguments) == 2
    assert cause in capsys.readouterr().err
