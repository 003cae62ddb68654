import json

import pytest
from tiny_encoder import write_tiny_base
from typer.testing import CliRunner

from threeq import Analyzer, InputError
from threeq.cli.app import app
from threeq.core import read_training_hashes, text_hash

WORDS = {"positive": "好好 yay", "negative": "差差 ugh", "neutral": "菜菜 hmm"}


def train(*arguments):
    return CliRunner().invoke(app, ["train", "polarity", *map(str, arguments)], catch_exceptions=False)


@pytest.fixture
def labels(tmp_path):
    rows = [f"{words} {number},{label}\n" for number in range(30) for label, words in WORDS.items()]
    (tmp_path / "labels.csv").write_text("review,sentiment\n" + "".join(rows), "utf-8")
    return tmp_path / "labels.csv"


@pytest.mark.parametrize("how", [["--learning-rate", "1e-2"], ["--full", "--learning-rate", "3e-3"]])
def test_a_trained_folder_is_a_model(tmp_path, monkeypatch, labels, how):
    monkeypatch.setenv("THREEQ_CACHE_DIR", str(tmp_path / "cache"))
    model = tmp_path / "model"
    train(labels, "-o", model, "--base", write_tiny_base(tmp_path / "base"), "--epochs", "5", *how)

    results = Analyzer(model=model).batch([f"{words} 99" for words in WORDS.values()])
    assert [result.polarity for result in results] == list(WORDS)
    assert "| labels.csv | 81 |" in (model / "README.md").read_text("utf-8")
    assert len(read_training_hashes(model) & {text_hash(f"好好 yay {n}") for n in range(30)}) > 20
    assert json.loads((model / "threeq.json").read_text())["format"] == 1
    assert not list(model.glob("checkpoint*"))
    with pytest.raises(InputError, match="--force"):
        train(labels, "-o", model)


def test_it_goes_on_from_a_users_own_model_and_never_trains_on_dev(tmp_path, monkeypatch, labels):
    monkeypatch.setenv("THREEQ_CACHE_DIR", str(tmp_path / "cache"))
    first, second, dev = tmp_path / "first", tmp_path / "second", tmp_path / "dev.csv"
    dev.write_text("review,sentiment\n好好 YAY 1!,positive\n差差 ugh 1,negative\n", "utf-8")
    train(labels, "--dev", dev, "-o", first, "--base", write_tiny_base(tmp_path / "base"), "--epochs", "1")
    outcome = train(labels, "--dev", dev, "-o", second, "--base", first, "--epochs", "1")
    assert "training on 88 texts" in outcome.stderr and "before this training" in outcome.stderr
    assert text_hash("好好 yay 1") not in read_training_hashes(second)


def test_by_default_it_goes_on_from_the_shipped_model(tmp_path, monkeypatch):
    monkeypatch.setenv("THREEQ_CACHE_DIR", str(tmp_path / "cache"))
    (tmp_path / "few.csv").write_text("text,label\nLovely.,positive\nAwful.,negative\nGrim.,negative\n")
    train(tmp_path / "few.csv", "-o", tmp_path / "model", "--epochs", "1")
    results = Analyzer(model=tmp_path / "model").batch(["服务特别好，下次还来", "Worst purchase of my life."])
    assert [result.polarity for result in results] == ["positive", "negative"]


def test_one_polarity_is_refused(tmp_path):
    (tmp_path / "labels.csv").write_text("text,label\nGood.,positive\nFine.,positive\n")
    with pytest.raises(InputError, match="two different polarities"):
        train(tmp_path / "labels.csv", "-o", tmp_path / "model")
