import gc
import itertools
import json
import re
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from langchain_core.language_models import FakeListChatModel
from scripted_server import Fault, ScriptedServer, by_keyword
from toy_models import toy_models as toy_models

from threeq import Analyzer, InputError, ModelError
from threeq.analyzing import repeats
from threeq.memory import Case, CaseRecord
from threeq.settings import Settings

SERVER = {"model": "scripted", "base_url": "http://127.0.0.1:1/v1"}  # checked, never called


def served(server, **options):
    return {"model": "scripted", "base_url": server.url, **options}


def test_inputs_that_cannot_be_read_get_an_error_and_reach_no_model(toy_models):
    unreadable = ["", "  ", None, {"text": None}, {"body": "Hi."}, 7, "x" * 100_001, "half \ud83d"]
    *refused, fine = Analyzer().batch([*unreadable, "Fine."])
    assert all(result.error and result.polarity is None for result in refused)
    assert not any(result.failed for result in refused[:4]) and "100,000" in refused[6].error
    assert all(json.loads(result.model_dump_json()) for result in refused)
    assert (fine.polarity, toy_models.read) == ("neutral", ["Fine."])


def test_an_inputs_own_field_wins(toy_models):
    inputs = ["Fine.", {"text": "Fine.", "field": "pens"}, {"text": "Fine.", "field": float("nan")}]
    assert [result.field for result in Analyzer(field="ink").batch(inputs)] == ["ink", "pens", "ink"]


def test_repeats_are_computed_once_and_each_gets_its_own_result():
    with ScriptedServer() as server:
        results = Analyzer(**served(server)).analyze_all(["汤太差了&hellip;"] * 600)
        first = next(results)
        first.row, first.input["id"] = 1, "a"
        first.dialogue.clear()
        rest = list(results)
    assert len(server.calls) == first.usage.calls == 3 and len(rest) == 599
    assert all((r.row, r.input, len(r.dialogue), r.usage.calls) == (None, {}, 3, 0) for r in rest)


def test_an_endless_input_is_read_lazily(toy_models):
    results = Analyzer().analyze_all(f"Text {n}." for n in itertools.count())
    assert [result.text for result in itertools.islice(results, 300)] == [f"Text {n}." for n in range(300)]
    assert len(toy_models.read) == 512


def test_long_texts_are_read_in_smaller_chunks(toy_models):
    next(Analyzer().analyze_all(f"{n} " + "汤" * 1000 for n in itertools.count()))
    assert len(toy_models.read) == 16


def test_memory_stops_growing_and_a_frequent_text_is_still_computed_once(toy_models, monkeypatch):
    monkeypatch.setattr(repeats, "_BUDGET_BYTES", 200_000)
    texts = (f"Text {n}." if n % 10 else "Often." for n in itertools.count())
    results, blocks = Analyzer(quads=True).analyze_all(texts), []
    for _ in range(2):
        assert all(result.quads for result in itertools.islice(results, 2560))
        assert toy_models.read.count("Often.") == (0 if blocks else 1)
        toy_models.read.clear()
        toy_models.extracted.clear()
        gc.collect()
        blocks.append(sys.getallocatedblocks())
    assert blocks[1] - blocks[0] < 1000


def test_a_slow_row_holds_up_neither_the_next_chunk_nor_the_order():
    last_row_asked = threading.Event()

    def script(call):
        if call.text == "300":
            last_row_asked.set()
        return "positive" if call.text != "0" or last_row_asked.wait(30) else "negative"

    texts = ["0", *["1"] * 299, "300"]
    with ScriptedServer(script) as server:
        results = Analyzer(**served(server, method="direct")).batch(texts)
    assert [(r.text, r.polarity) for r in results] == [(text, "positive") for text in texts]


def test_threads_share_one_limit_on_calls():
    with ScriptedServer(delay=0.02) as server, ThreadPoolExecutor(6) as pool:
        analyzer = Analyzer(**served(server, concurrency=2))
        results = list(pool.map(analyzer.invoke, ["good 1", "bad 2", "3"] * 2))
    assert [result.polarity for result in results] == ["positive", "negative", "neutral"] * 2
    assert server.most_in_flight <= 2


def test_it_composes_with_other_runnables():
    chain = Analyzer(model=FakeListChatModel(responses=["negative"])) | (lambda result: result.polarity)
    assert chain.batch(["One.", "Two."]) == ["negative"] * 2
    assert list(chain.stream("One.")) == ["negative"]
    assert {"type": "string"} in chain.get_input_jsonschema()["anyOf"]
    assert "polarity" in Analyzer().get_output_jsonschema()["properties"]


