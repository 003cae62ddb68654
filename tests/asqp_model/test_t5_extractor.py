import json
import math
import shutil
from dataclasses import replace

import pytest
import torch
from tiny_t5 import EXAMPLES

from threeq.asqp_model import Decoding, T5Extractor, preset_method, quad_f1, train_t5
from threeq.asqp_model.t5 import training
from threeq.asqp_model.t5.decoding import decode
from threeq.asqp_model.t5.lessons import Learner
from threeq.benchmarks import compare_hints, evaluate_quads, vote_curve
from threeq.benchmarks.quads.decoding_speed import StockDecoding
from threeq.core import (
    CHECKPOINT,
    InputError,
    ModelError,
    Provenance,
    QuadExample,
    Query,
    read_training_hashes,
    text_hash,
)

QUERIES = [Query(example.text, example.field) for example in EXAMPLES]
GOLD = [example.quads for example in EXAMPLES]
PROVENANCE = Provenance("test", [])


def quads(extractor, text, field="restaurants"):
    return extractor.extract([Query(text, field)])[0].quads


@pytest.mark.parametrize("orders", [1, 2])
def test_a_saved_model_gives_what_it_learnt(learnt, orders):
    found = [extraction.quads for extraction in T5Extractor(learnt, orders).extract(QUERIES)]
    assert quad_f1(found, GOLD) == 100
    assert all(0.5 < quad.confidence <= 1 for each in found for quad in each)


def test_typed_text_gets_spans_in_its_own_spelling(learnt):
    text = "We arrived on Tuesday. " * 80 + "The 🔥 SOUP was Cold."
    [quad] = quads(T5Extractor(learnt), text)
    assert (quad.aspect.text, quad.aspect.start, quad.opinion.text) == ("SOUP", text.index("SOUP"), "Cold")


def test_what_t5_cannot_read_gets_an_error_and_the_rest_an_answer(learnt):
    texts = ["汤太咸了", "スープがつめたい", "a" * 100_001, "", "the soup was cold ."]
    *unread, blank, read = T5Extractor(learnt).extract([Query(text) for text in texts])
    assert [(each.quads, bool(each.error)) for each in unread] == [(None, True)] * 3
    assert "English only" in unread[0].error
    assert (blank.quads, len(read.quads)) == ([], 1)


@pytest.mark.parametrize(
    ("field", "category"),
    [("Restaurant", "food quality"), ("餐厅", "food quality"), (None, "food quality"), ("laptops", None)],
)
def test_categories_belong_to_the_field_that_was_learnt(learnt, field, category):
    assert [quad.category for quad in quads(T5Extractor(learnt), EXAMPLES[0].text, field)] == [category]


def test_categories_can_be_narrowed_but_not_invented(learnt):
    narrowed = T5Extractor(learnt, categories=["Food Quality"])
    assert [quad.category for quad in quads(narrowed, EXAMPLES[-1].text)] == ["Food Quality", None]
    with pytest.raises(InputError, match="--extractor fast"):
        T5Extractor(learnt, categories=["plot"])


@pytest.mark.parametrize("orders", [0, 3])
def test_only_learnt_orders_can_vote(learnt, orders):
    with pytest.raises(InputError, match="orders"):
        T5Extractor(learnt, orders)


