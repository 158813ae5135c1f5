from itertools import product

import pytest
import torch

from monitor.training.pretraining import BeliefNetwork
from monitor.training.rbm import RBM
from monitor.training.recipe import Recipe


def states(units):
    return torch.tensor(list(product([0.0, 1.0], repeat=units)))


def random_rbm(visible, hidden, generator, scale=1.0, **kind):
    shapes = ((visible, hidden), (visible,), (hidden,))
    return RBM(*(scale * torch.randn(shape, generator=generator) for shape in shapes), **kind)


def energy(rbm, visible, hidden):
    """Equation 13, its first sign corrected, for every pair of rows."""
    own = (visible - rbm.visible_bias).square().sum(1) / 2 if rbm.gaussian else -visible @ rbm.visible_bias
    return own[:, None] - hidden @ rbm.hidden_bias - visible @ rbm.weight @ hidden.T


def log_likelihood(rbm, data):
    """Exact: every hidden state is enumerated, and Gaussian visible units are integrated out."""
    hidden = states(len(rbm.hidden_bias))
    if rbm.gaussian:
        means = rbm.visible_bias + hidden @ rbm.weight.T
        total = hidden @ rbm.hidden_bias + (means.square().sum(1) - rbm.visible_bias.square().sum()) / 2
    else:
        total = -energy(rbm, states(len(rbm.visible_bias)), hidden).flatten()
    return float((-energy(rbm, data, hidden)).logsumexp(1).mean() - total.logsumexp(0))


@pytest.fixture
def generator():
    return torch.Generator().manual_seed(0)


@pytest.mark.parametrize("gaussian", [False, True])
def test_conditionals_follow_from_the_energy(generator, gaussian):
    rbm = random_rbm(2, 3, generator, gaussian=gaussian)
    line = torch.linspace(-12, 12, 121)
    visible, hidden = torch.cartesian_prod(line, line) if gaussian else states(2), states(3)
    log_odds = -energy(rbm, visible, hidden)
    torch.testing.assert_close(rbm.hidden(visible), log_odds.softmax(1) @ hidden, atol=1e-4, rtol=0)
    torch.testing.assert_close(rbm.visible(hidden), log_odds.softmax(0).T @ visible, atol=1e-4, rtol=0)


@pytest.mark.parametrize("gaussian", [False, True])
def test_contrastive_divergence_beats_the_best_model_of_independent_units(generator, gaussian):
    data = torch.tensor([[1.0, 1, 1, 0, 0, 0], [0, 0, 0, 1, 1, 1]]).repeat(32, 1)
    if gaussian:
        data = 4 * data - 2 + torch.randn(data.shape, generator=generator)
    independent = RBM(torch.zeros(6, 4), torch.zeros(6), torch.zeros(4), gaussian)
    rbm = random_rbm(6, 4, generator, 0.1, gaussian=gaussian)
    for _ in range(500):
        rbm.learn(data, 0.02 if gaussian else 0.1, generator)
    assert log_likelihood(rbm, data) > log_likelihood(independent, data) + (8 if gaussian else 2)


def test_label_units_are_one_softmax_group(generator):
    rbm = random_rbm(7, 3, generator, labels=4)
    torch.testing.assert_close(rbm.visible(states(3))[:, 3:].sum(1), torch.ones(8))


def test_wake_sleep_unties_the_weights_and_teaches_both_directions(generator):
    labels = torch.eye(2).repeat(32, 1)
    inputs = (labels @ torch.tensor([[2.0], [-2.0]])) + 0.3 * torch.randn(64, 6, generator=generator)
    belief = BeliefNetwork(
        [random_rbm(6, 8, generator, 0.2, gaussian=True), random_rbm(10, 6, generator, 0.2, labels=2)]
    )
    up, down, start = belief.up[0], belief.down[0], belief.up[0].weight.clone()
    errors = [belief.learn(inputs, labels, Recipe(gaussian_rate=0.5, binary_rate=1), generator) for _ in range(400)]
    assert errors[-1] < errors[0] / 5
    assert (up.weight - start).abs().max() > 0.1
    assert (up.weight - down.weight).abs().max() > 0.1
    causes = (up.hidden(inputs) > 0.5).float()
    assert (up.hidden(down.visible(causes)) - causes).abs().mean() < 0.1