@pytest.mark.parametrize(("threshold", "asked"), [(0.5, set()), (0.9, {"好"}), (0.91, {"好", "good", "bad"})])
def test_escalation_sends_exactly_the_rows_under_the_threshold(toy_models, threshold, asked):
    with ScriptedServer() as server:
        results = Analyzer(**served(server, escalate=threshold)).batch(["good", "好", "bad"])
    assert {call.text for call in server.calls} == asked
    assert [r.decided_by for r in results] == ["scripted" if r.text in asked else "embedded" for r in results]


def test_a_quad_failure_keeps_the_polarity(toy_models):
    english, chinese = Analyzer(quads=True).batch(["Soup is good.", "汤 good"])
    assert (english.quads[0].aspect.text, english.error) == ("Soup", None)
    assert (chinese.polarity, chinese.quads, chinese.failed) == ("positive", None, True)


def test_a_pandas_column_is_read_as_it_is(toy_models):
    import pandas as pd

    column = pd.Series(["A good day.", float("nan"), pd.NA, {"text": "A bad day.", "field": pd.NA}])
    results = Analyzer().batch(column)
    assert [result.polarity or result.error for result in results] == [
        "positive",
        "the text is blank",
        "the text is blank",
        "negative",
    ]
    assert results[3].field is None


def test_a_correction_wins_under_every_model_from_then_on(toy_models, tmp_path):
    with ScriptedServer() as server:
        options = [{}, served(server), served(server, escalate=1, quads=True)]
        analyzers = [Analyzer(memory=tmp_path, **each) for each in options]
        assert analyzers[0].invoke("A good day.").polarity == "positive"
        CaseRecord(tmp_path).add([Case(text="A good day.", polarity="negative")])
        results = [analyzer.invoke("A good day.") for analyzer in analyzers]
    assert [(r.polarity, r.decided_by) for r in results] == [("negative", "memory")] * 3
    assert results[2].quads and not server.calls


def test_a_running_analyzer_keeps_its_view_of_a_memory_whose_cases_are_unchanged(toy_models, tmp_path):
    CaseRecord(tmp_path).add([Case(text="The soup was good.", polarity="negative")])
    models = Analyzer(memory=tmp_path).models
    first = models.recall()
    first.store.update_index()  # writes vectors and an index
    assert models.recall() is first


def test_a_running_analyzer_reads_the_memory_afresh_after_a_case_is_forgotten(toy_models, tmp_path):
    record = CaseRecord(tmp_path)
    record.add([Case(text=text, polarity="negative") for text in ("Private.", "Newer.")])
    models = Analyzer(memory=tmp_path).models
    before = models.recall()
    assert models.recall() is before
    record.forget(["Private."])
    assert models.recall() is not before


def test_dialogues_are_stored_and_recalled_only_by_later_runs(toy_models, tmp_path):
    with ScriptedServer() as server:
        analyzer = Analyzer(**served(server, memory=tmp_path))
        assert [result.cases for result in analyzer.batch(["The soup was bad.", "Tuesday."])] == [[], []]
        later = analyzer.invoke("The soup was good.")
    assert (later.polarity, later.cases[0].text) == ("positive", "The soup was bad.")
    told = [message["content"] for message in server.calls[6].messages]
    assert told[-7].startswith('Given the sentence "The soup was bad."') and "negative" in told[-2]
    stored = CaseRecord(tmp_path).cases()
    assert [(case.decided_by, len(case.turns)) for case in stored] == [("scripted", 3)] * 3


def test_a_read_only_memory_stores_nothing(toy_models, tmp_path):
    CaseRecord(tmp_path).add([Case(text="The soup was bad.", polarity="negative")])
    with ScriptedServer() as server:
        settings = Settings(**served(server, memory=tmp_path))
        assert Analyzer.from_settings(settings, read_only_memory=True).invoke("The soup was good.").cases
    assert len(CaseRecord(tmp_path).cases()) == 1


def test_a_resumed_run_repeats_nothing_and_recalls_what_it_did_at_first(toy_models, tmp_path):
    texts, journal = [f"Thing {n}." for n in range(4)], {}
    spent = Fault(429, code="insufficient_quota")
    with ScriptedServer(lambda call: spent if call.number == 8 else by_keyword(call)) as server:
        settings = Settings(**served(server, memory=tmp_path, concurrency=1, escalate=0.8, quads=True))
        with pytest.raises(ModelError, match="quota"):
            Analyzer.from_settings(settings, journal).batch(texts)
        assert CaseRecord(tmp_path).cases()
        results = Analyzer.from_settings(settings, journal).batch(texts)
    assert [(r.polarity, r.cases, len(r.quads)) for r in results] == [("neutral", [], 1)] * 4
    assert (len(server.calls), sum(result.usage.calls for result in results)) == (13, 5)
    assert toy_models.read == toy_models.extracted == texts
    assert len(CaseRecord(tmp_path).cases()) == 4


