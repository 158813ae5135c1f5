"""What the two halves of the severity rule take, and what they give."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from monitor.condition.baseline import Growth
from monitor.records import Concern, Reading
from monitor.settings.condition import ConditionSettings

Certainty = Literal["undecided", "faint", "weak", "firm", "clear"]

_HYSTERESIS_DB = 2.0
_STEADY_SPEED = 0.05
_HIGH_FREQUENCIES = {
    "envelope_g": "the envelope level",
    "floor_g": "the high-frequency floor",
    **{f"floor{band}_g": f"band {band} of the high-frequency floor" for band in (1, 2, 3, 4)},
}
_IMFS = {f"imf{mode}_g": f"IMF {mode}" for mode in (1, 2, 3, 4)}


@dataclass(frozen=True)
class Finding:
    """A concern as one reading shows it, and how far that one reading can be believed."""

    concern: Concern
    certainty: Certainty


@dataclass(frozen=True)
class Case:
    """A reading, and what is known of the sensor's past."""

    reading: Reading
    settings: ConditionSettings
    growth: Mapping[str, Growth] = field(default_factory=dict)  # empty without a baseline
    usual_probability: float = 0.0  # of damage, while the baseline was learnt
    damaged: bool = False  # a bearing concern stands
    onset_g: float | None = None  # the envelope level at which damage first showed

    def grown(self, *, imfs: bool, slack_db: float = 0.0) -> Growth | None:
        """The broadband level that is furthest over its limit, if any is."""
        # Neighbouring IMFs trade energy from span to span, so it takes two of them.
        levels = self._ranked(_HIGH_FREQUENCIES)[:1] + (self._ranked(_IMFS)[1:2] if imfs else [])
        return max((level for level in levels if level.excess_db > -slack_db), key=_excess, default=None)

    @property
    def calm(self) -> bool:
        """Every broadband level is well under its limit, not merely under it."""
        return not self.grown(imfs=True, slack_db=_HYSTERESIS_DB)

    def well_under_limit(self, name: str) -> bool:
        return name not in self.growth or self.growth[name].excess_db <= -_HYSTERESIS_DB

    def _ranked(self, names: Mapping[str, str]) -> list[Growth]:
        return sorted((self.growth[name] for name in names if name in self.growth), key=_excess, reverse=True)


def _excess(level: Growth) -> float:
    return level.excess_db


def in_words(level: Growth) -> str:
    return f"{(_HIGH_FREQUENCIES | _IMFS)[level.name]} is {level.value:.3g} g, {level.ratio:.1f}x baseline"


def is_steady(reading: Reading) -> bool:
    return reading.speed_variation < _STEADY_SPEED


def envelope_g(reading: Reading) -> float:
    return reading.levels.get("envelope_g", reading.levels["rms_g"])
