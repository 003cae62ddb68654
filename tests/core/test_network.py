import pytest
import torch
from tiny_encoder import write_tiny_base

from threeq.core import EncoderNetwork


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    return str(write_tiny_base(tmp_path_factory.mktemp("base")))


def test_frozen_layers_do_not_learn_and_are_still_saved(base, tmp_path):
    network = EncoderNetwork(base, rank=4)
    network.save(tmp_path / "before")
    with network.frozen_layers(1):
        network.encode(["good"]).states.square().sum().backward()
    network.save(tmp_path / "after")

    learning = [name for name, weight in network.named_parameters() if weight.grad is not None]
    assert learning
    assert all(".layer.1." in name for name in learning)
    before, after = (tmp_path / name / "weights.safetensors" for name in ("before", "after"))
    assert before.read_bytes() == after.read_bytes()


def test_moving_towards_a_saved_model_mixes_the_weights(base, tmp_path):
    network = EncoderNetwork(base, rank=4)
    network.add_heads({"bias": (3,)})
    network.save(tmp_path)
    network.heads["bias"].data.fill_(8)
    network.move_towards(tmp_path, 0.25)
    assert torch.equal(network.heads["bias"], torch.full((3,), 6.0))
