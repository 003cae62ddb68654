import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from threeq.core import PolarityExample, hold_out_dev, split_passages, split_sentences, text_hash, width

texts = st.text(st.one_of(st.sampled_from("ab .,!?\n\\n。，好\"'"), st.characters()), max_size=200)


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        ("Good. Too dear!", ["Good. ", "Too dear!"]),
        ("Dr. Li paid 3.50 for it. Odd.", ["Dr. Li paid 3.50 for it. ", "Odd."]),
        ("他说：“好吃。”我不信！！真的?不会吧", ["他说：“好吃。”", "我不信！！", "真的?", "不会吧"]),
        ("one\ntwo<br />three", ["one\n", "two<br />", "three"]),
    ],
)
def test_sentences(text, sentences):
    assert [sentence.text for sentence in split_sentences(text)] == sentences


@pytest.mark.parametrize(
    ("text", "passages"),
    [
        ("Aa bb. Cc, dd. Ee.", ["Aa bb. ", "Cc, dd. Ee."]),
        ("aa bb cc, dd ee ff", ["aa bb cc, ", "dd ee ff"]),
        ("好吃，贵\\n再来", ["好吃，贵\\n", "再来"]),
        ("aaaaa bbbbb ccccc", ["aaaaa bbbbb ", "ccccc"]),
    ],
)
def test_a_long_text_is_cut_at_the_strongest_break(text, passages):
    assert [passage.text for passage in split_passages(text, 12)] == passages


@settings(derandomize=True, deadline=None)
@given(texts, st.integers(3, 60), st.sampled_from([split_sentences, split_passages]))
def test_splitting_loses_no_character(text, limit, split):
    pieces = split(text, limit)
    assert "".join(piece.text for piece in pieces) == text
    assert all(piece.text == text[piece.start : piece.end] and width(piece.text) <= limit for piece in pieces)


def test_hashes_ignore_case_spacing_and_punctuation():
    assert text_hash("it ' s GOOD .") == text_hash("It's good!") != text_hash("It's food!")


def test_a_repeated_text_is_never_in_both_train_and_dev():
    examples = [PolarityExample(f"text {n}{mark}", "neutral") for n in range(50) for mark in ".!"]
    train, dev = hold_out_dev(examples)
    assert (len(train), len(dev)) == (90, 10)
    assert not {text_hash(e.text) for e in train} & {text_hash(e.text) for e in dev}
