import json
import random
from collections import Counter

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from threeq.asqp_model import (
    extract_by_sentence,
    join_reviews,
    locate_pair,
    pair_reviews,
    parse_hash_line,
    read_quad_file,
    review_sentences,
    review_type,
    sentence_examples,
    trim_span,
)
from threeq.asqp_model.categories import known_field
from threeq.core import Analysis, InputError, Quad, QuadExample, Query, Span


def review(text, *pairs, field=None):
    labels = [[aspect, "food", "positive", opinion] for aspect, opinion in pairs]
    return parse_hash_line(f"{text}####{labels}", field)


def write(tmp_path, *lines):
    path = tmp_path / "labels.txt"
    path.write_text("\n".join(lines), "utf-8")
    return path


def test_a_repeated_term_goes_with_the_opinion_in_its_clause():
    text = "The rice was very fluffy; rice two was burnt."
    assert locate_pair(text, "rice", "fluffy")[0].start == 4
    assert locate_pair(text, "rice", "burnt")[0].start == 26


def test_terms_match_whole_words_first_whatever_their_case_and_spacing():
    aspect, opinion = locate_pair("The price of Rice ca n't be beat", "rice", "can't be beat")
    assert (aspect.text, opinion.text) == ("Rice", "ca n't be beat")


@pytest.mark.parametrize(
    ("text", "term", "found"),
    [
        ("It isn’t “new”", 'isn\'t "new"', "isn’t “new”"),
        (r"in c:\temp", r"c:\temp", r"c:\temp"),
        ('a 13" lid', r"13\"", '13"'),
    ],
)
def test_quotes_and_backslashes_hide_no_term(text, term, found):
    assert locate_pair(text, term, None)[0].text == found


def test_terms_that_fill_a_long_text_are_placed():
    aspect, opinion = locate_pair("tea, hot, " * 9_000 + "tea hot", "tea", "hot")
    assert (aspect.start, opinion.start) == (90_000, 90_004)


def test_trimming_keeps_offsets_true():
    text = "ok ~ too dear!! "
    assert trim_span(Span.of(text, 2, len(text))) == Span(text="too dear", start=5, end=13)
    assert trim_span(Span.of(text, 2, 5)) is None


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("no labels", "expected text####"),
        ("soup####[['soup', 'food', 'positive']]", "quad 1 is not four strings"),
        ("soup####__import__('os').getcwd()", "not a list"),
        ("soup####[[‘soup’, ‘food’, ‘positive’, ‘NULL’]]", "straight quotes"),
        ("soup####[['soup', 'food', 'great', 'NULL']]", "polarity: .* not 'great'"),
        (r"soup####[['soup', '\ud800', 'positive', 'NULL']]", "category: .* unicode"),
        ('{"text": "soup", "quad": []}', "quads: Field required"),
        ("soup####[['bread', 'food', 'positive', 'NULL']]", "'bread' is not in the text"),
        ('{"text": "soup", "quads": [{"polarity": "good"}]}', "quads.0.aspect"),
        ('{"text": "soup"', "Invalid JSON"),
    ],
)
def test_a_faulty_line_is_named_with_its_cause(tmp_path, line, cause):
    with pytest.raises(InputError, match=f"line 3: .*{cause}"):
        read_quad_file(write(tmp_path, "fine####[]", "", line))


def test_results_can_be_corrected_and_read_back(tmp_path):
    edited = Quad(aspect=Span(text="soup", start=0, end=3), opinion=None, category="x", polarity="negative")
    rows = [
        Analysis(text="The soup\u2028was cold", field="cafes", quads=[edited]),
        Analysis(text="Nothing", quads=[]),
        Analysis(text="not asked"),
        Analysis(text=None, error="blank"),
    ]
    first, second = read_quad_file(write(tmp_path, *(row.model_dump_json() for row in rows)), "shops")
    assert (first.field, first.quads[0].aspect) == ("cafes", Span(text="soup", start=4, end=8))
    assert second == QuadExample("Nothing", (), "shops")


