"""From concerns, or the lack of them, to one state and its reason."""

from collections.abc import Mapping, Sequence

from monitor.condition.baseline import Growth
from monitor.records import Concern, Reading, Verdict

_WORTH_SAYING = 0.1  # of a baseline: a short recording begins one too, and it means nothing there


def worst_of(concerns: Sequence[Concern], notes: Sequence[str] = ()) -> Verdict:
    """The worst severity, with every reason, worst first. A damaged part is named whichever concern is worse."""
    ordered = sorted(concerns, key=lambda concern: concern.severity != "danger")
    fault = next((concern.fault for concern in ordered if concern.fault), None)
    return Verdict(ordered[0].severity, fault, " ".join((*(concern.reason for concern in ordered), *notes)))


def all_clear(reading: Reading, growth: Mapping[str, Growth], progress: float) -> Verdict:
    """Nothing was found: `healthy` if a model was able to look, and `unknown` if not."""
    evidence, site = reading.evidence, reading.site
    assessed = bool(evidence and evidence.assessed) or bool(site and site.model_class != "unknown")
    velocity_mm_s = reading.levels.get("velocity_mm_s")
    levels = "Velocity unknown" if velocity_mm_s is None else f"Velocity {velocity_mm_s:.2g} mm/s RMS"
    if "envelope_g" in growth:
        levels += f"; envelope level {growth['envelope_g'].ratio:.1f}x baseline"
    elif _WORTH_SAYING <= progress < 1:
        levels += f"; baseline {progress:.0%} learnt"
    reasons = [evidence.reason if evidence else "The bearing was not assessed.", f"{levels}."]
    if evidence and evidence.fault:
        reasons.insert(0, "Faint lines, as when the baseline was learnt, that have not grown.")
    if site:
        reasons.append(site.reason)
    return Verdict("healthy" if assessed else "unknown", None, " ".join((*reasons, *reading.notes)))
