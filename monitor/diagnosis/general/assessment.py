"""A span's evidence: the network's opinion of each bearing, and what follows from them together."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from monitor.diagnosis.general import wording
from monitor.diagnosis.general.ambiguity import ambiguities, rival
from monitor.diagnosis.general.levels import fault_levels, span_levels
from monitor.diagnosis.general.limits import narrow_band, obstacle
from monitor.diagnosis.general.modes import decompose
from monitor.diagnosis.general.opinion import Opinion, general_model, is_plain, opinion_of
from monitor.diagnosis.general.survey import Survey, examine, prominence_db, sharpest_band, telling
from monitor.diagnosis.model_file import Model
from monitor.diagnosis.setup import Setup
from monitor.records import Evidence, Speed

_HARMLESS, _LIKELY = 0.25, 0.5  # probabilities of damage
_DITHER = 3e-4  # of the RMS: under any sensor's own noise
_MAX_TURNS = 320  # the network has seen no longer spans, and over more the speed's wander smears the lines
_MAX_SECONDS = 6.0  # when the speed is unknown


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

    samples = _dithered(samples)
    found = examine(samples, rate, speed, setup, modes)
    skipped = {bearing: why for bearing in setup.bearings if (why := obstacle(rate, duration_s, rpm, (bearing,)))}
    bearings = [bearing for bearing in setup.bearings if speed and bearing not in skipped]
    model = general_model(setup)
    opinions = [opinion_of(found, bearing, model) for bearing in bearings or (None,)]
    evidence = _conclusion(found, opinions, speed, setup)
    if not evidence.fault and _has_unexplained_lines(found, setup):
        unaided = examine(samples, rate, None, setup, modes) if speed else found
        evidence = _without_speed(unaided, found, model, setup) or evidence
    notes = [f"Bearing {bearing.name} was not judged. {why}" for bearing, why in skipped.items()]
    levels |= fault_levels(found, [opinion.combs for opinion in opinions], levels["envelope_g"])
    return replace(evidence, reason=" ".join(filter(None, [evidence.reason, narrow_band(rate), *notes])), levels=levels)


def _dithered(samples: NDArray[np.float32]) -> NDArray[np.float32]:
    """Whitening would lift the rounding errors of a noiseless test signal into lines."""
    return samples + _DITHER * samples.std() * np.random.default_rng(0).standard_normal(len(samples), np.float32)


def _has_unexplained_lines(found: Survey, setup: Setup) -> bool:
    """Plain lines, while the speed is unknown, or is not confirmed and may be wrong."""
    plain = [comb for comb in found.blind if is_plain(found, comb)]
    confirmed = found.shaft and found.shaft.locked
    return bool(plain and not confirmed and not rival(found, telling(plain), setup))


def _without_speed(unaided: Survey, found: Survey, model: Model, setup: Setup) -> Evidence | None:
    """Such lines are damage or leave the bearing unjudged, unless they look harmless."""
    opinion = opinion_of(unaided, None, model)
    if opinion.damaged < (_HARMLESS if found.shaft else _HARMLESS / 5):
        return None
    if opinion.damaged >= _LIKELY and not (found.shaft and setup.bearings):  # nothing was given that could clear them
        opinion = replace(opinion, fault="unlocated")
    evidence = _conclusion(unaided, [opinion], None, setup)
    if evidence.ambiguous:
        return None
    reason = wording.unexplained(found, unaided, setup, damaged=bool(opinion.fault))
    return replace(evidence, assessed=bool(opinion.fault), reason=reason)


def _conclusion(found: Survey, opinions: list[Opinion], speed: Speed | None, setup: Setup) -> Evidence:
    # One bearing's named fault is an unexplained one to all the others.
    best = max(
        opinions,
        key=lambda o: (o.fault in o.combs, bool(o.fault), max(o.probabilities[c] for c in o.combs or ["unlocated"])),
    )
    fault, damaged = best.fault, best.damaged if best.fault else max(opinion.damaged for opinion in opinions)
    likeliest = max((name for name in best.probabilities if name != "healthy"), key=best.probabilities.__getitem__)
    comb = telling(next((combs for part, combs in best.combs.items() if part == likeliest), found.blind))

    doubts = ambiguities(found, setup)
    if fault and (other := rival(found, comb, setup)):
        doubts.insert(0, wording.unresolved(found, comb, fault, *other))
        fault, damaged = None, min(damaged, 0.5)
    if fault is None:
        sentences = [*doubts[:2], wording.sound(found, comb, best.combs, ambiguous=bool(doubts))]
    elif fault == "unlocated":
        sentences = [wording.unlocated(found, comb, best.probabilities if best.combs else None)]
    else:
        assert best.bearing
        sentences = [
            wording.located(found, best.combs, fault, best.bearing, named=len(setup.bearings) > 1),
            wording.told_apart(found, comb, setup),
        ]
    sentences += wording.what_is_missing(found, setup, best.bearing), wording.corrected_speed(found, speed)
    sentences.append(wording.drifted(found))
    return Evidence(
        assessed=True,
        fault=fault,
        probability=damaged,
        reason=" ".join(filter(None, sentences)),
        probabilities=best.probabilities,
        prominence_db=prominence_db(found, comb),
        kurtosis=sharpest_band(found)[0],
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
