"""The FRFT paper's network: a 432-50-20-K belief network whose initial weights come from sparrow search."""

from dataclasses import replace
from typing import Any

import torch
from torch import Tensor

from monitor.training.dbn import Features, Fit, Labels, train_dbn
from monitor.training.layers import Layer, Rows
from monitor.training.recipe import Curve, Recipe
from monitor.training.sparrow_search import Flock, sparrow_search

RECIPE = Recipe(
    hidden=(50, 20),
    visible="binary",
    pretrain_epochs=20,
    binary_rate=0.6,
    labelled_top=False,
    wake_sleep_epochs=0,
    optimiser="cg",
    epochs=150,
    weight_decay=3e-4,
)
FILTERED_FLOCK = Flock()
RAW_FLOCK = Flock(size=10, discoverer_share=0.1, safety=0.8)

_BOUND = 3.0  # in standard deviations of a random initial weight
_RIDGE = 1e-6


def fit(features: Features, labels: Labels, *, seed: int = 0, flock: Flock = FILTERED_FLOCK, **options: Any) -> Fit:
    """`train_dbn` with the paper's recipe, from the initial weights that the flock finds."""
    history: list[float] = []

    def search(layers: list[Layer], rows: Rows) -> list[Layer]:
        found, history[:] = initial_layers(layers, rows, flock, seed)
        return found

    trained = train_dbn(features, labels, RECIPE, seed=seed, before_pretraining=search, **options)
    return replace(trained, curves=(Curve("sparrow search", "training error", tuple(history)), *trained.curves))


def initial_layers(layers: list[Layer], rows: Rows, flock: Flock, seed: int) -> tuple[list[Layer], list[float]]:
    """Hidden weights that are no worse than the random ones in `layers`, and the search's history."""
    generator = torch.Generator().manual_seed(seed + 1)  # `seed` itself drew the layers, and would draw them again
    *hidden, output = layers
    shapes = [layer.weight.shape for layer in hidden]

    def weights_at(positions: Tensor) -> list[Tensor]:
        parts = positions.split([shape.numel() for shape in shapes], dim=1)
        return [part.reshape(-1, *shape) / shape[0] ** 0.5 for part, shape in zip(parts, shapes, strict=True)]

    first = torch.cat([layer.weight.flatten() * len(layer.weight) ** 0.5 for layer in hidden])
    start = torch.cat([first[None], torch.randn(flock.size - 1, len(first), generator=generator)])
    best, history = sparrow_search(
        lambda flown: training_errors(weights_at(flown), rows), start, _BOUND, flock, generator
    )
    found = [Layer(weight[0], layer.bias) for weight, layer in zip(weights_at(best[None]), hidden, strict=True)]
    return [*found, output], history


def training_errors(weights: list[Tensor], rows: Rows) -> Tensor:
    """The error rate of each of many networks, given their hidden weights as (networks, inputs, outputs).

    An untrained output layer only guesses, so each network gets the least-squares one for its hidden units.
    """
    units = rows.inputs
    for weight in weights:
        units = torch.matmul(units, weight).sigmoid_()
    units = torch.nn.functional.pad(units.double(), (0, 1), value=1.0)
    weighted = units.mT * rows.weights / len(rows.labels)
    targets = torch.nn.functional.one_hot(rows.labels).double()
    output = torch.linalg.solve(weighted @ units + _RIDGE * torch.eye(units.shape[2]), weighted @ targets)
    return (((units @ output).argmax(dim=2) != rows.labels) * rows.weights).mean(dim=1)
