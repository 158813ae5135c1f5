"""How a network is to be trained, and the record of how it went."""

from dataclasses import dataclass, replace
from typing import Literal


@dataclass(frozen=True)
class Recipe:
    """The defaults are the EEMD paper's GBDBN."""

    hidden: tuple[int, ...] = (120, 100)
    visible: Literal["gaussian", "binary"] = "gaussian"  # inputs are standardised, or scaled to 0..1
    pretrain_epochs: int = 30  # for each RBM; 0 leaves a plain back-propagation network
    gaussian_rate: float = 0.01  # Gaussian units are unbounded, and diverge at the rate of binary ones
    binary_rate: float = 0.1
    labelled_top: bool = True
    wake_sleep_epochs: int = 10
    optimiser: Literal["sgd", "adam", "cg"] = "sgd"  # cg: conjugate gradient on all rows at once, without dropout
    epochs: int = 200
    learning_rate: float = 0.1  # falls to zero along a cosine; Adam wants about 0.003
    dropout: float = 0.1
    input_noise: float = 0.0  # standard deviation, in scaled units
    weight_decay: float = 1e-4
    batch: int = 64

    def back_propagation(self) -> "Recipe":
        return replace(self, pretrain_epochs=0)

    def binary(self) -> "Recipe":
        return replace(self, visible="binary")


@dataclass(frozen=True)
class Curve:
    """One value an epoch, such as the `error` of stage `RBM 1` or the `validation loss` of `fine-tuning`."""

    stage: str
    measure: str
    values: tuple[float, ...]
