"""What is normal for one sensor, learnt from its own healthy running in each speed range."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple

from monitor.records import Reading
from monitor.settings.condition import ConditionSettings

FIRST_READINGS = 2  # from then on it is in use, with wide margins
FIRST_S = 60.0  # so that a stream does not take a run-up for its normal
SETTLED_READINGS = 10
READY_READINGS = 20
READY_S = 300.0
MAX_RANGES = 24
_RANGE_RATIO = 1.15  # vibration grows with up to the square of the speed: 2.4 dB across a range
_SAME_RATE = 0.1
_SPREADS = 4.0
_MAX_EXTRA_MARGIN_DB = 3.5  # the most that scatter, or youth, may add to the warning margin
_MAX_RISE_DB = 2.0  # the most that further learning may raise a baseline once it is in use
_FEW_READINGS_DB = 6.0  # over their number: what is added to the margin while the mean is unsure
_STEADY_SPEED = 0.25  # a span whose speed varies more is compared with nothing
_RUNNING_LEVELS = ("rms_g", "floor_g", "impact_g")
_NEVER = -100.0


def decibels(ratio: float) -> float:
    return 20 * math.log10(max(ratio, 1e-12))


@cache
def has_baseline(name: str) -> bool:
    return name.endswith(("_g", "_mm_s")) or name == "kurtosis"


class Growth(NamedTuple):
    """One level against its baseline."""

    name: str
    value: float
    ratio: float
    excess_db: float  # over the warning limit; negative while under it


@dataclass(frozen=True)
class Usual:
    """What a sensor's past says of a reading at one speed."""

    levels: Mapping[str, float] = field(default_factory=dict)  # the baseline; empty until it is in use
    running: Mapping[str, float] = field(default_factory=dict)  # a few levels: from it, or the best stand-in
    learnt: bool = False  # `running` is from sound running, at this speed or another
    log_odds: float = _NEVER  # of damage, by the general model
    first_log_odds: float = _NEVER  # the same, while the baseline was learnt
    youth: float = 1.0  # the share of the baseline's period that is still to come
    settled: bool = False  # it has been unchanged through that period

    @staticmethod
    def to_remember(levels: Mapping[str, float]) -> dict[str, float]:
        return {name: levels[name] for name in _RUNNING_LEVELS if levels.get(name)}


def at_speed(levels: Mapping[str, float], own_rpm: float | None, rpm: float | None) -> dict[str, float]:
    """Levels of another speed, erring on the side of no alarm: vibration grows with up to the square of the speed."""
    ratio = (rpm / own_rpm) ** 2 if rpm and own_rpm else 1.0
    bounds = {name: max(ratio, 1.0) if name == "impact_g" else min(ratio, 1.0) for name in _RUNNING_LEVELS}
    return {name: levels[name] * bounds[name] for name in _RUNNING_LEVELS if name in levels}


def is_steady(reading: Reading) -> bool:
    return reading.speed_variation < _STEADY_SPEED


@dataclass(frozen=True)
class RangeSummary:
    """One speed range's baseline. With no speed known, there is one range and it has no limits."""

    low_rpm: float | None
    high_rpm: float | None
    readings: int
    progress: float  # towards being learnt, 0 to 1
    fixed: bool  # it has stopped learning
    levels: Mapping[str, float]
    rate: float


@dataclass
class SpeedRange:
    """Mean and scatter of each level in dB, kept as running sums so that the size never grows."""

    readings: int = 0
    watched_s: float = 0.0
    accepted: bool = False
    log_odds: float = 0.0  # of damage. It goes on following slowly, so that `watch` always ends
    first_log_odds: float = 0.0  # the same, as it was when the range was fixed
    assessed: int = 0  # the readings behind it
    # For each level: count, mean, summed squared deviation, and the highest that the mean may go.
    sums: dict[str, list[float]] = field(default_factory=dict)

    @property
    def progress(self) -> float:
        return 1.0 if self.accepted else min(1.0, self.readings / READY_READINGS, self.watched_s / READY_S)

    @property
    def in_use(self) -> bool:
        return self.accepted or (self.readings >= FIRST_READINGS and self.watched_s >= FIRST_S)

    def normal(self) -> dict[str, float]:
        return {name: 10 ** (sums[1] / 20) for name, sums in self.sums.items()}

    def add(self, levels: Mapping[str, float], *, freely: bool = True) -> None:
        self.readings += 1
        updated = dict(self.sums)  # a new table, since a saved copy may share the old one
        for name, value in levels.items():
            if not has_baseline(name) or not 0 < value < math.inf:
                continue
            level_db = decibels(value)
            count, mean, squares, ceiling = updated.get(name, (0, level_db, 0.0, 0.0))
            step = level_db - mean
            mean += step / (count + 1)
            squares += step**2 * count / (count + 1)
            if not freely and count >= FIRST_READINGS:
                mean = min(mean, ceiling)
            else:
                ceiling = mean + _MAX_RISE_DB
            updated[name] = [count + 1, mean, squares, ceiling]
        self.sums = updated


