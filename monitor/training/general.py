"""Trains the general model: a GBDBN on simulated machines together with real recordings."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, Literal

import numpy as np

from monitor.diagnosis.general.features import NAMES, what_is_given
from monitor.diagnosis.general.opinion import PIPELINE
from monitor.diagnosis.model_file import Model, save_model
from monitor.pool import Pool, map_in_order
from monitor.recordings.manifest import Entry
from monitor.training.dataset import survey
from monitor.training.dbn import train_dbn
from monitor.training.general_card import figures_of, write_card
from monitor.training.general_examples import FAULTS, Examples, traceable
from monitor.training.general_recordings import check_usable, recorded_examples
from monitor.training.general_simulation import simulated_examples
from monitor.training.job import Job, Progress, unwatched
from monitor.training.recipe import Recipe

MACHINES = {"training": 12_000, "validation": 4000}
RECIPE = Recipe(
    hidden=(128, 64),
    pretrain_epochs=2,
    wake_sleep_epochs=1,
    optimiser="adam",
    epochs=50,
    learning_rate=0.003,
    dropout=0.1,
    input_noise=0.5,
    weight_decay=2e-5,
    batch=256,
)
# Of simulated healthy spans, impostors and all. Without the speed, looseness and rubbing look much like damage.
_FALSE_ALARM_SHARES = {"speed and bearing": 0.005, "speed": 0.01, "nothing": 0.04}
_MACHINES_A_TASK = 50


def simulation(
    purpose: Literal["training", "validation"], seed: int = 0, pool: Pool | None = None, progress: Progress = unwatched
) -> Examples:
    seeds = [(seed, list(MACHINES).index(purpose), number) for number in range(MACHINES[purpose])]
    tasks = [seeds[start : start + _MACHINES_A_TASK] for start in range(0, len(seeds), _MACHINES_A_TASK)]
    return _gathered(pool, simulated_examples, tasks, f"Simulating machines for {purpose}", progress)


def recordings(
    entries: Sequence[Entry], seed: int = 0, pool: Pool | None = None, progress: Progress = unwatched
) -> Examples:
    for entry in entries:
        check_usable(entry)
    return _gathered(pool, recorded_examples, [(entry, seed) for entry in entries], "Reading recordings", progress)


def fit(
    rows: Examples, held_out: Examples, seed: int = 0, progress: Progress = unwatched, recipe: Recipe = RECIPE
) -> Model:
    """`held_out` sets the temperature and the thresholds. Both should be `traceable`."""
    network = train_dbn(
        rows.features,
        rows.labels,
        recipe,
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
    recorded = traceable(recordings(job.entries, job.seed, job.pool, job.progress))
    training = traceable(simulation("training", job.seed, job.pool, job.progress))
    validation = simulation("validation", job.seed, job.pool, job.progress)
    model = fit(Examples.joined([training, recorded]), traceable(validation), job.seed, job.progress)
    save_model(replace(model, trained_on=tuple(source.fingerprint for source in survey(job.entries))), job.output)
    figures = figures_of(model, training, validation, recorded)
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
