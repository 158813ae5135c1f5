"""A span's evidence: the network's opinion of each bearing, and what follows from them together."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from monitor.bearings import Bearing
from monitor.diagnosis.general import wording
from monitor.diagnosis.general.ambiguity import ambiguities, could_be_declared
from monitor.diagnosis.general.features import NAMES, features, what_is_given
from monitor.diagnosis.general.findings import Comb, fault_combs
from monitor.diagnosis.general.levels import fault_levels, span_levels
from monitor.diagnosis.general.limits import narrow_band, obstacle
from monitor.diagnosis.general.modes import decompose
from monitor.diagnosis.general.survey import Survey, examine, prominence_db, telling
from monitor.diagnosis.model_file import Model, load_model
from monitor.diagnosis.setup import Setup
from monitor.errors import BadInput
from monitor.records import Evidence, Fault, Speed

PIPELINE = "general"
_NAMING_SHARE = 0.7  # of the probability of damage, that one part needs to be named
_PLAINER = 0.3  # in score: a ball whose spin wanders shows mostly at the rate of the cage
_MAX_TURNS = 320  # the network has seen no longer spans, and over more the speed's wander smears the lines
_MAX_SECONDS = 6.0  # when the speed is unknown


@dataclass(frozen=True)
class Opinion:
    """What the network makes of one bearing, or of the sensor when no bearing can be placed."""

    bearing: Bearing | None
    combs: dict[Fault, list[Comb]]
    probabilities: dict[str, float]
    fault: Fault | None

    @property
    def damaged(self) -> float:
        return 1 - self.probabilities["healthy"]


def assess(samples: NDArray[np.float32], rate: float, speed: Speed | None, setup: Setup) -> Evidence:
    """What one axis shows of the bearings, with no history. Levels come even when the rest cannot."""
    duration_s = len(samples) / rate
    rpm = 60 * speed.mean_hz(duration_s) if speed else None
    if (pieces := int(np.ceil(duration_s * rpm / 60 / _MAX_TURNS if rpm else duration_s / _MAX_SECONDS))) > 1:
        return _typical(
            [assess(part, rate, part_speed, setup) for part, part_speed in _cut(samples, rate, speed, pieces)]
        )
    modes = decompose(samples, rate, setup.eemd_engine)
    levels = span_levels(samples, rate, modes)
    if reason := obstacle(rate, duration_s, rpm, setup.bearings):
        return Evidence(False, None, 0.0, reason, levels=levels)

    found = examine(samples, rate, speed, setup, modes)
    skipped = {bearing: why for bearing in setup.bearings if (why := obstacle(rate, duration_s, rpm, (bearing,)))}
    bearings = [bearing for bearing in setup.bearings if speed and bearing not in skipped]
    model = general_model(setup)
    opinions = [_opinion(found, bearing, model) for bearing in bearings or (None,)]
    evidence = _conclusion(found, opinions, speed, setup)
    notes = [f"Bearing {bearing.name} was not judged. {why}" for bearing, why in skipped.items()]
    levels |= fault_levels(found, [opinion.combs for opinion in opinions], levels["envelope_g"])
    return replace(evidence, reason=" ".join(filter(None, [evidence.reason, narrow_band(rate), *notes])), levels=levels)


def general_model(setup: Setup) -> Model:
    model = load_model(setup.general_model)
    if model.pipeline != PIPELINE or tuple(model.settings.get("inputs", ())) != NAMES:
        raise BadInput(f"{setup.general_model} is not a general model of this version. Train it again.")
    return model


def _opinion(found: Survey, bearing: Bearing | None, model: Model) -> Opinion:
    combs = fault_combs(found.spectra, found.strengths, bearing, found.shaft) if bearing and found.shaft else {}
    inputs = features(found, bearing, combs)
    shares = model.network.probabilities(inputs)
    probabilities = dict(zip(model.classes, map(float, shares), strict=True))
    damaged = 1 - probabilities["healthy"]
    fault: Fault | None = None
    if damaged >= model.settings["thresholds"][str(what_is_given(inputs))]:
        fault = next((part for part in combs if probabilities[part] >= _NAMING_SHARE * damaged), "unlocated")
    return Opinion(bearing, combs, probabilities, fault)


def _conclusion(found: Survey, opinions: list[Opinion], speed: Speed | None, setup: Setup) -> Evidence:
    # One bearing's named fault is an unexplained one to all the others.
    best = max(
        opinions,
        key=lambda o: (o.fault in o.combs, bool(o.fault), max(o.probabilities[c] for c in o.combs or ["unlocated"])),
    )
    fault, damaged = best.fault, best.damaged if best.fault else max(opinion.damaged for opinion in opinions)
    likeliest = max((name for name in best.probabilities if name != "healthy"), key=best.probabilities.__getitem__)
    comb = telling(next((combs for part, combs in best.combs.items() if part == likeliest), found.blind))
    if fault == "rolling_element" and (swell := telling(best.combs["cage"])).score > comb.score + _PLAINER:
        comb = swell
    named = best.bearing if len(setup.bearings) > 1 else None

    doubts = ambiguities(found, setup)
    if fault and (source := could_be_declared(found, comb, setup)):
        doubts.insert(0, wording.unresolved(found, comb, fault, source))
        fault, damaged = None, min(damaged, 0.5)
    if fault is None:
        sentences = [*doubts[:2], wording.sound(found, comb, best.combs, ambiguous=bool(doubts))]
    elif fault == "unlocated":
        sentences = [wording.unlocated(found, comb, best.probabilities if best.combs else None)]
    else:
        assert best.bearing
        sentences = [
            wording.located(found, comb, fault, best.bearing, named=bool(named)),
            wording.told_apart(found, comb, setup),
        ]
    sentences += wording.what_is_missing(found, setup, best.bearing), wording.corrected_speed(found, speed)
    return Evidence(
        assessed=True,
        fault=fault,
        probability=damaged,
        reason=" ".join(filter(None, sentences)),
        probabilities=best.probabilities,
        prominence_db=prominence_db(found, comb),
        bearing=best.bearing.name if best.bearing and fault in best.combs else None,
        ambiguous=bool(doubts),
        refined_rpm=60 * found.shaft.hz if found.shaft and found.shaft.locked else None,
    )


def _cut(
    samples: NDArray[np.float32], rate: float, speed: Speed | None, pieces: int
) -> list[tuple[NDArray[np.float32], Speed | None]]:
    size = len(samples) // pieces
    return [
        (samples[start : start + size], speed and replace(speed, offsets_s=speed.offsets_s - start / rate))
        for start in range(0, size * pieces, size)
    ]


def _typical(pieces: Sequence[Evidence]) -> Evidence:
    """The piece that a third of them are at least as sure of damage as: damage comes and goes, and so does chance."""
    ranked = sorted(pieces, key=lambda piece: (piece.assessed, piece.probability), reverse=True)
    return ranked[min(len(ranked) // 3, max(sum(piece.assessed for piece in ranked) - 1, 0))]
