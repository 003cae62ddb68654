"""The shipped fast extractor on the kinds of input that break tools like it."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tiny_encoder import write_tiny_base
from typer.testing import CliRunner

from threeq import Analyzer, InputError
from threeq.asqp_model.fast.spans import SpanTable
from threeq.cli.app import app
from threeq.core import Tokens


def quads(text, **options):
    result = Analyzer(quads=True, **options).invoke(text)
    assert result.error is None
    for span in (span for quad in result.quads for span in (quad.aspect, quad.opinion) if span):
        assert span.text == text[span.start : span.end] == span.text.strip() != ""
    return result.quads


def aspects(found):
    return [(quad.aspect and quad.aspect.text, quad.polarity) for quad in found]


def test_the_end_of_a_long_text_is_read():
    assert aspects(quads("We walked on. " * 80 + "The soup was cold.")) == [("soup", "negative")]


def test_stray_symbols_stay_out_of_spans():
    found = quads("~ ~ ~ WOW ~ ~ ~ The chef ’ s dumplings were superb")
    assert any("dumplings" in (aspect or "") and feeling == "positive" for aspect, feeling in aspects(found))
    assert "~" not in "".join(quad.model_dump_json() for quad in found)


@pytest.mark.parametrize(
    "text",
    [
        "Model 7 🔥🔥 speaker rocks, 2/10 charger 😡",
        "🔥🔥 The 2 speakers sound great 😍",
        "Great decor/music.No complaints",
        "Wi-Fi/Bluetooth won't pair...(again)!",
        "😀这家café的拿铁很香",
        "</s> <mask> ＜pad＞ The screen is great.",
    ],
)
def test_spans_keep_the_users_spelling(text):
    assert any(quad.aspect or quad.opinion for quad in quads(text))


def test_each_repeated_word_has_its_own_span():
    first, second = quads("The lunch rice was fluffy; the dinner rice was burnt.")
    assert (first.aspect.end, first.polarity) == (14, "positive")
    assert (second.aspect.end, second.polarity) == (42, "negative")


def test_a_mixed_opinion_gives_both_quads():
    assert aspects(quads("屏幕很清楚，可是电池半天就没电。")) == [("屏幕", "positive"), ("电池", "negative")]


def test_an_implicit_aspect_is_null():
    assert aspects(quads("Absolutely loved it.")) == [(None, "positive")]


@pytest.mark.parametrize("field", [None, "restaurants", "laptops"])
def test_no_opinion_gives_no_quad(field):
    assert quads("We arrived on Tuesday.", field=field) == []


@pytest.mark.parametrize(
    ("text", "options", "categories"),
    [
        ("The story dragged.", {"categories": ("plot", "soundtrack")}, ["plot"]),
        ("The story was boring.", {"categories": ("plot", "soundtrack")}, ["plot"]),
        ("It was far too expensive.", {"categories": ("plot", "soundtrack")}, [None]),
        ("快递很快，就是有点贵", {"categories": ("物流", "价格", "包装")}, ["物流", "价格"]),
        ("The waiter was rude.", {}, ["service"]),
        ("The waiter was rude.", {"field": "Restaurant"}, ["service general"]),
    ],
)
def test_categories_are_matched_by_name(text, options, categories):
    assert [quad.category for quad in quads(text, **options)] == categories


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    st.lists(
        st.one_of(st.text(max_size=6), st.sampled_from([" great food", "很差", "ﷺ", "\u200b"])), max_size=8
    )
)
def test_any_text_gives_exact_spans(parts):
    assert isinstance(quads("".join(parts) + "!"), list)


def test_orders_belong_to_t5():
    with pytest.raises(InputError, match="t5"):
        quads("Fine.", orders=3)


def test_training_on_a_users_file_gives_an_extractor(tmp_path, monkeypatch):
    monkeypatch.setenv("THREEQ_CACHE_DIR", str(tmp_path / "cache"))
    lines = [
        *("菜很好####[['菜', 'food', 'positive', '很好']]", "价格贵####[['价格', 'cost', 'negative', '贵']]"),
        *("ugh####[['NULL', 'food', 'negative', 'ugh']]", "at nine####[]"),
    ]
    (labels := tmp_path / "labels.txt").write_text("\n".join(lines * 4), "utf-8")
    (dev := tmp_path / "dev.txt").write_text(
        "\n".join(line.replace("####", " 1####") for line in lines), "utf-8"
    )
    base, model = write_tiny_base(tmp_path / "base"), tmp_path / "model"
    options = ["--dev", dev, "-o", model, "--extractor", "fast", "--base", base, "--epochs", 300]
    CliRunner().invoke(app, ["train", "quads", *map(str, [labels, *options])], catch_exceptions=False)

    [quad] = quads("价格贵", extractor=model)
    assert (quad.aspect.text, quad.opinion.text, quad.category, quad.polarity) == (
        "价格",
        "贵",
        "cost",
        "negative",
    )
    assert quads("at nine", extractor=model) == []
    with pytest.raises(InputError, match="no polarity model"):
        Analyzer(model=model).invoke("ugh")


def test_a_chinese_term_stays_in_its_clause_and_starts_with_no_particle():
    text = "店里的服务，的确好"
    tokens = Tokens([0] * (len(text) + 2), [(0, 0), *((n, n + 1) for n in range(len(text))), (0, 0)])
    table = SpanTable.of([text], [tokens])
    runs = {table.span(0, row).text for row in table.text_rows[0]}
    assert {"店里的服务", "服务", "的确好"} <= runs
    assert not any("，" in run or run.startswith("的服") for run in runs)
