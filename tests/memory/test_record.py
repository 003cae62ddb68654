import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from word_embeddings import WordEmbeddings

from threeq.core import InputError, Query, ThreeqError, Turn
from threeq.memory import Case, CaseRecord, CaseStore

TURNS = (Turn(question="How?", answer="It is negative."),)


@pytest.fixture
def record(tmp_path):
    return CaseRecord(tmp_path)


def by_model(text, polarity="negative", **more):
    return Case(text=text, polarity=polarity, decided_by="llm", turns=TURNS, **more)


def label(record, text, field=None, snapshot=None):
    (case,) = record.corrections([Query(text, field)], snapshot)
    return case and case.polarity


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "text", ["007", "NA", "a\0b", 'it\'s "{x}"\r\n%s; --', "😀这家café很香", " =SUM(1) "]
)
def test_text_comes_back_as_typed(record, text):
    record.add([by_model(text)])
    assert record.cases() == [by_model(text)]


def test_adding_again_changes_nothing(record):
    cases = [by_model("a"), Case(text="b", polarity="neutral")]
    assert (record.add(cases), record.add(cases), record.snapshot()) == (2, 0, 2)


def test_a_models_answer_is_no_correction(record):
    record.add([by_model("a")])
    assert label(record, "a") is None


@pytest.mark.parametrize("order", [1, -1])
def test_a_persons_label_outranks_a_models_in_any_field(record, order):
    mine = Case(text="a", polarity="positive")
    record.add([by_model("a", field="cars"), mine][::order])
    assert record.cases() == [mine]


def test_a_confirmed_answer_keeps_its_dialogue(record):
    record.add([by_model("a"), Case(text="a", polarity="negative")])
    assert record.cases() == [Case(text="a", polarity="negative", turns=TURNS)]


def test_a_correction_ignores_spacing_but_not_signs(record):
    record.add([Case(text="Nice  café\r\n🙂", polarity="positive")])
    assert label(record, " Nice cafe\u0301\n🙂") == "positive"
    assert label(record, "Nice café 😡") is None


def test_fields_keep_their_own_labels_until_one_is_given_for_all(record):
    for_all = Case(text="So light.", polarity="neutral")
    record.add([for_all, Case(text="So light.", field="laptops", polarity="positive")])
    record.add([Case(text="So light.", field="beer", polarity="negative")])
    fields = ["laptops", "beer", "cars", None]
    assert [label(record, "So light.", f) for f in fields] == ["positive", "negative", "neutral", "neutral"]
    record.add([for_all])
    assert {label(record, "So light.", field) for field in fields} == {"neutral"}


def test_a_label_for_every_field_retires_those_that_contradict_it(record):
    agreeing = Case(text="a", field="beer", polarity="negative")
    for_all = Case(text="a", polarity="negative")
    record.add([Case(text="a", field="laptops", polarity="positive"), agreeing, for_all])
    assert record.cases() == [agreeing, for_all]


def test_a_label_from_another_field_is_better_than_none(record):
    record.add([Case(text="a", field="beer", polarity="negative")])
    assert label(record, "a") == label(record, "a", "cars") == "negative"


def test_a_snapshot_sees_the_label_of_its_time(record):
    record.add([Case(text="a", polarity="negative")])
    snapshot = record.snapshot()
    record.add([Case(text="a", polarity="positive"), Case(text="b", polarity="neutral")])
    assert [label(record, text, snapshot=snapshot) for text in "ab"] == ["negative", None]
    assert [case.polarity for case in record.by_people(snapshot).values()] == ["negative"]
    assert label(record, "a") == "positive"


def test_forgetting_leaves_the_text_in_no_file(tmp_path):
    store = CaseStore(tmp_path, WordEmbeddings())
    secrets = ["Zyxwv lives at 12 Elm Road", "Zyxwv 的电话 " * 2000]
    others = [by_model(f"other text {n} " * (n % 40 + 1)) for n in range(300)]
    store.add([*others[:150], *map(by_model, secrets), *others[150:]])
    store.add([Case(text=secret, field="cars", polarity="positive") for secret in secrets])
    store.update_index()
    vector = next(iter(store.vectors.of([151]).values()))
    traces = [b"Zyxwv", vector.astype("<f2").tobytes()]
    assert all(any(trace in content for content in files(tmp_path).values()) for trace in traces)

    assert store.record.forget(secrets) == 2
    assert [path.name for path, content in files(tmp_path).items() if content] == ["cases.sqlite3"]
    assert not any(trace in content for content in files(tmp_path).values() for trace in traces)
    assert store.record.cases() == others
    assert store.search([others[7].text], 1)[0][0][0] == others[7]


def test_an_interrupted_forgetting_can_be_finished(record, tmp_path, monkeypatch):
    record.add([by_model("secret")])
    CaseStore(tmp_path, WordEmbeddings()).update_index()
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr("shutil.rmtree", lambda *_, **__: 1 / 0)
        record.forget(["secret"])
    assert record.forget(["secret"]) == 1
    assert not (tmp_path / "cases.index").exists()


def test_a_version_1_store_opens_under_another_embedder(tmp_path):
    with closing(sqlite3.connect(tmp_path / "cases.sqlite3")) as connection:
        connection.executescript(Path(__file__).with_name("version_1.sql").read_text("utf-8"))
    store = CaseStore(tmp_path, WordEmbeddings())
    corrected = Case(text="Third charger this month.", field="laptops", polarity="negative")
    assert store.record.cases() == [by_model("汤太咸了"), corrected]
    assert label(store.record, corrected.text) == "negative"
    assert store.record.with_id("e7145b67d231513b") == corrected
    assert store.search(["Third charger"], 1)[0][0][0] == corrected
    assert store.add([corrected, by_model("new")]) == 1


@pytest.mark.parametrize(
    ("pragma", "message"),
    [("user_version = 2", "format 2.*Upgrade"), ("application_id = 7", "another program")],
)
def test_a_newer_or_foreign_file_is_refused_untouched(record, tmp_path, pragma, message):
    with closing(sqlite3.connect(tmp_path / "cases.sqlite3")) as connection:
        connection.execute(f"PRAGMA {pragma}")
    before = files(tmp_path)
    with pytest.raises(InputError, match=message):
        CaseRecord(tmp_path)
    assert files(tmp_path) == before


def test_a_damaged_record_is_refused_untouched(tmp_path):
    (tmp_path / "cases.sqlite3").write_text("not a database " * 99)
    before = files(tmp_path)
    with pytest.raises(InputError, match="damaged"):
        CaseRecord(tmp_path)
    assert files(tmp_path) == before


def test_read_only_use_searches_and_writes_nothing(record, tmp_path):
    record.add([by_model("cold soup"), by_model("loud fan")])
    before = files(tmp_path)
    store = CaseStore(tmp_path, WordEmbeddings(), read_only=True)
    assert [case.text for case, _ in store.search(["the fan"], 5)[0]] == ["loud fan", "cold soup"]
    with pytest.raises(ThreeqError, match="read-only"):
        store.add([by_model("more")])
    assert files(tmp_path) == before


def test_read_only_use_makes_no_folder(tmp_path):
    with pytest.raises(InputError, match="holds no memory"):
        CaseRecord(tmp_path / "typo", read_only=True)
    assert not (tmp_path / "typo").exists()
