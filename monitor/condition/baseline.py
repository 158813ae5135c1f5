"""What is normal for one sensor, learnt from its own healthy running in each speed range."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from monitor.settings.condition import ConditionSettings

READY_READINGS = 20
READY_S = 300.0
MAX_RANGES = 24
_RANGE_RATIO = 1.15  # vibration grows with up to the square of the speed: 2.4 dB across a range
_SAME_RATE = 0.1
_SPREADS = 4.0
_MAX_EXTRA_MARGIN_DB = 3.5  # the most that scatter, or youth, may add to the warning margin
_MAX_RISE_DB = 2.0  # the most that further learning may raise a baseline once it is in use
_LONGEST_STEP_S = 8 * 3600.0


def decibels(ratio: float) -> float:
    return 20 * math.log10(max(ratio, 1e-12))


def has_baseline(name: str) -> bool:
    return name.endswith(("_g", "_mm_s")) or name == "kurtosis"


@dataclass(frozen=True)
class Growth:
    """One level against its baseline."""

    name: str
    value: float
    ratio: float
    excess_db: float  # over the warning limit; negative while under it


@dataclass(frozen=True)
class RangeSummary:
    """One speed range's baseline. With no speed known, there is one range and it has no limits."""

    low_rpm: float | None
    high_rpm: float | None
    readings: int
    progress: float  # towards being in use, 0 to 1
    fixed: bool  # it has stopped learning
    levels: Mapping[str, float]
    rate: float


@dataclass
class SpeedRange:
    """Mean and scatter of each level in dB, kept as running sums so that the size never grows."""

    readings: int = 0
    watched_s: float = 0.0
    accepted: bool = False
    probability: float = 0.0  # of damage: the mean until it came into use
    # For each level: count, mean, summed squared deviation, and the highest that the mean may go.
    sums: dict[str, list[float]] = field(default_factory=dict)

    @property
    def progress(self) -> float:
        return 1.0 if self.accepted else min(1.0, self.readings / READY_READINGS, self.watched_s / READY_S)

    def normal(self) -> dict[str, float]:
        return {name: 10 ** (sums[1] / 20) for name, sums in self.sums.items()}

    def add(self, levels: Mapping[str, float]) -> None:
        in_use = self.progress == 1 and not self.accepted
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
            if in_use and count >= READY_READINGS:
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
        at = self._ranges.get(self._key(rpm))
        return at.progress if at else 0.0

    def normal(self, rpm: float | None) -> dict[str, float]:
        """The usual levels at this speed; none until they are learnt."""
        return self._ranges[self._key(rpm)].normal() if self.progress(rpm) == 1 else {}

    def usual_probability(self, rpm: float | None) -> float:
        return self._ranges[self._key(rpm)].probability if self.progress(rpm) == 1 else 0.0

    def growth(self, rpm: float | None, levels: Mapping[str, float]) -> dict[str, Growth]:
        if self.progress(rpm) < 1:
            return {}
        at = self._ranges[self._key(rpm)]
        # A young baseline has not met all the machine's loads, so it allows for them.
        youth_db = 0.0 if self._is_fixed(at) else _MAX_EXTRA_MARGIN_DB * (1 - at.watched_s / (self._period_s or 1))
        least_db, most_db = self._margin_db + max(youth_db, 0.0), self._margin_db + _MAX_EXTRA_MARGIN_DB
        found = {}
        for name, (count, mean, squares, _) in at.sums.items():
            if name in levels and 2 * count >= min(at.readings, READY_READINGS):
                rise_db = decibels(levels[name]) - mean
                margin_db = min(max(_SPREADS * math.sqrt(squares / count), least_db), most_db)
                found[name] = Growth(name, levels[name], 10 ** (rise_db / 20), rise_db - margin_db)
        return found

    def learn(self, rpm: float | None, levels: Mapping[str, float], probability: float, step_s: float) -> None:
        """Takes in a reading of healthy running that stands for `step_s` of it."""
        at = self._range_for(rpm)
        if not self._is_fixed(at):
            if at.progress < 1:
                at.probability += (probability - at.probability) / (at.readings + 1)
            at.add(levels)
            at.watched_s += min(step_s, _LONGEST_STEP_S)

    def accept(self, readings: Iterable[tuple[float | None, Mapping[str, float]]]) -> int:
        """Replaces the baseline of each speed range that the readings fall in. Returns how many were taken."""
        fresh: dict[str, SpeedRange] = {}
        for rpm, levels in readings:
            self._centre_rpm = self._centre_rpm or rpm
            fresh.setdefault(self._key(rpm), SpeedRange(accepted=True)).add(levels)
        for key, at in fresh.items():
            at.probability = self._ranges.get(key, at).probability
            self._store(key, at)
        return sum(at.readings for at in fresh.values())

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

    def _key(self, rpm: float | None) -> str:
        step = round(math.log(rpm / (self._centre_rpm or rpm), _RANGE_RATIO)) if rpm else ""
        return f"{step}@{self._rates[0] if self._rates else 0:.0f}"

    def _range_for(self, rpm: float | None) -> SpeedRange:
        self._centre_rpm = self._centre_rpm or rpm
        if (key := self._key(rpm)) not in self._ranges:
            self._store(key, SpeedRange())
        return self._ranges[key]

    def _store(self, key: str, at: SpeedRange) -> None:
        if key not in self._ranges and len(self._ranges) >= MAX_RANGES:
            del self._ranges[min(self._ranges, key=lambda other: self._ranges[other].readings)]
        self._ranges[key] = at
