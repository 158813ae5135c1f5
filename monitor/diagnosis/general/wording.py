"""Findings as sentences that an engineer can check against a spectrum."""

import math
from collections.abc import Mapping

from monitor.bearings import Bearing
from monitor.diagnosis.general.features import depth
from monitor.diagnosis.general.findings import ECHOES, SHARP_SCORE, Comb, echo_in, fault_hz, tolerance
from monitor.diagnosis.general.spectra import VIEWS, Band
from monitor.diagnosis.general.survey import Survey, harmonics_seen, prominence_db, sharpest_band, sources, telling
from monitor.diagnosis.setup import Setup
from monitor.records import Fault, Speed

_WORTH_SAYING = 0.005  # of a correction to the speed
_CLOSE = 0.025
_FAINT_DB = 13.0  # noise reaches this somewhere among so many bands


def located(found: Survey, combs: Mapping[Fault, list[Comb]], fault: Fault, bearing: Bearing, *, named: bool) -> str:
    assert found.shaft
    subject = _part(fault).capitalize() + (f" of bearing {bearing.name}" if named else "")
    comb, swell = telling(combs[fault]), telling(combs["cage"])
    nominal_hz, share = fault_hz(bearing, fault, found.shaft), tolerance(bearing, found.shaft)
    clauses = [_lines(found, comb)]
    if comb.score < SHARP_SCORE and max(sum(echo_in(found.spectra, v, nominal_hz, share)[:2]) for v in VIEWS) > ECHOES:
        kurtosis, band_hz = sharpest_band(found)
        clauses = [
            f"runs of blows spaced at {_rate(found, nominal_hz)}, too fitful to draw sharp lines",
            f"envelope kurtosis {kurtosis:.0f} in {_band(band_hz)}, where noise has 2",
        ]
    if fault == "rolling_element" and swell.score >= SHARP_SCORE:
        clauses.append(f"the blows swell with each turn of the cage, {_lines(found, swell)}")
    return f"{subject}: {'; '.join(clauses)}."


def unlocated(found: Survey, comb: Comb, probabilities: Mapping[str, float] | None) -> str:
    sentence = f"Repeated blows like those of a damaged bearing: {_lines(found, comb)}."
    if probabilities is None:
        return sentence
    first, second = sorted(probabilities.keys() - {"healthy"}, key=lambda name: (-probabilities[name], name))[:2]
    if first == "unlocated":
        return f"{sentence} They fit none of this bearing's orders: check its designation and the speed."
    other = "something off its orders" if second == "unlocated" else f"the {_part(second)}"
    return f"{sentence} It may be the {_part(first)} or {other}; more readings should tell."


def unexplained(found: Survey, unaided: Survey, setup: Setup, *, damaged: bool) -> str:
    comb = telling(unaided.blind)
    doubt = f"Repeated blows that may be damage or the machine's own: {_lines(unaided, comb)}."
    advice = (
        f"They fit no fault order at the {60 * found.shaft.hz:.0f} rpm given, which does not show in the vibration: "
        "check the speed and the bearing's designation."
        if found.shaft and setup.bearings
        else what_is_missing(found, setup, None)
    )
    return f"{unlocated(unaided, comb, None) if damaged else doubt} {advice}"


def sound(found: Survey, comb: Comb, combs: Mapping[Fault, list[Comb]], *, ambiguous: bool) -> str:
    opening = "No other sign of bearing damage" if ambiguous else "No sign of bearing damage"
    if (prominence := prominence_db(found, comb)) < _FAINT_DB:
        return f"{opening}: no {'fault' if combs else 'envelope'} line stands {_FAINT_DB:.0f} dB over the floor."
    return (
        f"{opening}: the nearest thing, {_rate(found, comb.hz)}, stands {prominence:.0f} dB over the floor and "
        f"modulates the envelope by {depth(found, comb):.0%}."
    )


def ambiguous(found: Survey, comb: Comb, source: str, part: Fault, part_hz: float) -> str:
    assert found.shaft
    return (
        f"The lines at {_rate(found, comb.hz)} are ambiguous: they fit {source} exactly, and the {_part(part)} "
        f"({part_hz / found.shaft.hz:.2f}x) within its slip. They count as damage only if the envelope level grows."
    )


def unresolved(found: Survey, comb: Comb, fault: Fault, source: str, remedy: str) -> str:
    what = "bearing damage" if fault == "unlocated" else f"the {_part(fault)}"
    return (
        f"The lines at {_rate(found, comb.hz)} are ambiguous: they could be {source} or {what}. "
        f"{remedy} would tell them apart."
    )


def told_apart(found: Survey, comb: Comb, setup: Setup) -> str:
    declared = sources(found, setup, mains=bool(setup.line_hz))
    close = [f"{source} at {hz:.1f} Hz" for source, hz in declared.items() if abs(comb.hz / hz - 1) < _CLOSE]
    return f"The lines are close to {' and '.join(close)}, but stand clear of it." if close else ""


def what_is_missing(found: Survey, setup: Setup, bearing: Bearing | None) -> str:
    missing = [name for name, known in (("the shaft speed", found.shaft), ("the bearing", setup.bearings)) if not known]
    sentences = [f"Give {' and '.join(missing)} to locate any damage."] if missing else []
    if bearing and bearing.approximate:
        sentences.append("The orders are approximate, from the number of elements alone.")
    return " ".join(sentences)


def corrected_speed(found: Survey, stated: Speed | None) -> str:
    if not (stated and found.shaft):
        return ""
    stated_hz = stated.mean_hz(found.spectra.duration_s)
    if abs(found.shaft.hz / stated_hz - 1) < _WORTH_SAYING:
        return ""
    return f"The vibration shows {60 * found.shaft.hz:.0f} rpm, not the {60 * stated_hz:.0f} given."


def drifted(found: Survey) -> str:
    change = "rose" if found.drift > 0 else "fell"
    return f"The speed {change} by {abs(found.drift):.1%} within the span." if found.drift else ""


def _part(fault: str) -> str:
    return fault.replace("_", " ")


def _rate(found: Survey, hz: float) -> str:
    return (
        f"{hz / found.shaft.hz:.2f}x ({hz:.1f} Hz at {60 * found.shaft.hz:.0f} rpm)" if found.shaft else f"{hz:.1f} Hz"
    )


def _lines(found: Survey, comb: Comb) -> str:
    count = harmonics_seen(found, comb)
    what = {0: "a raised floor at", 1: "1 harmonic of"}.get(count, f"{count} harmonics of")
    band = _band(found.spectra.views[comb.view].bands_hz[comb.row])
    return f"{what} {_rate(found, comb.hz)}, {prominence_db(found, comb):.0f} dB over the floor in {band}"


def _band(band_hz: Band) -> str:
    low, high = (edge / 1000 for edge in band_hz)
    digits = max(1, -math.floor(math.log10(high - low)) + 1) if high - low < 0.5 else 1
    return f"{low:.{digits}f}-{high:.{digits}f} kHz"
