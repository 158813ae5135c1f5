import numpy as np
import pytest
import torch

from monitor.training.layers import Rows, random_layers
from monitor.training.sparrow_search import Flock, sparrow_search
from monitor.training.ssa_dbn import initial_layers, training_errors


def search(flock, seed=0):
    """A bowl whose bottom is off the origin and off the diagonal, which the update rules favour."""
    calls = []

    def bowl(positions):
        calls.append(positions)
        return (positions - torch.tensor([1.0, -2.0, 0.5])).square().sum(dim=1)

    generator = torch.Generator().manual_seed(seed)
    return *sparrow_search(bowl, torch.randn(flock.size, 3, generator=generator), 3.0, flock, generator), calls


@pytest.mark.parametrize("seed", range(3))
def test_it_finds_a_minimum_and_never_loses_its_best(seed):
    best, history, _ = search(Flock(size=30, scouts=6, iterations=150), seed)
    np.testing.assert_allclose(best, [1, -2, 0.5], atol=0.1)
    assert history == sorted(history, reverse=True)


def test_the_flock_is_judged_as_one_batch_within_its_bounds():
    *_, calls = search(Flock())
    assert [tuple(call.shape) for call in calls] == [(15, 3)] * 11
    assert torch.stack(calls[1:]).abs().max() <= 3


def test_one_seed_gives_one_result():
    assert search(Flock())[1] == search(Flock())[1] != search(Flock(), seed=1)[1]


def test_the_weights_returned_are_those_that_scored_best_and_beat_the_random_ones():
    generator = torch.Generator().manual_seed(0)
    inputs = torch.rand(200, 60, generator=generator)
    rows = Rows(inputs, (inputs[:, 0] > inputs[:, 1]).long(), torch.ones(200))
    start = random_layers((60, 10, 4, 2), generator)
    found, history = initial_layers(start, rows, Flock(), seed=0)
    before, after = training_errors(
        [torch.stack([a.weight, b.weight]) for a, b in zip(start[:2], found[:2], strict=True)], rows
    )
    assert after == pytest.approx(history[-1])
    assert after < before
