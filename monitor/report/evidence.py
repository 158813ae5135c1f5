"""The waveforms that a page offers, with their spectra."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from monitor.diagnosis.setup import Setup
from monitor.dsp.velocity import iso_band_hz
from monitor.records import Reading, Span, Verdict
from monitor.report.packing import Json, pack_levels, pack_samples
from monitor.report.spectra import Band, Tones, bands_of, clearest_band, speed_to_follow

WAVEFORM_BYTES = 2_550_000  # of a page
_LEAST_WAVEFORMS, _MOST_WAVEFORMS = 2, 8  # of a sensor
_LEAST_SAMPLES = 64  # for a spectrum
_MOST_SAMPLES = 80_000  # of an axis; the spectra are of all
_FINE_LINES, _COARSE_LINES = 2**13, 2**13  # of a spectrum: each of the latter is the highest of several
_VELOCITY_FROM_ORDER = 0.3  # below a cage's and an oil whirl's
_VELOCITY_ORDERS = 12.5
_ENVELOPE_HARMONICS = 4.4


@dataclass(frozen=True, eq=False)
class Exhibit:
    span: Span
    reading: Reading
    title: str  # when, and why it was kept
    only_axis: int | None = None  # to save room

    @property
    def shaft_hz(self) -> float | None:
        return self.reading.rpm / 60 if self.reading.rpm else None

    @property
    def unit(self) -> str:
        return "g" if self.span.calibrated else "raw units"

    @property
    def has_spectra(self) -> bool:
        samples = self.span.samples
        return samples.shape[1] >= _LEAST_SAMPLES and bool(np.isfinite(samples).all() and np.ptp(samples, axis=1).any())

    @property
    def page_bytes(self) -> float:
        """At most. A value takes 2 bytes, and a third more as text."""
        axes, count = self.span.samples.shape
        axes = axes if self.only_axis is None else 1
        return 8 / 3 * axes * (min(count, _MOST_SAMPLES) + 2 * min(count / 2, _FINE_LINES + _COARSE_LINES))


def within_budget(wanted: Iterable[Exhibit], page_bytes: float = WAVEFORM_BYTES) -> list[Exhibit]:
    """The first of them, as many as fit. Where room is short, the later ones show only one axis."""
    taken: list[Exhibit] = []
    for exhibit in islice(wanted, _MOST_WAVEFORMS):
        if len(taken) >= _LEAST_WAVEFORMS and exhibit.page_bytes > page_bytes / 3:
            exhibit = replace(exhibit, only_axis=min(taken[0].reading.axis, len(exhibit.span.samples) - 1))
        page_bytes -= exhibit.page_bytes
        if page_bytes < 0 and len(taken) >= _LEAST_WAVEFORMS:
            break
        taken.append(exhibit)
    return taken


def evidence_data(exhibits: Sequence[Exhibit], setup: Setup, verdict: Verdict) -> Json:
    """The first exhibit opens the page. All envelopes are of one band, so that they compare."""
    first = exhibits[0]
    span, shaft_hz = first.span, first.shaft_hz or 0.0
    orders = [(name, order * each.ratio) for each in setup.bearings for name, order in each.fault_orders.items()]
    band_hz = bands_of(span.rate, setup.band_hz)[0]
    if first.has_spectra:
        nominal = [order for name, order in orders if (verdict.fault or verdict.suspected) in (name, "unlocated")]
        blamed = [verdict.fault_order] if verdict.fault_order else nominal
        fault_hz = [order * shaft_hz for order in blamed if shaft_hz]
        speed = speed_to_follow(span.speed, span.duration_s)
        band_hz = clearest_band(span.samples[first.reading.axis], span.rate, speed, fault_hz, setup.band_hz)
    highest_order = max((order for _, order in orders), default=8.0)
    return {
        "waveforms": [_waveform(exhibit, band_hz) for exhibit in exhibits],
        "ranges_hz": {
            "envelope": _ENVELOPE_HARMONICS * highest_order * shaft_hz or 1000.0,
            "velocity": _VELOCITY_ORDERS * shaft_hz or 1000.0,
        },
    }


def _waveform(exhibit: Exhibit, band_hz: Band) -> Json:
    span = exhibit.span
    count = span.samples.shape[1]
    speed = speed_to_follow(span.speed, span.duration_s)
    if band_hz[1] > span.rate / 2:
        band_hz = bands_of(span.rate)[0]
    main = np.nan_to_num(span.samples[exhibit.reading.axis])
    start = int(np.clip(np.abs(main - main.mean()).argmax() - _MOST_SAMPLES // 2, 0, max(count - _MOST_SAMPLES, 0)))
    axes = [
        {"samples": pack_samples(samples[start : start + _MOST_SAMPLES])}
        if exhibit.only_axis in (None, number)
        else None
        for number, samples in enumerate(span.samples)
    ]
    about = f"{span.duration_s:.3g} s at {span.rate:g} Hz"
    about += f" and {exhibit.reading.rpm:.0f} rpm." if exhibit.shaft_hz else ", at an unknown speed."
    if count > _MOST_SAMPLES:
        about += f" The {_MOST_SAMPLES / span.rate:.3g} s around its highest peak are drawn."
    if exhibit.has_spectra:
        about += f" The envelope is of {band_hz[0]:.0f} to {band_hz[1]:.0f} Hz."
        about += " The speed varied, so the spectra follow the shaft. Frequencies are at the mean speed." * bool(speed)
        for axis, samples in zip(axes, span.samples, strict=True):
            if not axis:
                continue
            axis["acceleration"] = _packed(Tones.of(samples, span.rate, speed))
            axis["envelope"] = _packed(Tones.of_envelope(samples, span.rate, speed, band_hz))
    # Integration blows up what little noise there is at the lowest frequencies.
    from_hz = max(
        min(iso_band_hz(exhibit.reading.rpm)[0], _VELOCITY_FROM_ORDER * (exhibit.shaft_hz or np.inf)),
        3 / span.duration_s,
    )
    return {
        "title": exhibit.title,
        "about": about,
        "rate": span.rate,
        "start_s": start / span.rate,
        "shaft_hz": exhibit.shaft_hz,
        "unit": exhibit.unit,
        "velocity_from_hz": from_hz if span.calibrated else None,
        "axes": axes,
    }


def _packed(tones: Tones) -> Json:
    fine, rest = tones.rms[1 : _FINE_LINES + 1], tones.rms[_FINE_LINES + 1 :]
    stride = max(-(-len(rest) // _COARSE_LINES), 1)
    highest = np.maximum.reduceat(rest, np.arange(0, len(rest), stride)) if rest.size else rest
    axis = {"first_hz": tones.step_hz, "step_hz": tones.step_hz, "fine": _FINE_LINES, "stride": stride}
    return {"levels": pack_levels(np.r_[fine, highest]), **axis}
