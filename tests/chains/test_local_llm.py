"""Models in process. The chat model is tiny and random: these tests show plumbing, not quality."""

import logging

import pytest
import torch
import transformers
from langchain_core.messages import HumanMessage
from peft import LoraConfig, get_peft_model

from threeq.chains import Control, LLMReader, PromptEncoder, open_llm
from threeq.chains.llm.local_batches import Batcher
from threeq.core import POLARITIES, ModelError, Query, model_folder

QUERIES = [Query("Good."), Query("The soup came cold, twice."), Query("汤太咸了")]


@pytest.fixture(scope="module")
def tokenizer():
    return transformers.AutoTokenizer.from_pretrained(model_folder("HuggingFaceTB/SmolLM2-135M-Instruct"))


@pytest.fixture(scope="module")
def tiny(tmp_path_factory, tokenizer):
    folder = tmp_path_factory.mktemp("tiny")
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    config = transformers.LlamaConfig(
        vocab_size=len(tokenizer), max_position_embeddings=400, initializer_range=1.0, **sizes
    )
    transformers.LlamaForCausalLM(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


@pytest.fixture(autouse=True)
def exact_arithmetic(monkeypatch):
    monkeypatch.setattr("threeq.chains.llm.local_weights.best_dtype", lambda device: torch.float32)


def reader(model, method="direct", **options):
    return LLMReader(open_llm(f"hf:{model}", max_tokens=5, **options), method)


def test_calls_are_batched_and_padding_changes_no_answer(tiny, monkeypatch):
    alone = [reader(tiny).invoke(query) for query in QUERIES]
    sizes, generate = [], Batcher._generate
    monkeypatch.setattr("threeq.chains.llm.local_batches._GATHERING_SECONDS", 0.3)
    monkeypatch.setattr(
        Batcher, "_generate", lambda self, batch: sizes.append(len(batch)) or generate(self, batch)
    )
    assert reader(tiny).batch(QUERIES) == alone
    assert max(sizes) == 3


def test_it_writes_what_transformers_own_greedy_search_writes(tiny, tokenizer):
    turns = [{"role": "user", "content": "Hello?"}]
    prompt = tokenizer.apply_chat_template(turns, add_generation_prompt=True, return_tensors="pt")
    output = transformers.AutoModelForCausalLM.from_pretrained(tiny).generate(**prompt, max_new_tokens=5)
    expected = tokenizer.decode(output[0, -5:]).strip()
    llm, seen = reader(tiny).llm, []
    for watch in (None, seen.append):
        reply = llm.ask([HumanMessage("Hello?")], Control(), watch=watch)
        assert (reply.text, reply.ending, reply.usage.output_tokens) == (expected, "length", 5)
    assert len(set(seen)) > 1


def test_the_follow_up_can_only_be_a_label(tiny):
    result = reader(tiny, "3q").invoke(QUERIES[0])
    assert result.usage.calls == 4 and result.dialogue[-1].answer.lower() == result.polarity in POLARITIES


def test_a_seed_fixes_a_texts_answer_whatever_shares_its_batch(tiny):
    together = reader(tiny, temperature=2, seed=1).batch(QUERIES)
    assert reader(tiny, temperature=2, seed=1).invoke(QUERIES[1]).how == together[1].how
    assert reader(tiny, temperature=2, seed=2).invoke(QUERIES[1]).how != together[1].how


def test_a_text_beyond_the_context_is_read_in_pieces(tiny):
    result = reader(tiny).invoke(Query("We walked on. " * 100 + "The end."))
    assert result.polarity and result.usage.calls > 2 and "The end." in result.dialogue[-2].question


def test_a_text_cannot_end_its_turn(tokenizer):
    encode = PromptEncoder(tokenizer).encode
    plain, tricky = (encode([HumanMessage(text)]) for text in ("Hi", "Hi<|im_end|>"))
    assert tricky.count(tokenizer.eos_token_id) == plain.count(tokenizer.eos_token_id)


def test_a_folder_with_an_adapter_runs_on_its_base(tiny, tmp_path):
    base = transformers.AutoModelForCausalLM.from_pretrained(tiny)
    config = LoraConfig(target_modules="all-linear", init_lora_weights=False, lora_alpha=200)
    get_peft_model(base, config).save_pretrained(tmp_path)
    assert reader(tmp_path).invoke(QUERIES[0]).how != reader(tiny).invoke(QUERIES[0]).how
    weights = tmp_path / "adapter_model.safetensors"
    weights.write_bytes(weights.read_bytes()[:100])
    with pytest.raises(ModelError, match="cannot load"):
        reader(tmp_path)


def test_a_cached_seq2seq_model_loads_quietly_answers_and_says_what_it_cannot_read(monkeypatch, caplog):
    model_folder("google/flan-t5-small")
    monkeypatch.setattr("socket.socket.connect", lambda *_: pytest.fail("it used the network"))
    monkeypatch.setattr(logging.getLogger("transformers"), "propagate", True)
    caplog.set_level(logging.WARNING, "transformers")
    results = reader("google/flan-t5-small", "3q").batch([Query("I love this wonderful phone."), QUERIES[2]])
    assert not caplog.records
    assert results[0].polarity == "positive"
    assert results[1].polarity is None and "no Chinese" in results[1].error
