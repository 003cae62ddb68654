import os

import pytest

from threeq.asqp_model import parse_hash_line
from threeq.benchmarks import (
    QUAD_SETS,
    SeenInTrainingError,
    as_typed,
    check_unseen,
    evaluate_quads,
    quad_split,
)
from threeq.core import Extraction, InputError, QuadExample, text_hash, without_texts

needs_data = pytest.mark.skipif("THREEQ_DATA_DIR" not in os.environ, reason="needs the public data")


@needs_data
@pytest.mark.parametrize("name", QUAD_SETS)
def test_every_span_is_in_its_text_before_and_after_detokenising(name):
    examples = quad_split(name, "dev")[:200]
    spans = [
        (example.text, span)
        for example in (*examples, *map(as_typed, examples))
        for quad in example.quads
        for span in (quad.aspect, quad.opinion)
        if span
    ]
    assert spans and all(text[span.start : span.end] == span.text for text, span in spans)


@needs_data
@pytest.mark.parametrize(
    ("name", "texts"), [("acos-laptop", 816), ("acos-rest", 583), ("rest15", 537), ("rest16", 544)]
)
def test_no_line_of_the_papers_test_sets_is_lost(name, texts):
    assert len(quad_split(name, "test")) == texts


@pytest.mark.parametrize(("name", "split"), [("rest14", "test"), ("phone", "train-1pct")])
def test_unknown_sets_and_splits_are_named(name, split):
    with pytest.raises(InputError, match="Choose from"):
        quad_split(name, split)


def test_detokenising_moves_the_spans():
    typed = as_typed(
        parse_hash_line(
            "it ' s ok , but i do n ' t like the wi - fi .####[['wi - fi', 'x', 'negative', 'ok']]"
        )
    )
    assert typed.text == "It's ok, but I don't like the wi-fi."
    assert (typed.quads[0].aspect.text, typed.quads[0].opinion.text) == ("wi-fi", "ok")


def test_held_out_texts_are_removed_however_they_are_spelt():
    examples = [QuadExample("it ' s good .", ()), QuadExample("it is good", ())]
    assert without_texts(examples, ["It's GOOD!"]) == examples[1:]


def test_two_percent_of_seen_texts_pass_and_more_do_not():
    examples = [QuadExample(f"text {n}", ()) for n in range(100)]
    check_unseen("set", examples, {text_hash(f"Text {n}.") for n in range(2)})
    with pytest.raises(SeenInTrainingError, match="3 of its 100"):
        check_unseen("set", examples, {text_hash(f"Text {n}.") for n in range(3)})


def test_an_error_is_counted_and_is_never_a_right_empty_answer():
    class Refusing:
        def extract(self, queries):
            return [Extraction([]) if query.text == "plain" else Extraction(None, "no") for query in queries]

    lines = ["plain####[]", "other####[]", "tea####[['tea', 'x', 'neutral', 'NULL']]"]
    summary = evaluate_quads(Refusing(), "set", list(map(parse_hash_line, lines))).summary()
    assert (summary["errors"], summary["left_empty"], summary["recall"]) == (2, 50, 0)
