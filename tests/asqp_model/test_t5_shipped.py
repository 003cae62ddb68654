"""The shipped adapter on text as people type it. These load t5-base."""

import pytest

from threeq.asqp_model import T5Extractor
from threeq.core import Query

SOUP = "The soup was cold but our waiter was a gem."
LONG = "We walked on. " * 80 + "The soup was cold."
EMOJI = "Model 7 🔥🔥 speaker rocks, 2/10 charger 😡"
SYMBOLS = "~ ~ ~ WOW ~ ~ ~ The chef ’ s dumplings were superb"
GLUED = ["Great decor/music.No complaints", "Wi-Fi/Bluetooth won't pair...(again)!"]
RICE = "The lunch rice was fluffy; the dinner rice was burnt."
LOVED, PLAIN, NEGATED = "Absolutely loved it.", "We arrived on Tuesday.", "The keyboard isn't bad at all."
TEXTS = [SOUP, LONG, EMOJI, SYMBOLS, *GLUED, RICE, LOVED, PLAIN, NEGATED]


@pytest.fixture(scope="module")
def found():
    queries = [
        *map(Query, TEXTS),
        Query(SOUP, "restaurants"),
        Query(PLAIN, "restaurants"),
        Query(NEGATED, "laptops"),
    ]
    extractions = T5Extractor().extract(queries)
    return {
        (q.text, q.field) if q.field else q.text: e.quads for q, e in zip(queries, extractions, strict=True)
    }


def aspects(quads):
    return [(quad.aspect and quad.aspect.text, quad.polarity) for quad in quads]


@pytest.mark.parametrize("text", TEXTS, ids=lambda text: ascii(text[:20]))
def test_spans_are_the_users_own_text(found, text):
    for span in filter(None, (term for quad in found[text] for term in (quad.aspect, quad.opinion))):
        assert text[span.start : span.end] == span.text and "~" not in span.text
    assert bool(found[text]) == (text != PLAIN)


def test_categories_come_with_a_known_field_only(found):
    assert aspects(found[SOUP]) == [("soup", "negative"), ("waiter", "positive")]
    assert [quad.category for quad in found[SOUP]] == [None, None]
    assert [quad.category for quad in found[SOUP, "restaurants"]] == ["food quality", "service general"]
    assert found[NEGATED, "laptops"][0].category.startswith("keyboard")


def test_the_end_of_a_long_text_is_read(found):
    assert [(quad.aspect.start, quad.polarity) for quad in found[LONG]] == [(LONG.index("soup"), "negative")]


def test_stray_symbols_hide_nothing(found):
    assert any(aspect and "dumplings" in aspect and p == "positive" for aspect, p in aspects(found[SYMBOLS]))


def test_each_quad_points_at_its_own_occurrence(found):
    assert [(quad.aspect.end, quad.polarity) for quad in found[RICE]] == [(14, "positive"), (42, "negative")]


def test_implicit_aspects_negation_and_no_opinion(found):
    assert aspects(found[LOVED]) == [(None, "positive")]
    assert "negative" not in [quad.polarity for quad in found[NEGATED]]
    assert found[PLAIN, "restaurants"] == []
