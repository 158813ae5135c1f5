"""Span to Reading: the pure, seeded function that workers run."""

import math
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from monitor.bearings import Bearing
from monitor.bearings.catalogue import look_up
from monitor.diagnosis.cause_levels import cause_levels
from monitor.diagnosis.coefficient import measure
from monitor.diagnosis.general.assessment import assess, typical
from monitor.diagnosis.imf_bands import decompose
from monitor.diagnosis.levels import measure_levels
from monitor.diagnosis.limits import EARLY_DAMAGE_HZ, obstacle, top_hz
from monitor.diagnosis.order_spectra import order_spectra
from monitor.diagnosis.peaks import Peaks, find_peaks
from monitor.diagnosis.precedent import applies_to, is_unchanged, outline_of
from monitor.diagnosis.setup import Setup
from monitor.diagnosis.signal_check import STANDSTILL_RPM, Doubt, check_signal, live_axes, unreadable
from monitor.diagnosis.site import classify
from monitor.diagnosis.speed_estimate import estimate
from monitor.dsp.velocity import PowerSpectrum
from monitor.records import SUSPECT, Evidence, Precedent, Reading, SignalCheck, SiteVerdict, Span, Speed

_VARYING_SPEED = 0.02
_MAX_TURNS = 320  # the network has seen no longer spans, and over more the speed's wander smears the peaks
_MAX_SECONDS = 6.0  # when the speed is unknown
_FEWEST_BINS = 100  # of the analysed band: with fewer there is no envelope spectrum to speak of

Axes = list[NDArray[np.float32]]


def analyse(span: Span, setup: Setup, precedent: Precedent | None = None) -> Reading:
    """Every axis is assessed, and the one with the strongest evidence speaks for the sensor.

    A span that looks the same as a sound `precedent` is spared EEMD and the network. One that shows the same fault as
    its precedent is spared the count of its impacts.
    """
    if check := unreadable(span):
        return _reading(span, {"rms_g": 0.0}, setup, check)
    doubt = Doubt(span.check) if span.check else check_signal(span, setup.stopped_g)
    if doubt and doubt.fatal:
        return _reading(span, measure_levels(span)[0], setup, doubt.check)

    live = live_axes(span.samples)
    axes = [span.samples[axis] for axis in live]
    flat = [f"Axis {axis + 1} is flat and was left out." for axis in range(len(span.samples)) if axis not in live]
    span = _with_speed(replace(span, notes=(*span.notes, *flat)), axes, setup)
    # A tachometer that reads 0 beside this much vibration may be wrong, so the bearing is judged without it.
    speed = span.speed if span.speed and 60 * span.speed.mean_hz(span.duration_s) >= STANDSTILL_RPM else None
    if doubt or (precedent and not applies_to(precedent, span, speed)):
        precedent = None
    reading = _examined(span, axes, speed, setup, precedent)
    evidence = reading.evidence
    assert evidence
    if doubt and evidence.fault in (None, "unlocated"):
        return _reading(span, dict(reading.levels), setup, doubt.check)

    if len(span.samples) > 1 and evidence.log_odds >= SUSPECT:
        evidence = replace(evidence, reason=f"{evidence.reason} They are strongest on axis {live[reading.axis] + 1}.")
    site = _site_verdict(axes, replace(span, speed=speed), setup)
    varying = speed is not None and speed.variation(span.duration_s) > _VARYING_SPEED
    worth_measuring = evidence.fault or (site and site.fault) or (varying and evidence.log_odds >= SUSPECT)
    if precedent and evidence.fault and evidence.fault == precedent.evidence.fault:
        reading = replace(reading, coefficient=precedent.coefficient, precedent=precedent)
    elif speed and worth_measuring:
        coefficient = measure(axes[reading.axis], span.rate, speed, setup)
        precedent = reading.precedent and replace(reading.precedent, coefficient=coefficient)
        reading = replace(reading, coefficient=coefficient, precedent=precedent)
    check = doubt.check if doubt and doubt.check.state == "sensor_fault" else None
    return replace(reading, check=check, evidence=evidence, site=site, axis=live[reading.axis])


def warm_up(setup: Setup) -> None:
    """Loads the models and compiles the kernels, so that the first real span is not late."""
    rate = 12000.0
    run_up = Speed(np.array([0.0, 3.0]), np.array([25.0, 27.0]), "tachometer")
    turns = np.cumsum(run_up.at(np.arange(3 * rate) / rate)) / rate
    # A shaft tone and pulsing noise take the analysis down the paths that only a fault does.
    pulses = np.exp(2 * np.cos(2 * np.pi * 3.6 * turns)) * np.random.default_rng(0).normal(0, 0.05, (1, len(turns)))
    samples = (pulses + 0.1 * np.sin(2 * np.pi * turns)).astype(np.float32)
    setup = replace(setup, bearings=setup.bearings or (look_up("6205"),))
    analyse(Span(0.0, rate, samples, run_up), setup)
    analyse(Span(0.0, rate, samples, Speed.constant(1560)), replace(setup, site_model=None, gear_teeth=(23,)))
    if setup.range_rpm:
        estimate(samples[0], rate, setup.range_rpm)


