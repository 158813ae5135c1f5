"""The severity rule: what one reading says of the bearing and of the machine's vibration, before any delay."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal

from monitor.condition.baseline import Growth
from monitor.records import Concern, Fault, Reading, Severity
from monitor.settings.condition import ConditionSettings

Certainty = Literal["weak", "firm", "clear"]

FIRM_PROBABILITY = 0.9
CLEAR_PROBABILITY = 0.99
CLEAR_PROMINENCE_DB = 20.0
CLEAN_PROBABILITY = 0.3
HYSTERESIS_DB = 2.0
_VELOCITY_HYSTERESIS = 0.9
_SMOOTH_MM_S = 1.4  # ISO 20816-3's strictest zone A: growth that stays under it harms nothing
_WIDE_RATE = 5000.0  # below this a sensor feels the structure and the process more than the bearing
_IMPULSIVE = 1.5  # kurtosis, times its baseline

_HIGH = {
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
class Findings:
    bearing: Finding | None
    vibration: Finding | None
    # Well under the limits, not merely under them. Only such readings help to clear a concern.
    bearing_is_clean: bool
    vibration_is_clean: bool


def find(
    reading: Reading, growth: Mapping[str, Growth], settings: ConditionSettings, onset_g: float | None, damaged: bool
) -> Findings:
    """`damaged` says that a bearing concern stands, and `onset_g` is the envelope level at which it began."""
    evidence = reading.evidence
    assessed = bool(evidence and evidence.assessed)
    high = _most_grown(growth, _HIGH)
    # Neighbouring IMFs trade energy from span to span, so it takes two of them.
    grown = max(high + _most_grown(growth, _IMFS, rank=2), key=_excess, default=None)
    velocity = _velocity(reading, growth, settings)
    bearing = _from_models(reading)
    # Growth is put down to the bearing only if it is known to be damaged, or the general model cannot rule that out.
    suspect = evidence.ambiguous if evidence and assessed else reading.rate >= _WIDE_RATE
    if not bearing and high and high[0].excess_db > 0 and (damaged or suspect):
        bearing = _unlocated(reading, high[0])
    noise = _noise(grown, growth, settings) if grown and grown.excess_db > 0 and not (bearing or damaged) else None
    if bearing:
        bearing = _graded(bearing, reading, growth, settings, onset_g)
        if velocity and not _is_shaft_driven(reading):  # the damage itself shakes the machine: one problem
            bearing, velocity = _with_velocity(bearing, velocity, reading, settings), None

    vibration = noise if noise and (not velocity or _is_danger(noise) > _is_danger(velocity)) else velocity

    looks_sound = evidence.probability < CLEAN_PROBABILITY if evidence and assessed else bool(growth)
    calm = not grown or grown.excess_db <= -HYSTERESIS_DB
    velocity_growth = growth.get("velocity_mm_s")
    velocity_mm_s = reading.levels.get("velocity_mm_s", 0.0)
    smooth = velocity_mm_s < _VELOCITY_HYSTERESIS * settings.velocity_limits_mm_s[0] and (
        not velocity_growth
        or velocity_growth.excess_db <= -HYSTERESIS_DB
        or velocity_mm_s < _VELOCITY_HYSTERESIS * _SMOOTH_MM_S
    )
    return Findings(bearing, vibration, looks_sound and calm and not bearing, smooth and (calm or damaged))


def envelope_g(reading: Reading) -> float:
    return reading.levels.get("envelope_g", reading.levels["rms_g"])


def _from_models(reading: Reading) -> Finding | None:
    """The general model names the part; a site model adds its class, and speaks alone where the other sees nothing."""
    evidence, site, coefficient = reading.evidence, reading.site, reading.coefficient
    fault: Fault | None = None
    certainty: Certainty = "firm"
    reasons = []
    if evidence and evidence.fault:
        fault = evidence.fault
        reasons.append(evidence.reason)
        if evidence.probability < FIRM_PROBABILITY:
            certainty = "weak"
        elif fault != "unlocated" and evidence.probability >= CLEAR_PROBABILITY:
            certainty = "clear" if evidence.prominence_db >= CLEAR_PROMINENCE_DB else "firm"
    if site and site.fault:
        if site.fault == fault:
            certainty = "clear"
        elif fault in (None, "unlocated"):
            fault = site.fault
        reasons.append(site.reason)
    if not fault:
        return None
    if coefficient:
        reasons.append(coefficient.reason)
    return Finding(Concern("bearing", "warning", fault, " ".join(reasons), envelope_g(reading)), certainty)


def _is_danger(found: Finding) -> bool:
    return found.concern.severity == "danger"


def _excess(level: Growth) -> float:
    return level.excess_db


def _most_grown(growth: Mapping[str, Growth], names: Mapping[str, str], rank: int = 1) -> list[Growth]:
    return sorted((growth[name] for name in names if name in growth), key=_excess, reverse=True)[rank - 1 : rank]


def _grown(level: Growth) -> str:
    return f"{(_HIGH | _IMFS)[level.name]} is {level.value:.3g} g, {level.ratio:.1f}x baseline"


def _unlocated(reading: Reading, level: Growth) -> Finding:
    reason = f"Rising vibration: {_grown(level)}. {reading.evidence.reason if reading.evidence else ''}".strip()
    return Finding(Concern("bearing", "warning", "unlocated", reason, envelope_g(reading)), "weak")


def _noise(level: Growth, growth: Mapping[str, Growth], settings: ConditionSettings) -> Finding:
    if "kurtosis" in growth and growth["kurtosis"].ratio >= _IMPULSIVE:
        reason = f"Knocking, with no bearing fault found: {_grown(level)}. Check for loose parts and rubbing."
    else:
        reason = f"More noise, with no bearing fault found: {_grown(level)}. Check lubrication, and for cavitation."
    # The last stage of wear smears its lines into noise, so growth alone must be able to reach danger.
    extreme = "envelope_g" in growth and growth["envelope_g"].ratio >= settings.growth_warning * settings.growth_danger
    concern = Concern("vibration", "danger" if extreme else "warning", None, reason, level.value)
    return Finding(concern, "firm" if extreme else "weak")


def _graded(
    found: Finding, reading: Reading, growth: Mapping[str, Growth], settings: ConditionSettings, onset_g: float | None
) -> Finding:
    """Evidence says that there is damage, and growth how bad it is."""
    if envelope := growth.get("envelope_g"):
        ratio, since = envelope.ratio, "baseline"
    elif onset_g:
        ratio, since = envelope_g(reading) / onset_g, "its level when the damage was first seen"
    else:
        return found
    severity: Severity = "danger" if ratio >= settings.growth_danger else "warning"
    reason = found.concern.reason
    if not reason.startswith(f"Rising vibration: {_HIGH['envelope_g']}"):
        reason += f" Envelope level {ratio:.1f}x {since}."
    return replace(found, concern=replace(found.concern, severity=severity, reason=reason))


def _with_velocity(bearing: Finding, velocity: Finding, reading: Reading, settings: ConditionSettings) -> Finding:
    velocity_mm_s = reading.levels["velocity_mm_s"]
    severity = "danger" if velocity.concern.severity == "danger" else bearing.concern.severity
    reason = f"{bearing.concern.reason} {_velocity_words(velocity_mm_s, settings)}."
    return replace(bearing, concern=replace(bearing.concern, severity=severity, reason=reason))


def _velocity(reading: Reading, growth: Mapping[str, Growth], settings: ConditionSettings) -> Finding | None:
    velocity_mm_s = reading.levels.get("velocity_mm_s", 0.0)
    warning_mm_s, danger_mm_s = settings.velocity_limits_mm_s
    grown = growth.get("velocity_mm_s")
    over_limit = velocity_mm_s >= warning_mm_s
    if not over_limit and not (grown and grown.excess_db > 0 and velocity_mm_s >= _SMOOTH_MM_S):
        return None
    since = f", {grown.ratio:.1f}x baseline" if grown else ""
    reason = f"{_velocity_words(velocity_mm_s, settings)}{since}. {_likely_cause(reading)}"
    severity: Severity = "danger" if velocity_mm_s >= danger_mm_s else "warning"
    # A machine passes through its resonances on the way up, and that is no lasting problem.
    firm = over_limit and is_steady(reading)
    return Finding(Concern("vibration", severity, None, reason, velocity_mm_s), "firm" if firm else "weak")


def is_steady(reading: Reading) -> bool:
    return reading.speed_variation < 0.05


def _velocity_words(velocity_mm_s: float, settings: ConditionSettings) -> str:
    words = f"Velocity {velocity_mm_s:.1f} mm/s RMS"
    own = settings.velocity_warning_mm_s or settings.velocity_danger_mm_s
    warning_mm_s, danger_mm_s = settings.velocity_limits_mm_s
    for limit_mm_s, name, zone in ((danger_mm_s, "danger", "D"), (warning_mm_s, "warning", "C")):
        if velocity_mm_s >= limit_mm_s:
            source = f"the {name} limit" if own else f"ISO 20816-3 zone {zone}"
            return f"{words}, over {limit_mm_s:.3g} mm/s ({source})"
    return words


def _shaft_shares(reading: Reading) -> tuple[float, float]:
    """Of the velocity's energy, the shares at 1x and 2x."""
    once, twice = (reading.levels.get(f"velocity_{order}x_mm_s", 0.0) for order in (1, 2))
    total = max(reading.levels["velocity_mm_s"] ** 2, once**2 + twice**2)
    return once**2 / total, twice**2 / total


def _is_shaft_driven(reading: Reading) -> bool:
    return sum(_shaft_shares(reading)) >= 0.5


def _likely_cause(reading: Reading) -> str:
    if "velocity_1x_mm_s" not in reading.levels:
        return "Check balance, alignment and mounting."
    once, twice = _shaft_shares(reading)
    if once >= 0.7:
        return f"{once:.0%} of it is at 1x: check for imbalance."
    if twice >= 0.4:
        return f"{twice:.0%} of it is at 2x: check alignment, and for looseness."
    return f"{once:.0%} of it is at 1x and {twice:.0%} at 2x: check for looseness and resonance."
