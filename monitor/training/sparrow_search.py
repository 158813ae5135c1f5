"""Sparrow search: a swarm that minimises any function, after Xue and Shen (2020)."""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Generator, Tensor


@dataclass(frozen=True)
class Flock:
    """The defaults are those that the FRFT paper uses on filtered signals."""

    size: int = 15
    discoverer_share: float = 0.2
    safety: float = 0.85  # an alarm above this sends the discoverers elsewhere
    scouts: int = 2
    iterations: int = 10


def sparrow_search(
    fitness: Callable[[Tensor], Tensor], start: Tensor, bound: float, flock: Flock, generator: Generator
) -> tuple[Tensor, list[float]]:
    """The best position within ±`bound`, and the best fitness at the start and after each iteration.

    `start` and the argument of `fitness` are (sparrows, dimensions): a whole flock is judged in one call.
    """
    positions, values = start, fitness(start)
    history = [float(values.min())]
    for _ in range(flock.iterations):
        values, ranking = values.sort(stable=True)
        positions = positions[ranking]
        discoverers = _discover(positions[: max(1, round(flock.discoverer_share * len(positions)))], flock, generator)
        moved = torch.cat([discoverers, _follow(positions, discoverers, generator)])
        scouts = torch.randperm(len(positions), generator=generator)[: flock.scouts]
        moved[scouts] = _scout(positions, values, scouts, generator)
        moved = moved.clamp(-bound, bound)
        found = fitness(moved)
        # Each sparrow remembers its best place, and moves on from there.
        better = found < values
        positions, values = torch.where(better[:, None], moved, positions), torch.where(better, found, values)
        history.append(float(values.min()))
    return positions[values.argmin()], history


def _discover(positions: Tensor, flock: Flock, generator: Generator) -> Tensor:
    """The fittest search on by themselves (equation 8)."""
    if torch.rand((), generator=generator) >= flock.safety:
        return positions + torch.randn(len(positions), 1, generator=generator)
    ranks = torch.arange(1, len(positions) + 1)[:, None]
    return positions * torch.exp(-ranks / ((1 - torch.rand(ranks.shape, generator=generator)) * flock.iterations))


def _follow(positions: Tensor, discoverers: Tensor, generator: Generator) -> Tensor:
    """The rest join the best discoverer, but for the hungry worse half, which flies off (equation 9)."""
    followers = positions[len(discoverers) :]
    ranks = torch.arange(len(discoverers) + 1, len(positions) + 1)[:, None]
    signs = torch.randint(2, followers.shape, generator=generator) * 2 - 1
    # For a row of signs A, the pseudo-inverse is its transpose over its length.
    joined = discoverers[0] + ((followers - discoverers[0]).abs() * signs).mean(dim=1, keepdim=True)
    flown = torch.randn(ranks.shape, generator=generator) * torch.exp((positions[-1] - followers) / ranks**2)
    return torch.where(ranks > len(positions) / 2, flown, joined)


def _scout(positions: Tensor, values: Tensor, scouts: Tensor, generator: Generator) -> Tensor:
    """A scout at the edge moves towards the best sparrow, and the best one moves aside (equation 11)."""
    own, best, worst = positions[scouts], positions[0], positions[-1]
    inwards = best + torch.randn(own.shape, generator=generator) * (own - best).abs()
    step = 2 * torch.rand(len(own), 1, generator=generator) - 1
    aside = own + step * (own - worst).abs() / (values[0] - values[-1] - 1e-12)
    return torch.where(values[scouts, None] > values[0], inwards, aside)
