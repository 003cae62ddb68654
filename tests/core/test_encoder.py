import json
import multiprocessing
import os
import shutil

import numpy as np
import onnx
import pytest
import torch
from tiny_encoder import write_tiny_base

from threeq.core import Encoder, EncoderRecipe, ModelError, autocast, model_folder
from threeq.core.neural.onnx_runtime import FASTEST_BITS

TEXTS = ["good", "菜很好, but dear", "a much longer text than the two before it"]


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("THREEQ_CACHE_DIR", str(tmp_path / "cache"))


def adapted(folder, kind="xlm-roberta"):
    """Save an encoder whose adapters are far from zero, and return the network that it came from."""
    recipe = EncoderRecipe(base=str(write_tiny_base(folder / "base", kind)), rank=4)
    network = recipe.network(lambda size: {})
    for name, weight in network.named_parameters():
        if "lora_B" in name:
            torch.nn.init.normal_(weight, std=0.3)
    network.save(folder / "model")
    recipe.write_manifest(folder / "model", network, {}, [])
    return network.eval()


@pytest.mark.parametrize("kind", ["xlm-roberta", "bert"])
@pytest.mark.parametrize("bits", [7, 8, 32])
def test_each_runtime_computes_what_was_trained(tmp_path, kind, bits):
    if bits == 8 and FASTEST_BITS < 8:
        pytest.skip("8-bit products overflow on this CPU, so it never runs them")
    network = adapted(tmp_path, kind)
    with torch.no_grad(), autocast():
        trained = network.encode(TEXTS).states.float().numpy()
    for encoding, expected in zip(Encoder(tmp_path / "model", bits).encode(TEXTS), trained, strict=True):
        assert abs(encoding.states - expected[: len(encoding.states)]).mean() < 0.03


def test_seven_bit_weights_cannot_overflow_a_cpu_without_vnni(tmp_path):
    adapted(tmp_path)
    Encoder(tmp_path / "model", 7).encode(TEXTS)
    [graph] = (tmp_path / "cache" / "encoders").glob("*.onnx")
    arrays = map(onnx.numpy_helper.to_array, onnx.load(graph).graph.initializer)
    assert 2 * 255 * max(abs(array).max().item() for array in arrays if array.dtype == np.int8) < 2**15


def test_only_the_latest_converted_models_are_kept(tmp_path):
    adapted(tmp_path)
    (cache := tmp_path / "cache" / "encoders").mkdir(parents=True)
    for age in range(5):
        (cache / f"{age}.onnx").touch()
        os.utime(cache / f"{age}.onnx", (0, 1000 - age))
    Encoder(tmp_path / "model").encode(TEXTS)
    assert sorted(path.name[:6] for path in cache.glob("*.onnx")) == ["0.onnx", "1.onnx", "2.onnx", "threeq"]


def test_both_runtimes_give_the_same_topic(tmp_path):
    adapted(tmp_path)
    rounded, exact = (Encoder(tmp_path / "model", bits).encode(TEXTS)[2] for bits in (7, 32))
    assert abs(rounded.topic - exact.topic).mean() < 0.02 < abs(exact.states.mean(0) - exact.topic).mean()


@pytest.mark.skipif(not hasattr(os, "fork"), reason="forks")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_process_can_go_on_encoding(tmp_path):
    adapted(tmp_path)
    (encoder := Encoder(tmp_path / "model")).encode(TEXTS[:1])
    child = multiprocessing.get_context("fork").Process(target=encoder.encode, args=[TEXTS], daemon=True)
    child.start()
    child.join(60)
    assert child.exitcode == 0


def test_a_text_does_not_depend_on_its_batch(tmp_path):
    adapted(tmp_path)
    together = Encoder(tmp_path / "model").encode(TEXTS)
    for text, encoding in zip(TEXTS, together, strict=True):
        [alone] = Encoder(tmp_path / "model").encode([text])
        np.testing.assert_allclose(alone.states, encoding.states, atol=1e-3)


def test_more_tokens_than_fit_are_all_read(tmp_path):
    adapted(tmp_path)
    first, second = Encoder(tmp_path / "model").encode(["a" * 1200 + "b", "a" * 1200 + "c"])
    assert len(first.states) == len(first.tokens.ids) == 1203
    assert not np.allclose(first.states[-2], second.states[-2])


@pytest.mark.parametrize(
    "name", ["model/weights.safetensors", "base/model.safetensors", "base/tokenizer.json"]
)
def test_a_file_cut_in_half_is_named(tmp_path, name):
    adapted(tmp_path)
    path = tmp_path / name
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(ModelError, match=f"cannot load .*{path.name}"):
        Encoder(tmp_path / "model").encode(TEXTS)


def test_a_newer_format_is_refused(tmp_path):
    (tmp_path / "threeq.json").write_text(json.dumps({"format": 2}))
    with pytest.raises(ModelError, match="upgrade threeq"):
        Encoder(tmp_path)


def test_a_base_folder_that_has_gone_is_named(tmp_path):
    adapted(tmp_path)
    shutil.rmtree(tmp_path / "base")
    with pytest.raises(ModelError, match="there is no folder"):
        Encoder(tmp_path / "model").encode(TEXTS)


def test_no_network_on_first_use_names_the_model_and_the_fix(monkeypatch):
    def unreachable(*args, **kwargs):
        raise ConnectionError

    monkeypatch.setattr("huggingface_hub.snapshot_download", unreachable)
    with pytest.raises(ModelError, match=r"someone/some-model.*HF_ENDPOINT"):
        model_folder("someone/some-model")
