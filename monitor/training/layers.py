"""A feed-forward network as torch tensors, and its rows in batches."""

from itertools import pairwise
from typing import NamedTuple

import torch
from torch import Generator, Tensor


class Layer(NamedTuple):
    weight: Tensor  # (inputs, outputs)
    bias: Tensor


class Rows(NamedTuple):
    inputs: Tensor  # scaled
    labels: Tensor
    weights: Tensor  # how much each row counts; their mean is 1


def random_layers(sizes: tuple[int, ...], generator: Generator) -> list[Layer]:
    return [
        Layer(torch.randn(inputs, outputs, generator=generator) / inputs**0.5, torch.zeros(outputs))
        for inputs, outputs in pairwise(sizes)
    ]


def forward(layers: list[Layer], units: Tensor, dropout: float = 0.0, generator: Generator | None = None) -> Tensor:
    """The logits."""
    for weight, bias in layers[:-1]:
        units = torch.addmm(bias, units, weight).sigmoid()
        if dropout:
            units = units * torch.rand(units.shape, generator=generator).ge_(dropout).div_(1 - dropout)
    return torch.addmm(layers[-1].bias, units, layers[-1].weight)


def batches(rows: int, size: int, generator: Generator) -> tuple[Tensor, ...]:
    """Row numbers for one epoch, shuffled, in batches of nearly equal size."""
    return torch.randperm(rows, generator=generator).tensor_split(-(-rows // size))