def _examined(span: Span, axes: Axes, speed: Speed | None, setup: Setup, precedent: Precedent | None) -> Reading:
    """Levels, spectra and the general model's evidence. The axis counts among `axes`."""
    levels, power = measure_levels(span)
    stated_hz = speed.mean_hz(span.duration_s) if speed else None
    rpm = 60 * stated_hz if stated_hz else None
    why_not = obstacle(span.rate, span.duration_s, rpm, setup.bearings, setup.band_hz)
    reading = replace(_reading(span, levels, setup), evidence=Evidence(False, why_not or ""))
    count = math.ceil(span.duration_s * stated_hz / _MAX_TURNS if stated_hz else span.duration_s / _MAX_SECONDS)
    cut = _cut(axes, span.rate, speed, count)
    turning = replace(span, speed=speed)

    if precedent and precedent.evidence.log_odds < SUSPECT and not why_not:
        every = [peaks for piece in cut for peaks in find_peaks(*piece, setup, [()] * len(axes))]
        if is_unchanged(outline_of(every), precedent.outline):
            reading = _at_refined_speed(_with_spectra(reading, turning, power, every, setup), every[0])
            levels = {**precedent.levels, **reading.levels}
            return replace(
                reading, levels=levels, evidence=precedent.evidence, axis=precedent.axis, precedent=precedent
            )

    imfs = [decompose(samples, span.rate, setup.eemd_engine) for samples in axes]
    deeper = {f"imf{number}_g": max(rms) for number, rms in enumerate(zip(*(e.rms for e in imfs), strict=True), 1)}
    reading = replace(reading, levels=levels | deeper)
    if top_hz(span.rate, setup.band_hz) * span.duration_s < _FEWEST_BINS:
        return reading
    pieces = [find_peaks(*piece, setup, None if why_not else [each.bands_hz for each in imfs]) for piece in cut]
    every = [peaks for piece in pieces for peaks in piece]
    reading = _with_spectra(reading, turning, power, every, setup)
    if why_not:
        return reading

    evidence, axis, part_levels, peaks = _evidence(span, pieces, rpm, setup)
    taken = span.time, span.rate, span.samples.shape, stated_hz
    precedent = Precedent(*taken, outline_of(every), evidence, deeper | part_levels, axis)
    levels = {**reading.levels, **part_levels}
    return _at_refined_speed(replace(reading, levels=levels, evidence=evidence, axis=axis, precedent=precedent), peaks)


def _with_spectra(reading: Reading, span: Span, power: PowerSpectrum, every: list[Peaks], setup: Setup) -> Reading:
    spectra = order_spectra(every, power, span.speed.mean_hz(span.duration_s) if span.speed else None)
    causes, signs = cause_levels(span, power, spectra, setup, top_hz(span.rate, setup.band_hz))
    envelope = {
        "envelope_g": max(peaks.spectra.envelope_g for peaks in every),
        "impact_g": max(peaks.spectra.impact_g for peaks in every),
    }
    return replace(reading, levels={**reading.levels, **envelope, **causes}, spectra=spectra, signs=signs)


def _evidence(
    span: Span, pieces: list[list[Peaks]], rpm: float | None, setup: Setup
) -> tuple[Evidence, int, dict[str, float], Peaks]:
    """Of the typical piece: with its axis, the levels of the bearing's parts, and its first axis's peaks."""

    def why_not(bearing: Bearing) -> str | None:
        return obstacle(span.rate, span.duration_s, rpm, (bearing,), setup.band_hz)

    skipped = {bearing: why for bearing in setup.bearings if (why := why_not(bearing))}
    found = [assess(piece, [each for each in setup.bearings if each not in skipped], setup) for piece in pieces]
    index = typical([evidence for evidence, _, _ in found])
    evidence, axis, part_levels = found[index]
    notes = (f"Bearing {bearing.name} was not judged. {why}" for bearing, why in skipped.items())
    return replace(evidence, caveats=(*evidence.caveats, *notes)), axis, part_levels, pieces[index][0]


def _at_refined_speed(reading: Reading, peaks: Peaks) -> Reading:
    if peaks.shaft and peaks.shaft.confirmed and reading.speed_source == "nameplate":
        return replace(reading, rpm=60 * peaks.shaft.hz, speed_source="refined")
    return reading


def _cut(axes: Axes, rate: float, speed: Speed | None, count: int) -> list[tuple[Axes, float, Speed | None]]:
    size = len(axes[0]) // max(count, 1)
    return [
        (
            [samples[start : start + size] for samples in axes],
            rate,
            replace(speed, offsets_s=speed.offsets_s - start / rate) if speed and start else speed,
        )
        for start in range(0, size * max(count, 1), size)
    ]


def _reading(span: Span, levels: dict[str, float], setup: Setup, check: SignalCheck | None = None) -> Reading:
    speed, band_hz = span.speed, top_hz(span.rate, setup.band_hz)
    return Reading(
        time=span.time,
        duration_s=span.duration_s,
        rate=span.rate,
        levels=levels,
        rpm=60 * speed.mean_hz(span.duration_s) if speed else None,
        speed_source=speed.source if speed else None,
        speed_variation=speed.variation(span.duration_s) if speed else 0.0,
        check=check,
        source=span.source,
        notes=span.notes,
        scale=span.scale,
        late=span.late,
        calibrated=span.calibrated,
        band_hz=band_hz if band_hz < EARLY_DAMAGE_HZ else None,
    )


def _with_speed(span: Span, axes: Axes, setup: Setup) -> Span:
    if span.speed or not setup.range_rpm:
        return span
    for samples in axes:
        if speed := estimate(samples, span.rate, setup.range_rpm):
            return replace(span, speed=speed)
    return replace(span, notes=(*span.notes, "The shaft speed could not be found in the vibration."))


def _site_verdict(axes: Axes, span: Span, setup: Setup) -> SiteVerdict | None:
    if not setup.site_model:
        return None
    verdicts = [classify(samples, span.rate, span.speed, setup) for samples in axes]
    return max(verdicts, key=lambda verdict: (verdict.fault is not None, verdict.model_class != "unknown"))
