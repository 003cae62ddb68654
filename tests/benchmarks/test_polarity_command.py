"""`threeq bench polarity` on scripted and toy models: the plumbing, never a model's quality."""

import json
import os

import pytest
from scripted_server import Fault, ScriptedServer, by_keyword
from toy_models import toy_models  # noqa: F401
from typer.testing import CliRunner
from word_embeddings import WordEmbeddings

from threeq import InputError, ModelError
from threeq.benchmarks import polarity_split
from threeq.benchmarks.polarity.dialogues import three_q_dialogues, train_cases
from threeq.chains import FOLLOW_UP
from threeq.cli.app import app
from threeq.core import PolarityExample, write_manifest
from threeq.memory import Case, CaseStore

pytestmark = pytest.mark.usefixtures("toy_models")
needs_data = pytest.mark.skipif("THREEQ_DATA_DIR" not in os.environ, reason="needs the public data")

# The scripted server gets the last one wrong, and the toy reader the Chinese one too.
ROWS = [
    ("A good soup.", "positive", "food", "soup"),
    ("A bad soup.", "negative", "food", "soup"),
    ("It has a lid.", "neutral", "laptops", "lid"),
    ("屏幕很好", "positive", "laptops", "屏幕"),
    ("Third charger this month.", "negative", "laptops", "charger"),
]


@pytest.fixture
def labels(tmp_path):
    path = tmp_path / "labels.csv"
    path.write_text("text,label,field,target\n" + "".join(",".join(row) + "\n" for row in ROWS), "utf-8")
    return path


def bench(*arguments):
    return CliRunner().invoke(app, ["bench", "polarity", *map(str, arguments)], catch_exceptions=False)


def scores(*arguments, status=0):
    result = bench(*arguments, "--json")
    assert result.exit_code == status, result.stderr
    return {row["method"]: row for row in map(json.loads, result.stdout.splitlines())}


def test_without_an_llm_it_scores_the_embedded_reader(labels):
    [row] = scores(labels).values()
    assert (row["method"], row["rows"], row["calls"]) == ("embedded", 5, 0)
    assert (row["f1"], row["f1_neutral"]) == pytest.approx((100 * (2 / 3 + 1 / 2 + 2 / 3) / 3, 50))
    assert row["ece"] == pytest.approx(100 * (0.2 + 0.5) / 5)
    assert row["by_field"]["food"] == {"rows": 2, "f1": 100, "f1_neutral": None}
    assert (row["english"]["rows"], row["chinese"]["f1"], row["implicit"]) == (4, 0, None)
    assert row["error_types"] == {"A": 0, "B": 40, "C": 0}


def test_an_llm_gets_the_papers_four_methods(labels):
    with ScriptedServer() as server:
        rows = scores(labels, *server.options, "--preset", "paper")
    assert {name: row["calls"] for name, row in rows.items()} == {
        "direct": 5,
        "zerocot": 10,
        "thor": 15,
        "3q": 15,
    }
    assert {(call.body["temperature"], call.body["top_p"]) for call in server.calls} == {(1, 1)}
    assert any("aspect of charger" in call.question for call in server.calls)
    assert rows["3q"]["confusion"]["negative"] == {"negative": 1, "neutral": 1, "positive": 0, "none": 0}
    assert rows["3q"]["ece"] is None


def test_several_models_beside_the_local_ones(labels):
    with ScriptedServer() as server:
        result = bench(labels, *server.options, "--model", "other", "--methods", "direct,embedded,t5")
    assert {call.body["model"] for call in server.calls} == {"scripted", "other"}
    assert "| embedded | direct, other | 5 | -16.7 |" in result.stdout
    assert "| t5 | embedded | 4 |" in result.stdout
    assert "Quoted" not in result.stdout


def test_unreadable_answers_are_wrong_and_the_follow_up_is_scored_apart(labels):
    def script(call):
        readable = "soup" in call.text and (call.question == FOLLOW_UP or "good" in call.text)
        return by_keyword(call) if readable else "Who can say?"

    with ScriptedServer(script) as server:
        row = scores(labels, *server.options, "--methods", "direct")["direct"]
    assert (row["followed_up"], row["unreadable"], row["failed"], row["accuracy"]) == (4, 3, 0, 40)
    assert (row["f1"], row["without_follow_up"]["f1"]) == pytest.approx((400 / 9, 200 / 9))


def test_ablations_leave_out_the_field_or_the_earlier_pairs(labels):
    with ScriptedServer() as server:
        scores(labels, *server.options, "--methods", "3q-no-field,3q-no-memory", "--limit", 1)
    assert [len(call.messages) for call in server.calls] == [1, 3, 5, 1, 1, 1]
    assert ["the field of it" in str(call.messages) for call in server.calls] == [False] * 3 + [True] * 3


def test_escalation_asks_only_about_unsure_rows(labels):
    with ScriptedServer() as server:
        row = scores(labels, *server.options, "--methods", "direct", "--escalate", 0.8)["direct"]
    assert (row["calls"], row["accuracy"]) == (3, 80)