def test_a_cut_weights_file_is_named(learnt, tmp_path):
    weights = shutil.copytree(learnt, tmp_path / "model") / "weights.safetensors"
    weights.write_bytes(weights.read_bytes()[: weights.stat().st_size // 2])
    with pytest.raises(ModelError, match=r"weights\.safetensors"):
        T5Extractor(weights.parent).extract(QUERIES)


@pytest.mark.parametrize("hints", ["emit", "predict", "score"])
def test_no_gold_label_reaches_a_prompt(learnt, hints):
    extractor = T5Extractor(learnt, orders=2)
    extractor.method = replace(extractor.method, decoding=replace(extractor.method.decoding, hints=hints))
    prompts = []

    def spy(network, answers):
        prompts.extend(answer.source for answer in answers)
        decode(network, answers)

    def prompts_of(measure, examples):
        prompts.clear()
        measure(examples)
        return list(prompts)

    def benchmark(examples):
        evaluate_quads(extractor, "set", examples)

    def diagnostic(examples):
        list(compare_hints(extractor.model, extractor.method, examples))

    extractor.model.decode = spy
    relabelled = [replace(example, quads=EXAMPLES[3].quads) for example in EXAMPLES]
    assert prompts_of(benchmark, EXAMPLES) == prompts_of(benchmark, relabelled) != []
    assert prompts_of(diagnostic, EXAMPLES) != prompts_of(diagnostic, relabelled)  # the spy sees a leak


def test_stock_generate_writes_the_same_quads(learnt):
    extractor = T5Extractor(learnt, orders=2)
    ours = extractor.extract(QUERIES)
    extractor.model.decode = StockDecoding(extractor, torch.float32, 4, by_length=False)
    assert extractor.extract(QUERIES) == ours


def test_packed_layers_give_the_probabilities_of_plain_ones(learnt):
    extractor = T5Extractor(learnt, orders=1)

    def confidences():
        return [quad.confidence for each in extractor.extract(QUERIES) for quad in each.quads]

    packed = confidences()
    extractor.model.network = extractor.stored.network(extractor.model.vocabulary)
    assert packed and packed == pytest.approx(confidences(), abs=1e-4)


def test_an_order_that_doubts_there_is_an_opinion_gives_no_quads(learnt):
    model = T5Extractor(learnt).model

    def doubtful(network, answers):
        decode(network, answers)
        answers[0].log_probs[0] = math.log(0.6)

    model.decode = doubtful
    counts = [len(model.quads(QUERIES[:1], Decoding(min_opinion=least))[0]) for least in (0, 0.55, 0.65)]
    assert counts == [1, 1, 0]


def test_a_model_saved_without_min_opinion_decodes_greedily(learnt, tmp_path):
    path = shutil.copytree(learnt, tmp_path / "model") / "threeq.json"
    manifest = json.loads(path.read_text())
    del manifest["decoding"]["min_opinion"]
    path.write_text(json.dumps(manifest))
    assert T5Extractor(path.parent).method.decoding.min_opinion == 0


def test_the_vote_curve_covers_orders_then_thresholds(learnt):
    extractor = T5Extractor(learnt, orders=2)
    rows = [
        (r["orders"], r["threshold"], r["f1"])
        for r in vote_curve(extractor.model, extractor.method, EXAMPLES)
    ]
    assert rows == [(1, None, 100), (2, None, 100), (2, 1, 100), (2, 2, 100)]


def test_a_killed_run_resumes_to_the_same_weights(tiny_base, tmp_path, monkeypatch):
    method = preset_method("lora", {"base": str(tiny_base), "epochs": 8, "dropout": 0.1})
    train_t5(EXAMPLES, EXAMPLES[:1], tmp_path / "whole", method, PROVENANCE)
    forward, steps = Learner.forward, []

    def killed_at_the_sixth(self, batch):
        steps.append(batch)
        if len(steps) == 6:
            raise KeyboardInterrupt
        return forward(self, batch)

    monkeypatch.setattr(Learner, "forward", killed_at_the_sixth)
    with pytest.raises(KeyboardInterrupt):
        train_t5(EXAMPLES, EXAMPLES[:1], tmp_path / "resumed", method, PROVENANCE)
    train_t5(EXAMPLES, EXAMPLES[:1], tmp_path / "resumed", method, PROVENANCE)
    assert len(steps) == 6 + 4
    whole, resumed = ((tmp_path / name / "weights.safetensors").read_bytes() for name in ("whole", "resumed"))
    assert whole == resumed
    assert not (tmp_path / "resumed" / CHECKPOINT).exists()


def test_adapting_starts_from_the_shipped_model_and_inherits_its_hashes(
    learnt, tiny_base, tmp_path, monkeypatch
):
    monkeypatch.setattr(training, "SHIPPED_T5", learnt)
    switches = {"base": str(tiny_base), "epochs": 1, "orders": 2}
    new = [EXAMPLES[0], QuadExample("a new text", (), "restaurants")]
    assert train_t5(new, EXAMPLES, tmp_path, preset_method("adapt", switches), PROVENANCE) == 100
    assert read_training_hashes(tmp_path) == read_training_hashes(learnt) | {text_hash("a new text")}
    assert T5Extractor(tmp_path).method.decoding.orders == 2
    with pytest.raises(InputError, match="--preset lora"):
        train_t5(new, new, tmp_path, preset_method("adapt", switches | {"lora_rank": 4}), PROVENANCE)


def test_training_goes_on_from_a_users_own_model(learnt, tiny_base, tmp_path):
    switches = {"base": str(tiny_base), "epochs": 1, "orders": 2, "start": str(learnt)}
    assert (
        train_t5(EXAMPLES[:1], EXAMPLES, tmp_path / "a", preset_method("adapt", switches), PROVENANCE) == 100
    )
    with pytest.raises(InputError, match="not a model made by"):
        method = preset_method("adapt", switches | {"start": str(tmp_path)})
        train_t5(EXAMPLES, EXAMPLES, tmp_path / "b", method, PROVENANCE)


@pytest.mark.parametrize(
    ("examples", "cause"),
    [([EXAMPLES[4]], "nothing to learn"), ([EXAMPLES[0], QuadExample("汤太咸了", ())], "English only")],
)
def test_data_that_cannot_be_learnt_is_refused(tiny_base, tmp_path, examples, cause):
    with pytest.raises(InputError, match=cause):
        train_t5(examples, examples, tmp_path, preset_method("lora", {"base": str(tiny_base)}), PROVENANCE)