def test_the_fingerprint_follows_what_changes_answers(tmp_path):
    changes = [{}, {"method": "thor"}, {"seed": 0}, {"field": "pens"}, {"quads": True}, {"escalate": 0.5}]
    assert len({Analyzer(**SERVER, **change).fingerprint() for change in changes}) == len(changes)
    assert Analyzer(**SERVER, concurrency=3, timeout=5).fingerprint() == Analyzer(**SERVER).fingerprint()
    before = Analyzer(model=tmp_path).fingerprint()
    (tmp_path / "head.safetensors").write_bytes(b"new")
    assert Analyzer(model=tmp_path).fingerprint() != before


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"escalate": 0.8}, "--escalate needs an LLM"),
        ({"base_url": SERVER["base_url"]}, "--base-url needs an LLM"),
        ({"method": "thor"}, "--method needs an LLM"),
        ({"temperature": 0}, "--temperature needs an LLM"),
        ({"categories": ("plot",)}, "Add --quads"),
        ({"extractor": "t5"}, "Add --quads"),
        ({"quads": True, "extractor": "slow"}, "fast, t5 or a folder"),
        ({"quads": True, "categories": "plot"}, "list of names"),
        ({"quads": True, "categories": ("plot", "")}, "none blank"),
        ({"quads": True, "extractor": "t5", "orders": 16}, "1 to 15"),
        ({"quads": True, "orders": 3}, "Add --extractor t5"),
        ({"model": "gpt-4"}, "openai:NAME"),
        ({"model": "hf:"}, "lacks the model's name"),
        ({"model": 3}, "not int"),
        ({"modle": "embedded"}, "no option 'modle'"),
        ({"memory": __file__}, "must name a folder"),
        (SERVER | {"model": "hf:x"}, "in this process"),
        (SERVER | {"base_url": "localhost:8000"}, "must look like"),
        (SERVER | {"escalate": 80}, "from 0 to 1"),
        (SERVER | {"escalate": float("nan")}, "from 0 to 1"),
        (SERVER | {"concurrency": 0}, "from 1 to 512"),
        (SERVER | {"method": "4q"}, "one of 3q"),
        ({"model": FakeListChatModel(responses=[""]), "temperature": 1}, "set it on that model"),
    ],
)
def test_options_that_cannot_work_are_refused_at_once(options, message):
    with pytest.raises(InputError, match=re.escape(message)):
        Analyzer(**options)


@pytest.mark.parametrize("option", ["concurrency", "seed"])
def test_an_option_with_no_effect_is_mentioned(caplog, option):
    Analyzer(**{option: 64})
    assert f"--{option} has no effect" in caplog.text


def test_orders_need_a_folder_that_holds_t5(tmp_path):
    (tmp_path / "threeq.json").write_text('{"format": 1, "kind": "encoder"}')
    with pytest.raises(InputError, match="Add --extractor t5"):
        Analyzer(quads=True, extractor=tmp_path, orders=3)


ODD = st.sampled_from(
    ["</s>", "<mask>", "The soup was cold", "屏幕很清楚", "e\u0301", "ﬁ", *" \n\0。👍🏽\u200d\ufeffİ"]
)


@settings(max_examples=10, derandomize=True, deadline=None, database=None)
@given(
    st.lists(st.lists(ODD | st.characters(codec="utf-8"), max_size=8).map("".join), min_size=4, max_size=8)
)
def test_any_text_gets_one_result_with_exact_spans(texts):
    texts = [*texts, texts[0] + " The soup was cold. " + texts[1], texts[0]]
    results = Analyzer(quads=True).batch(texts)
    assert [result.text for result in results] == texts and results[0] == results[-1]
    for text, result in zip(texts, results, strict=True):
        assert not result.failed and (result.polarity is None) == (not text.strip())
        spans = [span for quad in result.quads or () for span in (quad.aspect, quad.opinion) if span]
        assert all(span.text and span.text == text[span.start : span.end] for span in spans)
        assert all(quote in text for quote in (result.what, result.why) if quote)


def test_the_default_analyzer_imports_no_llm_library():
    code = "import sys, threeq; threeq.Analyzer().fingerprint(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    heavy = {"openai", "torch", "transformers", "chromadb", "langchain_core.language_models.base"}
    assert not heavy & set(loaded.split())
