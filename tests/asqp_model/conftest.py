import pytest
from tiny_t5 import EXAMPLES, make_tiny_base

from threeq.asqp_model import preset_method, train_t5
from threeq.asqp_model.t5.vocabulary import Vocabulary
from threeq.core import Provenance


@pytest.fixture(scope="session")
def tiny_base(tmp_path_factory):
    return make_tiny_base(tmp_path_factory.mktemp("tiny-t5"))


@pytest.fixture(scope="session")
def vocabulary(tiny_base):
    return Vocabulary(tiny_base)


@pytest.fixture(scope="session")
def learnt(tiny_base, tmp_path_factory):
    """The folder of a model that knows EXAMPLES by heart."""
    folder = tmp_path_factory.mktemp("learnt")
    switches = {"base": str(tiny_base), "epochs": 150, "learning_rate": 1e-2, "orders": 2, "hinted": 0.3}
    assert (
        train_t5(EXAMPLES, EXAMPLES, folder, preset_method("lora", switches), Provenance("test", [])) == 100
    )
    return folder
