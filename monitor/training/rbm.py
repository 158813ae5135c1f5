"""Restricted Boltzmann machines, trained by contrastive divergence (equations 13 to 29 of the EEMD paper)."""

from dataclasses import dataclass, field

import torch
from torch import Generator, Tensor

_MOMENTUM = 0.5
_WEIGHT_DECAY = 2e-4


def sample(probabilities: Tensor, generator: Generator) -> Tensor:
    """Binary states: on where the probability reaches a uniform draw (equation 21)."""
    return (probabilities >= torch.rand(probabilities.shape, generator=generator)).float()


@dataclass(eq=False)
class RBM:
    """Binary hidden units over binary or unit-variance Gaussian visible ones.

    The last `labels` visible units are one softmax group: the classes, in a belief network's top layer.
    """

    weight: Tensor  # (visible, hidden)
    visible_bias: Tensor
    hidden_bias: Tensor
    gaussian: bool = False
    labels: int = 0
    _velocities: list[Tensor] = field(init=False)

    def __post_init__(self) -> None:
        self._velocities = [torch.zeros_like(part) for part in (self.weight, self.visible_bias, self.hidden_bias)]

    def hidden(self, visible: Tensor) -> Tensor:
        """P(h = 1 | v), equation 14."""
        return torch.addmm(self.hidden_bias, visible, self.weight).sigmoid_()

    def visible(self, hidden: Tensor) -> Tensor:
        """The mean of v given h: equation 15 for Gaussian units, 24 for binary ones."""
        drive = torch.addmm(self.visible_bias, hidden, self.weight.T)
        inputs = drive.shape[1] - self.labels
        if not self.gaussian:
            drive[:, :inputs].sigmoid_()
        if self.labels:
            drive[:, inputs:] = drive[:, inputs:].softmax(dim=1)
        return drive

    def learn(self, data: Tensor, rate: float, generator: Generator) -> Tensor:
        """One step of contrastive divergence on a batch (equations 27 to 29). Returns its reconstruction."""
        hidden = self.hidden(data)
        # The mean stands in for a sample of the visible layer: the same gradient with less noise.
        dream = self.visible(sample(hidden, generator))
        dream_hidden = self.hidden(dream)
        gradients = (
            (data.T @ hidden - dream.T @ dream_hidden) / len(data) - _WEIGHT_DECAY * self.weight,
            (data - dream).mean(dim=0),
            (hidden - dream_hidden).mean(dim=0),
        )
        parts = (self.weight, self.visible_bias, self.hidden_bias)
        for part, velocity, gradient in zip(parts, self._velocities, gradients, strict=True):
            part += velocity.mul_(_MOMENTUM).add_(gradient, alpha=rate)
        return dream
