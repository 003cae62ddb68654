import itertools
import random
from collections import Counter

import numpy as np
import pytest
from sklearn.metrics import confusion_matrix, f1_score

from threeq.benchmarks.polarity import metrics
from threeq.benchmarks.polarity.sampling import choose_rows
from threeq.core import POLARITIES, PolarityExample

NEG, NEU, POS = POLARITIES


def noisy(gold, right, rng):
    return [label if rng.random() < right else rng.choice([*POLARITIES, None]) for label in gold]


def their_f1(gold, answers, labels=POLARITIES):
    return 100 * f1_score(gold, list(map(str, answers)), labels=labels, average="macro", zero_division=0)


@pytest.mark.parametrize("labels", [POLARITIES, (NEG, POS)])
def test_f1_and_confusion_are_scikit_learns(labels):
    rng = random.Random(0)
    gold = rng.choices(labels, k=200)
    answers = noisy(gold, 0.5, rng)
    counts = metrics.confusion(gold, answers)
    assert (counts == confusion_matrix(gold, list(map(str, answers)), labels=[*POLARITIES, "None"])[:3]).all()
    assert metrics.macro_f1(counts) == pytest.approx(their_f1(gold, answers, labels))
    neutral = pytest.approx(their_f1(gold, answers, [NEU])) if NEU in labels else None
    assert metrics.neutral_f1(counts) == neutral


def test_error_types_on_a_worked_example():
    pairs = [(NEU, POS), (NEU, NEG), (NEU, NEG), (POS, NEU), (NEG, NEU), (POS, NEG), (POS, None)]
    gold, answers = zip(*pairs, *[(POS, POS)] * 3, strict=True)
    assert metrics.error_types(metrics.confusion(gold, answers)) == {"A": 30, "B": 20, "C": 10}


def test_calibration_error_on_a_worked_example():
    # Top bin: 0.95 sure and half right. Another: 0.6 sure and right.
    ece = metrics.calibration_error([1.0, 0.9, 0.6, 0.6], [True, False, True, True])
    assert ece == pytest.approx(100 * (0.45 + 0.4) / 2)


def test_intervals_are_those_of_resampling_rows():
    rng = random.Random(1)
    gold = rng.choices(POLARITIES, k=150)
    first, second = noisy(gold, 0.7, rng), noisy(gold, 0.4, rng)
    scores = []
    for _ in range(1000):
        truth, *answers = zip(*rng.choices(list(zip(gold, first, second, strict=True)), k=150), strict=True)
        scores.append([metrics.macro_f1(metrics.confusion(truth, each)) for each in answers])
    own, other = np.transpose(scores)
    interval = metrics.f1_interval(metrics.confusion(gold, first))
    assert interval == pytest.approx(np.percentile(own, [2.5, 97.5]), abs=1)
    paired = metrics.compare(gold, first, second).interval
    assert paired == pytest.approx(np.percentile(own - other, [2.5, 97.5]), abs=1.5)


def test_the_paired_test_is_close_to_trying_every_swap():
    gold = [NEG, NEG, NEU, NEU, POS, POS]
    first, second = [NEG, NEG, NEU, NEU, POS, NEG], [NEU, None, POS, NEU, NEG, POS]
    lead = their_f1(gold, first) - their_f1(gold, second)
    leads = []
    for pairs in itertools.product(*[[pair, pair[::-1]] for pair in zip(first, second, strict=True)]):
        one, other = (metrics.macro_f1(metrics.confusion(gold, each)) for each in zip(*pairs, strict=True))
        leads.append(one - other)
    found = metrics.compare(gold, first, second)
    assert found.difference == pytest.approx(lead)
    assert found.p == pytest.approx(np.mean(np.abs(leads) >= lead - 1e-9), abs=0.02)
    assert metrics.compare(gold, first, first) == (0, (0, 0), 1)


def test_a_sample_is_stratified_and_part_of_every_larger_one():
    sizes = {("text", POS): 60, ("text", NEU): 30, ("文字", NEG): 10}
    examples = [PolarityExample(*kind) for kind, size in sizes.items() for _ in range(size)]
    small, large = choose_rows(examples, limit=10), choose_rows(examples, limit=37)
    assert Counter(example.polarity for example in small.values()) == {POS: 6, NEU: 3, NEG: 1}
    assert small.keys() < large.keys()
    assert list(choose_rows(examples, ["chinese"])) == list(range(91, 101))
