"""The shipped reader."""

import numpy as np
import pytest

from threeq.chains import EmbeddedReader
from threeq.core import Query

NARRATION = "We took the train at nine and changed at the border. " * 40


@pytest.fixture(scope="module")
def reader():
    return EmbeddedReader.load()


@pytest.mark.parametrize(
    ("text", "allowed"),
    [
        ("Absolutely loved it.", {"positive"}),
        ("We arrived on Tuesday.", {"neutral"}),
        ("The keyboard isn't bad at all.", {"positive", "neutral"}),
        ("Third charger this month.", {"negative"}),
        ("汤太咸了&hellip;", {"negative"}),
        pytest.param(NARRATION, {"neutral"}, id="long narration"),
        pytest.param(
            NARRATION + "The hotel was filthy and I will never go back.", {"negative"}, id="last verdict"
        ),
    ],
)
def test_polarity(reader, text, allowed):
    assert reader.invoke(Query(text)).polarity in allowed


def test_what_and_why_are_quoted_or_null(reader):
    opinion, fact = reader.batch([Query("Sadly the Battery is terrible."), Query("We arrived on Tuesday.")])
    assert (opinion.what, opinion.why, opinion.how) == ("Battery", "terrible", None)
    assert (fact.what, fact.why, fact.how) == (None, None, None)


def test_a_result_does_not_depend_on_its_neighbours(reader):
    texts = ["It is a phone.", "还行吧", "Not sure what to make of the ending, to be honest.", "ok"]
    alone = EmbeddedReader.load()
    expected = np.concatenate([alone.probabilities([text]) for text in texts])
    np.testing.assert_allclose(reader.probabilities(texts), expected, atol=0.01)


def test_like_texts_have_like_vectors(reader):
    vectors = np.array(reader.embeddings.embed_documents(["The battery died.", "电池坏了。", "Lovely soup."]))
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-5)
    assert vectors[0] @ vectors[1] > vectors[0] @ vectors[2]