def test_recalled_cases_never_hold_a_scored_text(monkeypatch):
    splits = {
        "dev": [PolarityExample("A good soup.", "positive"), PolarityExample("A bad film.", "negative")],
        "train": [PolarityExample(text, "positive") for text in ("a GOOD soup!", "A bad film", "Fine soup.")],
    }
    for module in ("sampling", "dialogues"):
        monkeypatch.setattr(
            f"threeq.benchmarks.polarity.{module}.polarity_split", lambda _, part: splits[part]
        )
    with ScriptedServer() as server:
        scores("sst", *server.options, "--methods", "3q-cases", "--limit", 1)
    case, _, _ = server.calls[0].messages
    assert "Fine soup." in case["content"]


def test_a_users_memory_is_read_and_must_not_hold_the_answers(labels, tmp_path):
    store = CaseStore(tmp_path / "memory", WordEmbeddings())
    store.add([Case(text="A cold soup.", polarity="negative")])
    with ScriptedServer() as server:
        scores(labels, *server.options, "--methods", "direct", "--memory", tmp_path / "memory")
    assert all("A cold soup." in call.messages[0]["content"] for call in server.calls)
    assert len(store.record.cases()) == 1
    store.add([Case(text="a bad soup", polarity="negative")])
    with pytest.raises(InputError, match="memory holds 1 of the texts"):
        bench(labels, "--memory", tmp_path / "memory")


def test_it_says_when_a_model_was_trained_on_the_texts(labels, tmp_path):
    write_manifest(tmp_path, "encoder", {}, ["a good soup", "Something else."])
    assert "was trained on 1 of its 5 texts" in bench(labels, "--model", tmp_path).stdout
    assert "was trained on 1 of its 5 texts" in bench(labels, "--model", tmp_path, "--json").stderr


def test_a_folder_resumes_extends_and_rescores(labels, tmp_path):
    out = tmp_path / "out"
    with ScriptedServer(lambda call: Fault(401) if call.number == 3 else by_keyword(call)) as server:
        command = [labels, *server.options, "--concurrency", 1, "-o", out, "--methods"]
        with pytest.raises(ModelError):
            bench(*command, "direct")
        assert scores(*command, "direct")["direct"]["calls"] == 5
        assert len(server.calls) == 6
        both = scores(*command, "direct,3q")
        assert len(server.calls) == 6 + 15
        with pytest.raises(InputError, match="--force"):
            bench(*command, "direct,3q", "--temperature", 1)
    assert scores("--rescore", "-o", out) == both
    files = {"predictions.jsonl", "run.json", "scores.json", "scores.md", "scores.svg"}
    assert {path.name for path in out.iterdir()} == files
    assert json.loads((out / "run.json").read_text())["settings"]["base_url"] == server.url
    lines = (out / "predictions.jsonl").read_bytes().splitlines(keepends=True)
    assert len(json.loads(lines[-1])["dialogue"]) == 3
    (out / "predictions.jsonl").write_bytes(b"".join(lines[:-1]))
    with pytest.raises(InputError, match="predictions are missing"):
        bench("--rescore", "-o", out)


def test_only_failed_rows_are_asked_again(labels, tmp_path):
    def script(call):
        return Fault(400) if call.number == 1 else "Hm." if "lid" in call.text else by_keyword(call)

    with ScriptedServer(script) as server:
        command = [labels, *server.options, "--concurrency", 1, "--methods", "direct", "-o", tmp_path / "out"]
        assert scores(*command, status=1)["direct"]["failed"] == 1
        before = len(server.calls)
        row = scores(*command)["direct"]
    assert (row["failed"], row["unreadable"], len(server.calls)) == (0, 1, before + 1)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--methods", "3q"], "needs an LLM"),
        (["--methods", "magic"], "no method 'magic'"),
        (["--temperature", "1"], "needs an LLM"),
        (["--preset", "paper"], "Name one with --model"),
        (["--model", "hf:x", "--preset", "paper", "--temperature", "0"], "no other --temperature"),
        (["--model", "hf:x", "--methods", "embedded"], "none of these methods uses"),
        (["--model", "hf:x", "--methods", "3q-cases"], "with --memory"),
        (["--model", "hf:x", "--model", "nowhere"], "neither embedded nor a folder"),
        (["--only", "implicit"], "no such rows"),
        (["--split", "dev"], "public set"),
        (["--rescore"], "needs -o"),
        (["-o", "."], "not empty"),
    ],
)
def test_wrong_calls_are_refused(labels, monkeypatch, arguments, message):
    monkeypatch.chdir(labels.parent)
    with pytest.raises(InputError, match=message):
        bench(labels, *arguments)
    assert list(labels.parent.iterdir()) == [labels]


@needs_data
def test_the_public_sets():
    tables = bench("--limit", 24).stdout
    assert "Macro-F1 on 3q test" in tables
    assert "| 3q | fine-tuned | 94.16 / 94.53 (91.30 / 92.17) |" in tables
    row = scores("semeval14", "--only", "implicit")["embedded"]
    assert row["rows"] == row["implicit"]["rows"] > 400


@needs_data
def test_3qs_cases_have_their_reasoning_and_no_test_text():
    texts = {example.text for example in polarity_split("3q", "test")}
    cases = train_cases("3q", texts)
    assert texts & {example.text for example in polarity_split("3q", "train")}
    assert not texts & {case.text for case in cases}
    assert sum(len(case.turns) == 3 for case in cases) > 3400


@needs_data
@pytest.mark.parametrize("method", ["3q", "thor"])
def test_nearly_all_public_dialogues_can_be_learnt(method):
    dialogues = three_q_dialogues(method, "dev")
    assert sum(not dialogue.flaw(method) for dialogue in dialogues) > 400
