"""The severity rule for the machine: velocity against its limits, and growth that is not the bearing's."""

from dataclasses import replace

from monitor.condition.findings import Case, Finding, in_words, is_steady
from monitor.records import Concern, Reading, Severity

_HYSTERESIS = 0.9
_SMOOTH_MM_S = 1.4  # ISO 20816-3's strictest zone A: growth that stays under it harms nothing
_IMPULSIVE = 1.5  # kurtosis, times its baseline


def find_vibration(case: Case, damage: Finding | None) -> tuple[Finding | None, Finding | None]:
    """The vibration finding, and `damage` again: where that is what shakes the machine, they are one problem."""
    velocity = _velocity(case)
    if damage and velocity and sum(_shaft_shares(case.reading)) < 0.5:
        severity = "danger" if _is_danger(velocity) else damage.concern.severity
        reason = f"{damage.concern.reason} {_velocity_words(case)}."
        return None, replace(damage, concern=replace(damage.concern, severity=severity, reason=reason))
    noise = None if damage or case.damaged else _noise(case)
    return max(filter(None, (velocity, noise)), key=_is_danger, default=None), damage


def is_smooth(case: Case) -> bool:
    """Whether a reading with no vibration found is good enough to help clear a concern."""
    velocity_mm_s = case.reading.levels.get("velocity_mm_s", 0.0) / _HYSTERESIS
    usual = case.well_under_limit("velocity_mm_s") or velocity_mm_s < _SMOOTH_MM_S
    under_limit = velocity_mm_s < case.settings.velocity_limits_mm_s[0]
    return usual and under_limit and (case.calm or case.damaged) and is_steady(case.reading)


def _is_danger(found: Finding) -> bool:
    return found.concern.severity == "danger"


def _noise(case: Case) -> Finding | None:
    if not (level := case.grown(imfs=True)):
        return None
    kurtosis, envelope = case.growth.get("kurtosis"), case.growth.get("envelope_g")
    if kurtosis and kurtosis.ratio >= _IMPULSIVE:
        reason = f"Knocking, with no bearing fault found: {in_words(level)}. Check for looseness and rubbing."
    else:
        reason = f"More noise, with no bearing fault found: {in_words(level)}. Check lubrication, and for cavitation."
    # The last stage of wear smears its lines into noise, so growth alone must be able to reach danger.
    if envelope and envelope.ratio >= case.settings.growth_warning * case.settings.growth_danger:
        return Finding(Concern("vibration", "danger", None, reason, level.value), "firm")
    return Finding(Concern("vibration", "warning", None, reason, level.value), "weak")


def _velocity(case: Case) -> Finding | None:
    velocity_mm_s = case.reading.levels.get("velocity_mm_s", 0.0)
    warning_mm_s, danger_mm_s = case.settings.velocity_limits_mm_s
    growth = case.growth.get("velocity_mm_s")
    over_limit = velocity_mm_s >= warning_mm_s
    if not over_limit and not (growth and growth.excess_db > 0 and velocity_mm_s >= _SMOOTH_MM_S):
        return None
    since = f", {growth.ratio:.1f}x baseline" if growth else ""
    reason = f"{_velocity_words(case)}{since}. {_likely_cause(case.reading)}"
    severity: Severity = "danger" if velocity_mm_s >= danger_mm_s else "warning"
    # A machine passes through its resonances on the way up, and that is no lasting problem.
    firm = over_limit and is_steady(case.reading)
    return Finding(Concern("vibration", severity, None, reason, velocity_mm_s), "firm" if firm else "weak")


def _velocity_words(case: Case) -> str:
    settings, velocity_mm_s = case.settings, case.reading.levels["velocity_mm_s"]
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


def _likely_cause(reading: Reading) -> str:
    if "velocity_1x_mm_s" not in reading.levels:
        return "Check balance, alignment and mounting."
    once, twice = _shaft_shares(reading)
    if once >= 0.9:
        return f"{once:.0%} of it is at 1x: check for imbalance."
    if twice >= 0.4:
        return f"{twice:.0%} of it is at 2x: check alignment, and for looseness."
    return f"{once:.0%} of it is at 1x and {twice:.0%} at 2x: check for looseness, imbalance and resonance."
