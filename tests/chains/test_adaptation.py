"""The method on made-up vectors, where the right outcome is known. test_memory_recall.py uses the model."""

import numpy as np
import pytest
from word_embeddings import WordEmbeddings

from threeq.chains import Adaptation
from threeq.core import POLARITIES, Analysis, unit_rows
from threeq.memory import Case

SIZE = 256
SAYS_POSITIVE = [0.05, 0.3, 0.65]


class Unit(WordEmbeddings):
    def embed_documents(self, texts):
        return unit_rows(np.array(super().embed_documents(texts)))


def about(*subjects, count, seed):
    """Vectors that share the subjects' directions and differ otherwise."""
    shared = sum(np.random.default_rng(subject).normal(size=SIZE) for subject in subjects)
    return unit_rows(shared + 1.2 * np.random.default_rng(100 + seed).normal(size=(count, SIZE)))


def learn(vectors, labels, texts=None):
    texts = texts or [f"case{number}" for number in range(len(labels))]
    cases = [Case(text=text, polarity=label) for text, label in zip(texts, labels, strict=True)]
    return Adaptation(cases, vectors, [SAYS_POSITIVE] * len(cases), Unit(size=SIZE))


def answers(adaptation, vectors, text="new", says=SAYS_POSITIVE):
    read = Analysis(text=text, polarity=POLARITIES[np.argmax(says)], confidence=0.65, what="it", why="fine")
    return read, adaptation.apply([read] * len(vectors), vectors, [says] * len(vectors))


@pytest.mark.parametrize("count", [100, 500])
def test_the_head_learns_where_the_reader_errs_and_leaves_other_subjects_alone(count):
    vectors = np.vstack([about(1, 2, count=count // 2, seed=0), about(1, 3, count=count // 2, seed=1)])
    mostly_neutral = ["neutral", "neutral", "neutral", "neutral", "positive"] * (count // 10)
    adaptation = learn(vectors, mostly_neutral + ["positive"] * (count // 2))
    _, like_the_errors = answers(adaptation, about(1, 2, count=20, seed=2))
    _, like_the_rest = answers(adaptation, about(1, 3, count=20, seed=3))
    assert {(a.polarity, a.what, a.why, len(a.cases)) for a in like_the_errors} == {
        ("neutral", None, None, 3)
    }
    assert {(a.polarity, a.what) for a in like_the_rest} == {("positive", "it")}
    read, unrelated = answers(adaptation, about(4, count=20, seed=4))
    assert unrelated == [read] * 20


def test_the_head_follows_labels_that_keep_to_a_rule_and_not_those_that_are_noise():
    """Both memories hold the same vectors, and as many of each label."""
    faint_sign = 0.12 * about(2, count=1, seed=2) * np.tile([[1], [-1]], (100, 1))
    vectors, new = (unit_rows(about(1, count=200, seed=seed) + faint_sign) for seed in (0, 1))
    by_rule = ["negative", "positive"] * 100
    _, taught = answers(learn(vectors, by_rule), new)
    _, confused = answers(learn(vectors, np.random.default_rng(0).permutation(by_rule).tolist()), new)
    assert np.mean([a.polarity == label for a, label in zip(taught, by_rule, strict=True)]) > 0.85
    assert np.mean([a.confidence for a in confused]) < 0.65
    assert np.mean([a.confidence for a in taught]) > 0.75


def test_many_cases_do_not_reach_a_subject_that_only_borders_on_theirs():
    vectors = about(1, 2, 3, count=500, seed=0)
    adaptation = learn(vectors, ["neutral", "positive"] * 250)
    read, bordering = answers(adaptation, about(1, 2, 4, count=50, seed=1))
    assert bordering.count(read) >= 45


def test_a_few_dozen_corrections_do_not_teach_that_the_reader_is_always_wrong():
    adaptation = learn(about(1, count=40, seed=0), ["negative"] * 40)
    _, same_subject = answers(adaptation, about(1, count=20, seed=1))
    assert {analysis.polarity for analysis in same_subject} == {"positive"}


@pytest.mark.parametrize(
    ("case", "rewording"),
    [("The parcel came in a brown box.", "the parcel came in a box"), ("一天要充两次电。", "一天得充两次电")],
)
def test_one_correction_reaches_a_rewording_and_nothing_else(case, rewording):
    vector = about(1, count=1, seed=0)
    near = unit_rows(vector + 0.3 * about(2, count=1, seed=1))
    adaptation = learn(vector, ["negative"], [case])
    _, (moved,) = answers(adaptation, near, rewording)
    assert (moved.polarity, [listed.text for listed in moved.cases]) == ("negative", [case])
    assert 0.5 < moved.confidence < 1
    for vectors, text in ((near, "Other words."), (about(3, count=1, seed=2), rewording)):
        read, (kept,) = answers(adaptation, vectors, text)
        assert kept == read


def test_a_rewording_that_the_reader_sees_otherwise_keeps_its_label():
    vector = about(1, count=1, seed=0)
    adaptation = learn(vector, ["neutral"], ["The parcel came on time."])
    _, (answer,) = answers(adaptation, vector, "The parcel never came on time.", says=[0.9, 0.08, 0.02])
    assert answer.polarity == "negative"
