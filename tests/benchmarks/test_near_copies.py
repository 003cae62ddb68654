import pytest

from threeq.benchmarks.datasets.near_copies import HeldOut

HELD_OUT = HeldOut(
    [
        "The food was great, and the waiter remembered our names from last spring.",
        "排队等了一个多小时才吃上饭",
        "OK!",
    ]
)


@pytest.mark.parametrize(
    "text",
    [
        "ok",
        "the food was great , and the waiter remembered our names from last spring",
        "Wow. The food was great and the waiter remembered our names from last summer.",
        "昨天排队等了一个多小时才吃上饭，累死了",
    ],
)
def test_a_copy_or_near_copy_is_held_out(text):
    assert text in HELD_OUT


@pytest.mark.parametrize("text", ["The food was great.", "ok then", "排队的人不多，很快就吃上饭了", ""])
def test_a_shared_phrase_is_no_copy(text):
    assert text not in HELD_OUT