class Baseline:
    def __init__(self, settings: ConditionSettings, saved: Mapping[str, Any] | None = None) -> None:
        self._period_s = settings.baseline_period
        self._margin_db = decibels(settings.growth_warning)
        # Ranges are laid out around the first speed seen, so that a fixed-speed machine never sits on an edge.
        self._centre_rpm: float | None = saved["centre_rpm"] if saved else None
        self._rates: list[float] = saved["rates"] if saved else []  # the latest first
        self._ranges = {key: SpeedRange(**fields) for key, fields in saved["ranges"].items()} if saved else {}

    def saved(self) -> dict[str, Any]:
        ranges = {key: dict(vars(at)) for key, at in self._ranges.items()}
        return {"centre_rpm": self._centre_rpm, "rates": self._rates, "ranges": ranges}

    def sampled_at(self, rate: float) -> None:
        """Levels depend on the bandwidth, so each sample rate has baselines of its own."""
        known = next((other for other in self._rates if abs(other / rate - 1) < _SAME_RATE), rate)
        self._rates = [known, *(other for other in self._rates if other != known)][:MAX_RANGES]

    def progress(self, rpm: float | None) -> float:
        at = self._ranges.get(self.key(rpm))
        return at.progress if at else 0.0

    def usual(self, rpm: float | None) -> Usual:
        at = self._ranges.get(self.key(rpm))
        if not (at and at.in_use):
            return self._from_other_speed(rpm)
        levels = at.normal()
        youth = 0.0 if at.accepted else max(1 - at.watched_s / (self._period_s or 1e-9), 0.0)
        vouches = at.assessed >= SETTLED_READINGS
        settled = vouches and (not youth or sum(each.watched_s for each in self._ranges.values()) >= self._period_s)
        log_odds, first = (at.log_odds, at.first_log_odds) if vouches else (_NEVER, _NEVER)
        return Usual(levels, Usual.to_remember(levels), True, log_odds, first, youth, settled)

    def growth(self, reading: Reading, usual: Usual) -> dict[str, Growth]:
        if not (usual.levels and is_steady(reading)):
            return {}
        at, levels = self._ranges[self.key(reading.rpm)], reading.levels
        # A young baseline has not met all the machine's loads, so it allows for them.
        least_db = self._margin_db + _MAX_EXTRA_MARGIN_DB * usual.youth
        most_db = self._margin_db + _MAX_EXTRA_MARGIN_DB
        found = {}
        for name, (count, mean, squares, _) in at.sums.items():
            if levels.get(name, 0) > 0 and (at.accepted or count >= FIRST_READINGS):
                rise_db = 20 * math.log10(levels[name]) - mean
                margin_db = (
                    min(max(_SPREADS * math.sqrt(squares / count), least_db), most_db) + _FEW_READINGS_DB / count
                )
                found[name] = Growth(name, levels[name], 10 ** (rise_db / 20), rise_db - margin_db)
        return found

    def is_young(self, rpm: float | None) -> bool:
        """Whether its period is still running at this speed."""
        at = self._ranges.get(self.key(rpm))
        return not at or not (at.accepted or at.watched_s >= self._period_s)

    def learn(self, rpm: float | None, levels: Mapping[str, float], step_s: float) -> None:
        """Takes in a reading of healthy running that stands for `step_s` of it."""
        at = self._range_for(rpm)
        if not self._is_fixed(at):
            at.add(levels, freely=at.progress < 1 and self.is_young(rpm))
            at.watched_s += step_s
        elif lacking := {name: levels[name] for name in levels if at.sums.get(name, (0,))[0] < READY_READINGS}:
            # A level that was not measured then, such as one that an upgrade brought, is learnt now.
            readings = at.readings
            at.add({name: lacking[name] for name in lacking if not at.accepted or name not in at.sums})
            at.readings = readings

    def follow(self, rpm: float | None, log_odds: float, step_s: float) -> None:
        at = self._range_for(rpm)
        at.assessed += 1
        share = max(1 / at.assessed, min(step_s / (self._period_s or 1e-9), 1 / SETTLED_READINGS))
        at.log_odds += share * (log_odds - at.log_odds)
        if at.assessed <= READY_READINGS or not self._is_fixed(at):
            at.first_log_odds = at.log_odds

    def rescale(self, ratio: float) -> None:
        """The same vibration reads `ratio` times as high from now on."""
        for at in self._ranges.values():
            shifts = {name: decibels(ratio) * (name != "kurtosis") for name in at.sums}
            at.sums = {
                name: [n, mean + shifts[name], squares, top + shifts[name]]
                for name, (n, mean, squares, top) in at.sums.items()
            }

    def outnumbers(self, key: str, spectra: int) -> bool:
        """Whether this range's levels were learnt long before its spectra, as after an upgrade or `baseline accept`."""
        at = self._ranges[key]
        return at.accepted or at.readings > spectra + SETTLED_READINGS

    def keys(self) -> set[str]:
        return set(self._ranges)

    def accept(self, readings: Iterable[tuple[float | None, Mapping[str, float]]]) -> dict[str, int]:
        """Replaces the baseline of each speed range that the readings fall in. Returns how many each took."""
        fresh: dict[str, SpeedRange] = {}
        for rpm, levels in readings:
            self._centre_rpm = self._centre_rpm or rpm
            fresh.setdefault(self.key(rpm), SpeedRange(accepted=True)).add(levels)
        for key, at in fresh.items():
            earlier = self._ranges.get(key, at)
            at.log_odds, at.first_log_odds, at.assessed = earlier.log_odds, earlier.log_odds, earlier.assessed
            self._store(key, at)
        return {key: at.readings for key, at in fresh.items()}

    def summary(self) -> list[RangeSummary]:
        rows = []
        for key, at in self._ranges.items():
            step, rate = key.split("@")
            low = self._centre_rpm * _RANGE_RATIO ** (int(step) - 0.5) if step and self._centre_rpm else None
            high = low * _RANGE_RATIO if low else None
            rows.append(RangeSummary(low, high, at.readings, at.progress, self._is_fixed(at), at.normal(), float(rate)))
        return sorted(rows, key=lambda row: row.low_rpm or 0.0)

    def forget(self) -> None:
        self._centre_rpm, self._ranges = None, {}

    def _is_fixed(self, at: SpeedRange) -> bool:
        return at.accepted or (at.progress == 1 and at.watched_s >= self._period_s)

    def _from_other_speed(self, rpm: float | None) -> Usual:
        """The nearest speed at this sample rate that has a baseline stands in for a few levels."""
        own_step, rate = self.key(rpm).split("@")
        steps = {key.split("@")[0]: at for key, at in self._ranges.items() if key.endswith(f"@{rate}") and at.in_use}
        if not steps:
            return Usual()
        step = min(steps, key=lambda other: abs(int(other or 0) - int(own_step or 0)))
        own_rpm = self._centre_rpm * _RANGE_RATIO ** int(step) if step and self._centre_rpm else None
        return Usual(running=at_speed(steps[step].normal(), own_rpm, rpm), learnt=True)

    def key(self, rpm: float | None) -> str:
        """Of the speed range, at the present sample rate."""
        step = round(math.log(rpm / (self._centre_rpm or rpm), _RANGE_RATIO)) if rpm else ""
        return f"{step}@{self._rates[0] if self._rates else 0:.0f}"

    def _range_for(self, rpm: float | None) -> SpeedRange:
        self._centre_rpm = self._centre_rpm or rpm
        if (key := self.key(rpm)) not in self._ranges:
            self._store(key, SpeedRange())
        return self._ranges[key]

    def _store(self, key: str, at: SpeedRange) -> None:
        if key not in self._ranges and len(self._ranges) >= MAX_RANGES:
            del self._ranges[min(self._ranges, key=lambda other: self._ranges[other].readings)]
        self._ranges[key] = at
