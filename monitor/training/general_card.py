"""The general model's card: what it learnt from, and how it does on simulated machines that it has not seen."""

from collections import Counter
from typing import Any

import numpy as np

from monitor.diagnosis.general.features import what_is_given
from monitor.diagnosis.model_file import Model
from monitor.training.general_examples import Examples
from monitor.training.job import Job


def figures_of(model: Model, simulated: Examples, validation: Examples, recorded: Examples) -> dict[str, Any]:
    damaged = 1 - model.network.probabilities(validation.features)[:, 0]
    by_case = {}
    for case, threshold in model.settings["thresholds"].items():
        within, flagged = what_is_given(validation.features) == case, damaged >= threshold
        by_case[case] = {
            name: {"rows": int(chosen.sum()), "flagged": round(float(np.mean(flagged[chosen])), 4)}
            for label, name in enumerate(model.classes)
            if (chosen := within & (validation.labels == label)).any()
        }
    return {
        "thresholds": model.settings["thresholds"],
        "simulated_rows": len(simulated.labels),
        "recorded_rows": len(recorded.labels),
        "validation": by_case,
    }


def write_card(job: Job, model: Model, figures: dict[str, Any]) -> None:
    faults = Counter(str(entry.fault) for entry in job.entries)
    rigs = sorted({entry.columns["rig"] for entry in job.entries if entry.columns.get("rig")})
    lines = [
        f"# {job.card.stem}",
        "",
        "Names the damaged part of a rolling bearing on a machine that it has never seen, from the shaft speed and the",
        f"bearing's geometry. A Gaussian-Bernoulli deep belief network, {'-'.join(map(str, model.network.sizes))}.",
        "",
        "## Trained on",
        "",
        f"- {figures['simulated_rows']} rows from simulated machines, with seed {job.seed}.",
        f"- {figures['recorded_rows']} rows from {len(job.entries)} real recordings"
        + (f" (rigs: {', '.join(rigs)})" if rigs else "")
        + f": {', '.join(f'{count} {fault}' for fault, count in sorted(faults.items()))}.",
        "  These were cut, resampled and mixed with simulated vibration. Stretches in which the labelled damage leaves",
        "  no trace were left out.",
        "",
        "## On other simulated machines",
        "",
        "These machines set the calibration and the thresholds, from which a probability is reported as damage. All",
        "their damage is counted, and much of it is too faint to leave any trace. Real rigs, each judged by a model",
        "that has not seen it, are in `docs/accuracy/general.md`.",
        "",
        "| Given | Threshold | Truth | Spans | Reported as damaged |",
        "|---|---|---|---|---|",
        *(
            f"| {case} | {figures['thresholds'][case]} | {name} | {cell['rows']} | {cell['flagged']:.1%} |"
            for case, cells in figures["validation"].items()
            for name, cell in cells.items()
        ),
        "",
        "## Rebuild",
        "",
        f"    {job.command}",
    ]
    job.card.write_text("\n".join(lines) + "\n", encoding="utf-8")
