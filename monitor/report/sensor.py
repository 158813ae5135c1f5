"""One sensor's chapter: the verdict and advice first, then the history and the waveform behind them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from monitor.condition.advice import advice
from monitor.diagnosis.coefficient import trace
from monitor.diagnosis.general import envelope_spectrum
from monitor.diagnosis.setup import Setup
from monitor.diagnosis.shaft_speed import estimate
from monitor.records import Alarm, Reading, Span, Verdict
from monitor.report.drawing import INK
from monitor.report.envelope_plot import envelope_picture, families
from monitor.report.frft_plot import frft_picture
from monitor.report.page import Banner, Chapter, Picture, Section
from monitor.report.signal_plots import modes_picture, spectrum_picture, waveform_picture
from monitor.report.trend_plot import Flag, trend_picture
from monitor.report.words import STATE_COLOURS, Clock, damage, heading, spoken
from monitor.store.alarms import Mark
from monitor.store.trend import TrendPoint
from monitor.training.summary import Table

_MOST_EVENTS = 40
_LEAST_TREND_POINTS = 4
_LEAST_SAMPLES = 64
_NOTABLE_SPEED_CHANGE = 0.02


@dataclass(frozen=True, eq=False)
class Exhibit:
    """The span that is drawn."""

    span: Span
    reading: Reading
    origin: str  # a sentence: where it is from, and why this one


@dataclass(frozen=True, eq=False)
class Dossier:
    name: str
    setup: Setup
    clock: Clock
    banners: Sequence[Banner]
    trend: Sequence[TrendPoint]
    events: Sequence[Alarm | Mark]
    exhibit: Exhibit | None
    notes: Sequence[str] = ()
    typical: TrendPoint | None = None  # whose figures head the page; by default the latest while running


def banners_of(verdict: Verdict, alarms: Sequence[Verdict]) -> list[Banner]:
    """An active alarm that the state does not show, as after a stop, goes first."""
    hidden = [] if verdict.state in ("warning", "danger") else alarms
    return [
        *(Banner(a.state, f"Alarm stands. {heading(a.state, a.fault)}", a.reason, advice(a)) for a in hidden),
        Banner(verdict.state, heading(verdict.state, verdict.fault), verdict.reason, advice(verdict)),
    ]


def sensor_chapter(dossier: Dossier) -> Chapter:
    exhibit = dossier.exhibit
    unit = "g" if not exhibit or exhibit.span.calibrated else "raw units"
    if exhibit:
        pictures = list(_pictures(exhibit, dossier.setup, unit))
        evidence = Section("Evidence", f"{exhibit.origin} {_about(exhibit, dossier.banners)}", pictures)
    else:
        wanted = f"No waveform of this sensor has been saved. `capture {dossier.name}` saves its next one."
        evidence = Section("Evidence", wanted)
    sections = [*_history(dossier, unit), evidence]
    return Chapter(dossier.name, dossier.banners, list(_facts(dossier, unit)), dossier.notes, sections)


def _facts(dossier: Dossier, unit: str) -> Iterator[tuple[str, str]]:
    yield "Bearing", ", ".join(bearing.name for bearing in dossier.setup.bearings) or "not given"
    measured = [point for point in dossier.trend if point.levels]
    if not measured:
        return
    last = dossier.typical or next((point for point in reversed(measured) if point.state != "stopped"), measured[-1])
    levels = last.levels
    rpms = [point.rpm for point in (measured if dossier.typical else [last]) if point.rpm is not None]
    if rpms and min(rpms) < (1 - _NOTABLE_SPEED_CHANGE) * max(rpms):
        yield "Speed", f"{min(rpms):.0f} to {max(rpms):.0f} rpm"
    else:
        yield "Speed", "unknown" if last.rpm is None else f"{last.rpm:.0f} rpm"
    yield "Acceleration", f"{levels['rms_g']:.3g} {unit} RMS"
    if "velocity_mm_s" in levels:
        yield "Velocity", f"{levels['velocity_mm_s']:.2f} mm/s RMS"
    if "envelope_g" in levels:
        normal = last.references.get("baseline_envelope_g")
        growth = f", {levels['envelope_g'] / normal:.1f}× baseline" if normal else ""
        yield "Envelope", f"{levels['envelope_g']:.3g} {unit}{growth}"
    if not dossier.typical:
        yield "Last reading" + " while running" * (last is not measured[-1]), dossier.clock.text(last.time)


def _history(dossier: Dossier, unit: str) -> Iterator[Section]:
    events = sorted(dossier.events, key=lambda event: event.time)
    numbered = list(enumerate(events, 1))[-_MOST_EVENTS:]
    parts: list[Picture | Table] = []
    if len(dossier.trend) >= _LEAST_TREND_POINTS and dossier.trend[-1].time > dossier.trend[0].time:
        flags = [Flag(event.time, str(number), colour) for number, event in numbered if (colour := _colour(event))]
        parts.append(trend_picture(dossier.trend, flags, dossier.clock, unit))
    if events:
        title = "Events" if len(numbered) == len(events) else f"The last {len(numbered)} of {len(events)} events"
        rows = [(number, dossier.clock.text(event.time), *_told(event)) for number, event in numbered]
        parts.append(Table.of(title, ("", "Time", "Event", "Details"), rows))
    if parts:
        yield Section("History", parts=parts)


def _colour(event: Alarm | Mark) -> str | None:
    """None for what changes nothing on the machine, such as an acknowledgement."""
    if isinstance(event, Mark):
        return INK
    if event.event in ("raised", "escalated", "updated"):
        return STATE_COLOURS["sensor_fault" if event.kind == "sensor" else event.severity]
    return STATE_COLOURS["healthy"] if event.event == "cleared" else None


def _told(event: Alarm | Mark) -> tuple[str, str]:
    by = f" by {event.by}" if event.by else ""
    if isinstance(event, Mark):
        return spoken(event.event).capitalize() + by, event.note or ""
    subject = damage(event.fault) if event.fault else f"{event.kind} alarm"
    return f"{event.event.capitalize()}{by}: {event.severity}, {subject}", event.note or ("" if by else event.reason)


def _about(exhibit: Exhibit, banners: Sequence[Banner]) -> str:
    span, reading = exhibit.span, exhibit.reading
    axis = f", axis {reading.axis + 1} of {len(span.samples)}" if len(span.samples) > 1 else ""
    found = (part.reason for part in (reading.check, reading.evidence, reading.site) if part)
    unsaid = (reason for reason in found if not any(reason in banner.reason for banner in banners))
    return " ".join((f"It is {span.duration_s:.3g} s at {span.rate:g} Hz{axis}.", *unsaid))


def _pictures(exhibit: Exhibit, setup: Setup, unit: str) -> Iterator[Picture]:
    span, reading = exhibit.span, exhibit.reading
    raw, rate, speed = span.samples[reading.axis], span.rate, span.speed
    if len(raw) < _LEAST_SAMPLES:
        return
    shaft_hz = reading.rpm / 60 if reading.rpm else None
    if reading.check and (reading.check.state == "sensor_fault" or raw.min() == raw.max()):
        yield waveform_picture(raw, rate, shaft_hz, unit)
        return
    samples = raw - raw.mean()
    if setup.range_rpm and not speed:
        speed = estimate(samples, rate, setup.range_rpm)
    evidence = reading.evidence
    fault = evidence.fault if evidence else None
    envelope = envelope_spectrum(samples, rate, speed, setup, fault) if evidence else None
    parts = families(setup.bearings, fault, evidence.bearing if evidence else None)
    yield waveform_picture(samples, rate, shaft_hz, unit)
    yield spectrum_picture(samples, rate, shaft_hz, envelope.band_hz if envelope else None, unit)
    if envelope:
        yield envelope_picture(envelope, parts)
    yield modes_picture(samples, rate, unit)
    if evidence and speed and speed.variation(span.duration_s) > _NOTABLE_SPEED_CHANGE:
        yield frft_picture(speed, span.duration_s, trace(samples, rate, speed, setup), parts)
