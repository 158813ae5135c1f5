"""Supervised training of a whole network on cross-entropy."""

import math
from collections import defaultdict
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Generator, Tensor
from torch.nn.functional import cross_entropy

from monitor.training.layers import Layer, Rows, batches, forward
from monitor.training.recipe import Curve, Recipe

_MOMENTUM = 0.9
_CURVE_ROWS = 2000  # enough for a curve, and cheap beside an epoch


def fine_tune(
    layers: list[Layer],
    rows: Rows,
    validation: Rows | None,
    recipe: Recipe,
    generator: Generator,
    on_epoch: Callable[[], None],
) -> tuple[list[Layer], list[Curve]]:
    """The trained layers and their learning curves. `validation` is only watched."""
    watched = {"training": rows} | ({"validation": validation} if validation else {})
    history: dict[str, list[float]] = defaultdict(list)

    @torch.no_grad()
    def record(current: list[Layer]) -> None:
        for name, part in watched.items():
            inputs, labels, weights = (column[:: math.ceil(len(column) / _CURVE_ROWS)] for column in part)
            logits = forward(current, inputs)
            history[f"{name} loss"].append(float(_loss(logits, labels, weights)))
            history[f"{name} accuracy"].append(float((logits.argmax(dim=1) == labels).float().mean()))
        on_epoch()

    if recipe.optimiser == "cg":
        trained = _conjugate_gradient(layers, rows, recipe, record)
    else:
        trained = _descend(layers, rows, recipe, generator, record)
    return trained, [Curve("fine-tuning", measure, tuple(values)) for measure, values in history.items()]


def _loss(logits: Tensor, labels: Tensor, weights: Tensor) -> Tensor:
    return (cross_entropy(logits, labels, reduction="none") * weights).mean()


def _descend(
    start: list[Layer], rows: Rows, recipe: Recipe, generator: Generator, record: Callable[[list[Layer]], None]
) -> list[Layer]:
    layers = [Layer(*(part.contiguous().clone().requires_grad_() for part in layer)) for layer in start]
    groups: list[dict[str, Any]] = [
        {"params": [layer.weight for layer in layers], "weight_decay": recipe.weight_decay},
        {"params": [layer.bias for layer in layers]},
    ]
    optimiser = (
        torch.optim.Adam(groups, recipe.learning_rate, fused=True)
        if recipe.optimiser == "adam"
        else torch.optim.SGD(groups, recipe.learning_rate, _MOMENTUM, fused=True)
    )
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, recipe.epochs)
    for _ in range(recipe.epochs):
        for batch in batches(len(rows.inputs), recipe.batch, generator):
            inputs = rows.inputs[batch]
            if recipe.input_noise:
                inputs += recipe.input_noise * torch.randn(inputs.shape, generator=generator)
            optimiser.zero_grad()
            logits = forward(layers, inputs, recipe.dropout, generator)
            _loss(logits, rows.labels[batch], rows.weights[batch]).backward()
            optimiser.step()
        schedule.step()
        record(layers)
    return [Layer(layer.weight.detach(), layer.bias.detach()) for layer in layers]


def _conjugate_gradient(
    start: list[Layer], rows: Rows, recipe: Recipe, record: Callable[[list[Layer]], None]
) -> list[Layer]:
    from scipy.optimize import minimize

    parts = [part for layer in start for part in layer]

    def unpack(vector: Tensor) -> list[Layer]:
        pieces = iter(vector.split([part.numel() for part in parts]))
        return [Layer(*(next(pieces).view(part.shape) for part in layer)) for layer in start]

    def loss_and_gradient(point: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        vector = torch.tensor(point, dtype=torch.float32, requires_grad=True)
        layers = unpack(vector)
        loss = _loss(forward(layers, rows.inputs), rows.labels, rows.weights)
        loss = loss + recipe.weight_decay / 2 * sum(layer.weight.square().sum() for layer in layers)
        return loss.item(), torch.autograd.grad(loss, vector)[0].double().numpy()

    found = minimize(
        loss_and_gradient,
        torch.cat([part.flatten() for part in parts]).double().numpy(),
        jac=True,
        method="CG",
        callback=lambda point: record(unpack(torch.tensor(point, dtype=torch.float32))),
        options={"maxiter": recipe.epochs},
    )
    return unpack(torch.tensor(found.x, dtype=torch.float32))
