"""The general model on real rigs that it was not trained on, beside the textbook method.

python -m benchmarks.accuracy [--workers 2] [--keep FOLDER] [--only rigs changes ablation]
"""

import argparse
import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np

from benchmarks.data_folder import DATA
from benchmarks.rig_trials import CHANGES, Trial, drifting, far_sensors, on_cheap_mems
from benchmarks.textbook import textbook
from monitor.diagnosis.general.features import NAMES, what_is_given
from monitor.diagnosis.model_file import load_model, save_model
from monitor.pool import LocalPool
from monitor.recordings.manifest import read_manifest
from monitor.training import general
from monitor.training.general_examples import Examples, traceable
from monitor.training.recipe import Recipe

TEACHERS = ("cwru", "hit")  # MFPT's licence keeps it out of every model
PARTS = ("rigs", "changes", "ablation")
OUTCOMES = ("right", "wrong", "unlocated", "missed", "passed", "false alarm", "vibration", "not judged")
ABLATIONS = {  # patterns of the inputs that are left out
    "every input": "^$",
    "no raw envelope": r"\.raw\.",
    "no whitened envelope": r"\.whitened\.",
    "no fixed bands": r"\.bands\.",
    "no IMF bands": r"\.imfs\.",
    "raw envelope alone": r"\.(whitened|bands|imfs)\.",
    "no echoes": "echo",
    "no sidebands or slip": "sidebands|halves|slip",
}


def outcome(truth: str, state: str, fault: str | None) -> str:
    if not fault and state not in ("healthy", "warning", "danger"):
        return "not judged"
    if truth == "healthy":
        return "false alarm" if fault else "passed" if state == "healthy" else "vibration"
    return {truth: "right", "unlocated": "unlocated", None: "missed"}.get(fault, "wrong")


def by_model(trials: Sequence[Trial], models: Mapping[str, Path]) -> list[str]:
    verdicts = [trial.verdict(models[trial.rig]) for trial in trials]
    return [outcome(trial.truth, said.state, said.fault) for trial, said in zip(trials, verdicts, strict=True)]


def by_textbook(trials: Sequence[Trial]) -> list[str]:
    faults = [textbook(t.samples, t.rate, float(np.mean(t.rpm or 0)), t.bearing) for t in trials if t.bearing]
    return [outcome(t.truth, "warning" if f else "healthy", f) for t, f in zip(trials, faults, strict=True)]


def show(title: str, outcomes: Sequence[str], note: str = "") -> None:
    counts = Counter(outcomes)
    print(f"{title:48}", ", ".join(f"{counts[name]} {name}" for name in OUTCOMES if counts[name]), note, flush=True)


def show_by(groups: Sequence[str], outcomes: Sequence[str]) -> None:
    for group in dict.fromkeys(groups):
        show(f"    {group}", [said for own, said in zip(groups, outcomes, strict=True) if own == group])


def rigs(trials: Sequence[Trial], far: Sequence[Trial], models: Mapping[str, Path]) -> None:
    ours = by_model(trials, models)
    for method, outcomes in (("general", ours), ("textbook", by_textbook(trials))):
        show(method, outcomes)
        show_by([trial.rig for trial in trials], outcomes)
        show_by([trial.truth for trial in trials], outcomes)
    print(*(f"{t.name} {o}" for t, o in zip(trials, ours, strict=True) if o not in ("right", "passed")), sep="; ")
    show("general, CWRU's far sensors", by_model(far, models))
    show("textbook, CWRU's far sensors", by_textbook(far))


def changes(trials: Sequence[Trial], models: Mapping[str, Path]) -> None:
    named = [t.truth.endswith("_race") and o == "right" for t, o in zip(trials, by_model(trials, models), strict=True)]

    def run(title: str, change: Callable[[Trial], Trial]) -> None:
        outcomes = by_model([change(trial) for trial in trials], models)
        kept = sum(was and now == "right" for was, now in zip(named, outcomes, strict=True))
        show(title, outcomes, f"({kept} of {sum(named)} race faults keep their names)")
        if change is on_cheap_mems:
            show_by([f"{trial.rig} {trial.truth}" for trial in trials], outcomes)

    for title, change in CHANGES.items():
        run(title, change)
    with patch("monitor.diagnosis.general.survey.drift", return_value=0.0):
        run("that drift, without the FRFT", drifting)


def trained(rows: Examples, held_out: Examples, path: Path, left_out: str, recipe: Recipe = general.RECIPE) -> Path:
    if not path.exists():
        hidden = np.array([bool(re.search(left_out, name)) for name in NAMES])
        rows, held_out = (replace(each, features=each.features * ~hidden) for each in (rows, held_out))
        model = general.fit(rows, held_out, recipe=recipe)
        scale = np.where(hidden, np.inf, model.network.scaling.scale).astype(np.float32)
        network = replace(model.network, scaling=replace(model.network.scaling, scale=scale))
        save_model(replace(model, network=network), path)
    return path


def ablation(trials: Sequence[Trial], rows: Examples, validation: Examples, folder: Path) -> None:
    """Trained on simulation alone, so that one model has seen none of the rigs."""
    variants = {title: (pattern, general.RECIPE) for title, pattern in ABLATIONS.items()}
    variants["no pre-training"] = ("^$", general.RECIPE.back_propagation())
    damaged = (validation.labels > 0) & (what_is_given(validation.features) == "speed and bearing")
    for title, (pattern, recipe) in variants.items():
        path = trained(rows, traceable(validation), folder / f"{title}.safetensors", pattern, recipe)
        model = load_model(path)
        shares = model.network.probabilities(validation.features[damaged])
        found = 1 - shares[:, 0] >= model.settings["thresholds"]["speed and bearing"]
        right = np.mean(found & (shares[:, 1:].argmax(axis=1) + 1 == validation.labels[damaged]))
        show(title, by_model(trials, {trial.rig: path for trial in trials}), f"(simulated damage: {right:.1%})")


def kept(path: Path, make: Callable[[], Examples]) -> Examples:
    if not path.exists():
        np.savez(path, **vars(make()))
    return Examples(**np.load(path))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--workers", type=int, default=1)
    parser.add_argument("--keep", type=Path, help="keeps examples and models, and resumes from those it finds")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    options = parser.parse_args()

    entries = read_manifest(DATA / "recordings.csv")
    trials = [Trial.of(entry) for entry in entries]
    with TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        with LocalPool(options.workers) as pool:
            simulated = kept(folder / "training.npz", lambda: general.simulation("training", pool=pool))
            validation = kept(folder / "validation.npz", lambda: general.simulation("validation", pool=pool))
            recorded = {}
            for rig in TEACHERS:
                own = [entry for entry in entries if entry.columns["rig"] == rig]
                recorded[rig] = kept(folder / f"{rig}.npz", partial(general.recordings, own, pool=pool))
        models = {}
        for rig in dict.fromkeys(trial.rig for trial in trials):
            rows = traceable(Examples.joined([simulated, *(recorded[other] for other in TEACHERS if other != rig)]))
            models[rig] = trained(rows, traceable(validation), folder / f"without-{rig}.safetensors", "^$")
        if "rigs" in options.only:
            rigs(trials, [trial for entry in entries for trial in far_sensors(entry)], models)
        if "changes" in options.only:
            changes(trials, models)
        if "ablation" in options.only:
            ablation(trials, traceable(simulated), validation, folder)


if __name__ == "__main__":
    main()
