"""Trains the general model: a GBDBN on simulated machines together with real recordings."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from monitor.diagnosis.general.assessment import PIPELINE
from monitor.diagnosis.general.features import NAMES, what_is_given
from monitor.diagnosis.model_file import Model, save_model
from monitor.pool import Pool, map_in_order
from monitor.training.dbn import train_dbn
from monitor.training.general_card import figures_of, write_card
from monitor.training.general_examples import FAULTS, Examples
from monitor.training.general_recordings import check_usable, recorded_examples
from monitor.training.general_simulation import simulated_examples
from monitor.training.job import Job, Progress, unwatched
from monitor.training.recipe import Recipe

TRAINING_MACHINES = 20_000
VALIDATION_MACHINES = 3000
RECIPE = Recipe(
    hidden=(128, 64),
    pretrain_epochs=2,
    wake_sleep_epochs=1,
    optimiser="adam",
    epochs=40,
    learning_rate=0.003,
    dropout=0.1,
    input_noise=0.2,
    weight_decay=2e-5,
    batch=256,
)
# Of simulated healthy spans, impostors and all. Without the speed, looseness and rubbing look much like damage.
_FALSE_ALARM_SHARES = {"speed and bearing": 0.005, "speed": 0.005, "nothing": 0.02}
_MACHINES_A_TASK = 50


@dataclass(frozen=True)
class Simulation:
    training: Examples
    validation: Examples  # other machines: they set the temperature and the threshold


def simulation(seed: int = 0, pool: Pool | None = None, progress: Progress = unwatched) -> Simulation:
    def machines(stream: int, count: int, stage: str) -> Examples:
        seeds = [(seed, stream, number) for number in range(count)]
        tasks = [seeds[start : start + _MACHINES_A_TASK] for start in range(0, count, _MACHINES_A_TASK)]
        return _gathered(pool, simulated_examples, tasks, stage, progress)

    return Simulation(
        machines(0, TRAINING_MACHINES, "Simulating machines"),
        machines(1, VALIDATION_MACHINES, "Simulating more, for validation"),
    )


def fit(simulated: Simulation, recorded: Examples, seed: int = 0, progress: Progress = unwatched) -> Model:
    rows, held_out = Examples.joined([simulated.training, recorded]), simulated.validation
    network = train_dbn(
        rows.features,
        rows.labels,
        RECIPE,
        validation=(held_out.features, held_out.labels),
        seed=seed,
        progress=lambda share: progress("Training", share),
    ).network
    healthy = held_out.features[held_out.labels == 0]
    damaged, given = 1 - network.probabilities(healthy)[:, 0], what_is_given(healthy)
    thresholds = {
        case: round(max(0.5, float(np.quantile(damaged[given == case], 1 - share))), 3)
        for case, share in _FALSE_ALARM_SHARES.items()
    }
    classes = tuple(fault or "healthy" for fault in FAULTS)
    return Model(PIPELINE, classes, FAULTS, network, settings={"inputs": NAMES, "thresholds": thresholds})


def train(job: Job) -> dict[str, Any]:
    """Writes the model and its card, and returns the card's figures."""
    for entry in job.entries:
        check_usable(entry)
    tasks = [(entry, job.seed) for entry in job.entries]
    recorded = _gathered(job.pool, recorded_examples, tasks, "Reading recordings", job.progress)
    simulated = simulation(job.seed, job.pool, job.progress)
    model = fit(simulated, recorded, job.seed, job.progress)
    save_model(model, job.output)
    figures = figures_of(model, simulated.training, simulated.validation, recorded)
    write_card(job, model, figures)
    return figures


def _gathered(
    pool: Pool | None, work: Callable[[Any], Examples], tasks: list, stage: str, progress: Progress
) -> Examples:
    parts = []
    for part in map_in_order(pool, work, tasks):
        parts.append(part)
        progress(stage, len(parts) / len(tasks))
    return Examples.joined(parts)
