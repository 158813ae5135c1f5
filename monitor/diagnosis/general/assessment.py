"""A span's evidence: the network's log-odds for each bearing on each axis, and the best of them."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from monitor.bearings import Bearing
from monitor.diagnosis.general import wording
from monitor.diagnosis.general.family import SHARP_SCORE, Family
from monitor.diagnosis.general.inputs import NAMES, ROWS, column, network_inputs, what_is_given
from monitor.diagnosis.general.measures import Measures, is_electrical, measure_parts, measure_strongest
from monitor.diagnosis.model_file import Model, load_model
from monitor.diagnosis.network import Network
from monitor.diagnosis.peaks import Peaks
from monitor.diagnosis.setup import Setup
from monitor.diagnosis.speed_refinement import SEARCH
from monitor.errors import BadInput
from monitor.records import PARTS, SUSPECT, UNMISTAKABLE, Evidence, Fault

PIPELINE = "general"
ALTERNATIVE_LOG_ODDS = -1.0  # for an element count that is not the likeliest
# Sound bearings show such peaks too, so the network passes them. They are still worth watching.
_RACE_STRENGTH, _RACE_SCORE = 3.5, 2.4  # of the first harmonic, which is 15 dB; or of the family
_TALL_DB = 26.0  # at any order
_HARD_KURTOSIS = 10.0  # twice the most that sound rigs have shown
_STRONG_DEPTH, _STRONG_KURTOSIS = 0.3, 4.0
_SHARP_KURTOSIS, _SHARP_FAMILY = 5.0, 5.0  # a rub or a row of vanes is smoother, and has fewer harmonics
_ON_SHAFT, _MOTOR_SLIP = 0.002, 0.02  # shares by which a speed may be off, if it is confirmed and if it is not
_IMPACTS_SCORE = 3.5  # that a family keeps after whitening, which takes out tones
_PLAIN_CAGE_DB = 20.0
_FASTEST_SHAFT_HZ = 62.0  # of a motor on the mains
_WORTH_WATCHING = SUSPECT + 1
_DOUBTFUL = (SUSPECT + UNMISTAKABLE) / 2


@dataclass(frozen=True, eq=False)
class _Opinion:
    """What the network makes of one bearing on one axis, or of the axis alone when no bearing can be placed."""

    axis: int
    bearing: Bearing | None
    measures: Mapping[Fault, Measures]
    part: Fault
    log_odds: float
    probabilities: dict[str, float]
    of_races: tuple[float, ...]  # the log-odds of each

    @property
    def rank(self) -> tuple[bool, bool, float]:
        """One bearing's named fault is an unexplained one to all the others."""
        return self.log_odds >= UNMISTAKABLE, self.part != "unlocated" and self.log_odds >= SUSPECT, self.log_odds


def raw_log_odds(network: Network, inputs: NDArray[np.float32]) -> NDArray[np.float32]:
    """Of each of ROWS. No part can be judged without its bearing."""
    logits = network.logits(inputs)
    return np.where(
        column(inputs, "span.bearing_known") + column(inputs, "is.unlocated"), logits[..., 1] - logits[..., 0], -30
    )


def checked_model(path: Path, pipeline: str, inputs: tuple[str, ...]) -> Model:
    model = load_model(path)
    if model.pipeline != pipeline or model.settings.get("inputs") != list(inputs):
        raise BadInput(f"{path} is not a general model of this version. Train it again.")
    return model


def assess(axes: Sequence[Peaks], bearings: Sequence[Bearing], setup: Setup) -> tuple[Evidence, int, dict[str, float]]:
    """The evidence, the axis that gives it, and the level in g of each part's first three envelope peaks."""
    model = checked_model(setup.general_model, PIPELINE, NAMES)
    opinions = [each for axis, peaks in enumerate(axes) for each in _opinions(axis, peaks, bearings, model)]
    best = max(opinions, key=lambda opinion: opinion.rank)
    if best.log_odds < _WORTH_WATCHING:
        best = next(filter(None, (_worth_watching(axes[each.axis], each) for each in (best, *opinions))), best)
    evidence = _evidence(axes[best.axis], best, setup)
    if setup.neighbours:
        others = (_evidence(axes[each.axis], each, setup) for each in _other_races(best, opinions))
        evidence = replace(evidence, runners_up=tuple(sorted(others, key=lambda each: -each.log_odds)))
    return evidence, best.axis, _part_levels(axes, opinions)


def _other_races(best: _Opinion, opinions: Sequence[_Opinion]) -> Iterator[_Opinion]:
    """For each race that is suspect, its likeliest opinion besides the best."""
    for index, race in enumerate(PARTS[:2]):
        rest = (each for each in opinions if not (race == best.part and each.bearing == best.bearing))
        if (own := max(rest, key=lambda each: each.of_races[index], default=None)) and own.of_races[index] >= SUSPECT:
            yield replace(own, part=race, log_odds=own.of_races[index])


def _evidence(peaks: Peaks, best: _Opinion, setup: Setup) -> Evidence:
    part, log_odds = best.part, best.log_odds
    strongest, family = (Family.of(peaks, best.measures[each]) for each in ("unlocated", part))
    if (
        part == "rolling_element"
        and family.score < SHARP_SCORE
        and peaks.shaft
        and not (peaks.shaft.confirmed or peaks.shaft.measured)
    ):
        part = "unlocated"  # at a speed that nothing confirms, so broad a sign could be any part's
    caveats = wording.caveats(peaks, setup, best.bearing if part != "unlocated" and log_odds >= SUSPECT else None)
    whitened = Family.of(peaks, best.measures["unlocated"], whitened=True)
    rival = _rival(peaks, family, whitened, part, setup) if log_odds >= SUSPECT else None
    if rival:
        log_odds, caveats = min(log_odds, _DOUBTFUL), (rival, *caveats)
    strong = log_odds >= SUSPECT and not rival and _is_strong(whitened)
    reason = wording.sound(peaks, strongest) if log_odds < SUSPECT else wording.found(peaks, family, part, best.bearing)
    return Evidence(
        True,
        reason,
        log_odds,
        part,
        best.probabilities,
        family.hz,
        family.prominence_db,
        best.bearing.name if best.bearing and part != "unlocated" else None,
        strong,
        caveats,
    )