def test_a_correction_needs_no_offsets_and_moves_no_other_term(tmp_path):
    kept = {"text": "rice", "start": 0, "end": 4}
    quads = [
        {"aspect": kept, "opinion": "burnt", "category": " food ", "polarity": "negative"},
        {"aspect": {"text": " "}, "opinion": None, "category": " ", "polarity": "neutral"},
    ]
    line = json.dumps({"text": "rice, then rice burnt", "confidence": "n/a", "quads": quads * 2})
    [example] = read_quad_file(write(tmp_path, line))
    assert example.quads == (
        Quad(aspect=kept, opinion=Span.of(example.text, 16, 21), category="food", polarity="negative"),
        Quad(aspect=None, opinion=None, category=None, polarity="neutral"),
    )


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(st.lists(st.text(max_size=8), min_size=3, max_size=3))
def test_any_stretch_of_a_text_can_be_its_term(parts):
    text, term = "".join(parts), parts[1]
    assume(term.strip())
    [quad] = review(text, (term, "NULL")).quads
    assert text[quad.aspect.start : quad.aspect.end] == quad.aspect.text != ""


@pytest.mark.parametrize(
    ("asked", "known"),
    [
        (" Hotel", "hotels"),
        ("酒店", "hotels"),
        ("餐饮", "餐饮"),
        ("餐厅", "restaurants"),
        ("cars", None),
        (None, None),
    ],
)
def test_a_field_is_known_by_its_other_names(asked, known):
    assert known_field(asked, ["hotels", "restaurants", "餐饮"]) == known


def test_review_types():
    assert review_type(review("a b", ("a", "b")).quads) == "explicit"
    assert review_type(review("a b", ("NULL", "NULL")).quads) == "implicit"
    assert review_type(review("a b", ("a", "NULL")).quads) == "mixed"
    assert review_type(review("a b", ("a", "b"), ("NULL", "NULL")).quads) == "mixed"


@pytest.mark.parametrize(
    ("counts", "expected"),
    [
        ((2, 5, 1), {"explicit implicit": 2, "explicit mixed": 1, "explicit": 2}),
        ((4, 1, 5), {"explicit implicit": 1, "implicit mixed": 3, "mixed": 2}),
    ],
)
def test_pairing_follows_algorithm_1(counts, expected):
    kinds = [("NULL", "NULL"), ("a", "b"), ("a", "NULL")]
    reviews = [
        review(f"a b {n}", kind) for kind, count in zip(kinds, counts, strict=True) for n in range(count)
    ]
    groups = pair_reviews(reviews, random.Random(0))
    assert Counter(" ".join(sorted(review_type(r.quads) for r in group)) for group in groups) == expected
    assert Counter(r for group in groups for r in group) == Counter(reviews)


def test_reviews_of_two_fields_are_not_paired():
    reviews = [review("a b", ("a", "b"), field="x"), review("c", ("NULL", "NULL"), field="y")]
    assert [len(group) for group in pair_reviews(reviews, random.Random(0))] == [1, 1]


def test_a_joined_pair_keeps_its_spans():
    joined = join_reviews([review("Fine."), review("Hot tea", ("tea", "Hot"))])
    assert joined.quads[0].aspect == Span.of(joined.text, 10, 13) == Span(text="tea", start=10, end=13)


def test_typed_text_is_split_and_tokenised_text_is_not():
    assert [s.text for s in review_sentences("Good. ... Too dear!")] == ["Good. ", "Too dear!"]
    assert len(review_sentences("the 2 . 5 ghz chip is fast ! ! !")) == 1


def test_each_distinct_sentence_is_read_once_and_offsets_point_into_the_whole():
    asked = []

    def extract(sentences):
        asked.extend(sentence.text for sentence in sentences)
        return [review(s.text, ("soup", "cold")).quads if "soup" in s.text else [] for s in sentences]

    text = "We walked on. " * 80 + "The soup was cold."
    [[quad], nothing] = extract_by_sentence([Query(text), Query("We walked on.")], extract)
    assert asked == ["We walked on.", "The soup was cold."]
    assert (quad.aspect.start, nothing) == (text.index("soup"), [])


def test_a_labelled_review_becomes_labelled_sentences():
    first, second = sentence_examples(review("We had soup. It was cold.", ("soup", "cold")))
    assert first.quads == ()
    assert (second.quads[0].aspect, second.quads[0].opinion) == (None, Span(text="cold", start=7, end=11))


def test_a_review_whose_quad_has_no_place_stays_whole():
    whole = review("We had soup. Never again.", ("NULL", "NULL"))
    assert list(sentence_examples(whole)) == [whole]
