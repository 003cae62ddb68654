"""What a run gets from the memory, with the shipped model."""

import pytest
from word_embeddings import WordEmbeddings

from threeq.chains import Adaptation
from threeq.core import Analysis, Query, Turn
from threeq.local_models import load_reader
from threeq.memory import Case, CaseRecord, CaseStore, Vectors
from threeq.recall import Recall

TEXT, REWORDED = "The delivery took five days.", "The delivery took five whole days."
UNRELATED = ["Absolutely loved it.", "We arrived on Tuesday.", "汤太咸了。"]
DIALOGUE = [Turn(question="How?", answer="It is positive.")]


@pytest.fixture
def read():
    return load_reader().batch([Query(text) for text in (REWORDED, *UNRELATED)])


@pytest.fixture
def other_label(read):
    return "negative" if read[0].polarity == "positive" else "positive"


def test_a_correction_moves_its_kin_and_no_other_text(tmp_path, read, other_label):
    CaseRecord(tmp_path).add([Case(text=TEXT, polarity=other_label)])
    kin, *others = Recall(tmp_path, load_reader()).adapt(read)
    assert (kin.polarity, kin.decided_by, kin.cases[0].text) == (other_label, "embedded", TEXT)
    assert others == read[1:]


def test_a_models_answers_are_recalled_but_are_no_evidence(tmp_path, read, other_label):
    said = Analysis(text=TEXT, polarity=other_label, decided_by="llm", dialogue=DIALOGUE)
    failed = Analysis(text="No label.", error="it refused", dialogue=DIALOGUE)
    Recall(tmp_path, load_reader()).remember([said, failed, *read])
    recall = Recall(tmp_path, load_reader())
    assert recall.adapt(read) == read
    assert recall.corrections([Query(TEXT)]) == [None]
    (((case, _),),) = recall.similar([Query(REWORDED)])
    assert case == Case(text=TEXT, polarity=other_label, decided_by="llm", turns=DIALOGUE)


def test_a_resumed_run_sees_nothing_stored_since_it_began(tmp_path, read, other_label):
    snapshot = Recall(tmp_path, load_reader()).snapshot
    CaseRecord(tmp_path).add([Case(text=TEXT, polarity=other_label)])
    resumed = Recall(tmp_path, load_reader(), snapshot)
    assert resumed.adapt(read) == read
    assert (resumed.corrections([Query(TEXT)]), resumed.similar([Query(TEXT)])) == ([None], [[]])


def test_read_only_use_gives_the_same_answers_and_changes_no_file(tmp_path, read, other_label):
    CaseRecord(tmp_path).add([Case(text=TEXT, polarity=other_label)])
    before = (tmp_path / "cases.sqlite3").read_bytes()
    recall = Recall(tmp_path, load_reader(), read_only=True)
    recall.remember([Analysis(text="New.", polarity="neutral", decided_by="llm", dialogue=DIALOGUE)])
    answers = recall.adapt(read)
    assert recall.similar([Query(REWORDED)])[0][0][0].text == TEXT
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [before]
    assert answers == Recall(tmp_path, load_reader()).adapt(read)


def test_a_renewed_recall_fits_its_head_again_only_for_peoples_cases(
    tmp_path, read, other_label, monkeypatch
):
    fits = []
    monkeypatch.setattr("threeq.evidence.Adaptation", lambda *given: fits.append(1) or Adaptation(*given))
    record = CaseRecord(tmp_path)
    record.add([Case(text=TEXT, polarity=other_label), Case(text="Later.", polarity="neutral")])
    first = Recall(tmp_path, load_reader())
    moved = first.adapt(read)
    first.remember([Analysis(text="New.", polarity="neutral", decided_by="llm", dialogue=DIALOGUE)])
    second = first.renewed()
    assert (second.adapt(read), len(fits), second.snapshot) == (moved, 1, first.snapshot + 1)
    record.forget([TEXT])
    assert (second.renewed().adapt(read), len(fits)) == (read, 2)


def test_a_memory_made_with_other_weights_gives_the_answers_of_a_fresh_one(tmp_path, read, other_label):
    cases = [Case(text=TEXT, polarity=other_label), Case(text="Old.", polarity="neutral", decided_by="llm")]
    earlier = WordEmbeddings(size=len(load_reader().embeddings.embed_query(TEXT)))
    earlier.name = "threeq-earlier"
    old = CaseStore(tmp_path / "old", earlier)
    old.add(cases)
    old.update_index()
    Vectors(old.record.database, f"{earlier.name} probabilities", lambda t: [[1, 0, 0]] * len(t)).of([1])
    CaseRecord(tmp_path / "fresh").add(cases)
    upgraded, fresh = (Recall(tmp_path / name, load_reader()) for name in ("old", "fresh"))
    assert upgraded.store.record.cases() == cases
    assert upgraded.adapt(read) == fresh.adapt(read) != read
    assert upgraded.similar([Query(REWORDED)]) == fresh.similar([Query(REWORDED)])