def typical(pieces: Sequence[Evidence]) -> int:
    """Of a long span's pieces, the one that a third are at least as sure of damage as: damage comes and goes."""
    return sorted(range(len(pieces)), key=lambda index: -pieces[index].log_odds)[len(pieces) // 3]


def _opinions(axis: int, peaks: Peaks, bearings: Sequence[Bearing], model: Model) -> Iterator[_Opinion]:
    strongest = measure_strongest(peaks)
    guesses = [(guess, rank) for bearing in bearings for rank, guess in enumerate(bearing.hypotheses)]
    for bearing, rank in guesses if guesses and peaks.shaft else [(None, 0)]:
        parts = measure_parts(peaks, bearing) if bearing else []
        inputs = network_inputs(peaks, strongest, bearing, parts)
        raw = raw_log_odds(model.network, inputs).astype(np.float64) + ALTERNATIVE_LOG_ODDS * bool(rank)
        log_odds = raw - model.settings["offsets"][str(what_is_given(inputs))]
        # The strongest family is a named part's if that part's own row is as convincing.
        named = int(log_odds[:-1].argmax())
        row = (
            named
            if log_odds[named] >= (UNMISTAKABLE if log_odds[-1] >= UNMISTAKABLE else min(log_odds[-1], SUSPECT))
            else -1
        )
        odds = np.exp(raw) * (np.arange(len(ROWS)) < len(ROWS) - (row != -1))
        shares = dict(zip(("healthy", *ROWS), (np.r_[1, odds] / (1 + odds.sum())).tolist(), strict=True))
        measures = {"unlocated": strongest, **dict(zip(PARTS, parts, strict=False))}
        yield _Opinion(axis, bearing, measures, ROWS[row], float(log_odds[row]), shares, tuple(log_odds[:2].tolist()))


def _worth_watching(peaks: Peaks, opinion: _Opinion) -> _Opinion | None:
    """A plain peak at one of the races' orders, or a tall family at any; or, with no orders to try, hard impacts."""
    races = [race for race in PARTS[:2] if race in opinion.measures]
    for race in sorted(races, key=lambda each: -opinion.measures[each].column("score").max()):
        measures = opinion.measures[race]
        if measures.column("first").max() >= _RACE_STRENGTH or measures.column("score").max() >= _RACE_SCORE:
            return replace(opinion, part=race, log_odds=_WORTH_WATCHING)
    strongest = Family.of(peaks, opinion.measures["unlocated"], whitened=True)
    tall = strongest.prominence_db >= _TALL_DB and strongest.repeats_hz == strongest.hz
    hard = not opinion.bearing and peaks.spectra.kurtosis.max() >= _HARD_KURTOSIS
    return replace(opinion, part="unlocated", log_odds=_WORTH_WATCHING) if tall or hard else None


def _is_strong(family: Family) -> bool:
    stands_alone = family.prominence_db >= _TALL_DB and family.repeats_hz == family.hz
    return stands_alone and family.depth >= _STRONG_DEPTH and family.kurtosis >= _STRONG_KURTOSIS


def _rival(peaks: Peaks, family: Family, whitened: Family, part: Fault, setup: Setup) -> str | None:
    """What else could explain these peaks, in a sentence. They then count only once they grow."""
    if not peaks.shaft and family.repeats_hz <= _FASTEST_SHAFT_HZ:
        return wording.may_be_shaft(family.repeats_hz)
    electrical = peaks.shaft and is_electrical(family.hz / peaks.shaft.hz)
    if part == "unlocated" and whitened.score < (
        _SHARP_FAMILY if electrical else min(family.score - 1, _IMPACTS_SCORE)
    ):
        return wording.MAY_BE_TONES
    if part == "cage" and family.prominence_db < _PLAIN_CAGE_DB:
        return wording.MAY_BE_BELT
    if not peaks.shaft:
        return None
    sure, reference_hz = peaks.shaft.confirmed or peaks.shaft.measured, peaks.shaft.hz / setup.ratio
    turning = (each for each in setup.forcing if each.kind in ("vane", "gear") and not sure)
    if source := next((e for e in turning if abs(family.hz / e.frequency_hz(reference_hz) - 1) <= SEARCH), None):
        return wording.may_be(source.label)
    off_shaft = abs(round(family.hz / peaks.shaft.hz) * peaks.shaft.hz / family.hz - 1)
    on_shaft = off_shaft < _ON_SHAFT if sure else off_shaft < _MOTOR_SLIP and family.kurtosis < _SHARP_KURTOSIS
    return wording.MAY_BE_HARMONIC if on_shaft and family.score < _SHARP_FAMILY else None


def _part_levels(axes: Sequence[Peaks], opinions: Sequence[_Opinion]) -> dict[str, float]:
    """They come from one fixed band, so that today's compare with last month's."""
    levels: dict[str, float] = {}
    for opinion in opinions:
        mean_g = axes[opinion.axis].spectra.envelope_g * math.sqrt(math.pi) / 2
        for part in PARTS if opinion.bearing else ():
            level_g = mean_g * max(math.exp(opinion.measures[part].column("depth")[0]) - 0.005, 0.0)
            levels[f"{part}_g"] = max(levels.get(f"{part}_g", 0.0), level_g)
    return levels
