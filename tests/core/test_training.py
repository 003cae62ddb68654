import pytest
import torch

from threeq.core import InputError, Schedule, fit

BATCHES = [(n % 5 / 5, n % 3) for n in range(20)]


class Line(torch.nn.Module):
    def __init__(self, dies_at=None):
        super().__init__()
        self.weight = torch.nn.Parameter(torch.ones(8))
        self.steps, self.dies_at = 0, dies_at

    def forward(self, batch):
        self.steps += 1
        if self.steps == self.dies_at:
            raise KeyboardInterrupt
        return (torch.nn.functional.dropout(self.weight).sum() * batch[0] - batch[1]) ** 2


def train(learner, folder, batches=BATCHES):
    return fit(learner, batches, lambda: -learner.weight.sum().item(), Schedule(0.05), folder)


def test_a_resumed_run_equals_an_unbroken_one(tmp_path):
    whole, resumed = Line(), Line()
    train(whole, tmp_path / "whole")
    with pytest.raises(KeyboardInterrupt):
        train(Line(dies_at=13), tmp_path / "broken")
    train(resumed, tmp_path / "broken")
    assert resumed.steps == 10
    assert torch.equal(resumed.weight, whole.weight)


def test_other_data_never_resumes_a_stale_run(tmp_path):
    train(Line(), tmp_path)
    with pytest.raises(InputError, match="other data or settings"):
        train(Line(), tmp_path, BATCHES[::-1])


def test_it_ends_on_the_best_weights(tmp_path):
    learner, seen, scores = Line(), [], iter([1, 7, 3, 2])

    def dev_score():
        seen.append(learner.weight.detach().clone())
        return next(scores)

    assert fit(learner, BATCHES, dev_score, Schedule(0.05), tmp_path) == 7
    assert torch.equal(learner.weight, seen[1])
    assert not torch.equal(learner.weight, seen[3])
