"""One sensor's chapter: the verdict and advice first, then the history and the waveforms behind them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from monitor.diagnosis.setup import Setup
from monitor.records import Alarm, Outlook
from monitor.report.chart import Chart
from monitor.report.evidence import Exhibit, evidence_data
from monitor.report.marks import marks_of
from monitor.report.methods import method_charts
from monitor.report.packing import Json
from monitor.report.repair import Repair, findings
from monitor.report.table import Table
from monitor.report.trend import Flag, trend_data
from monitor.report.verdict import Banner
from monitor.report.waterfall import waterfall_data
from monitor.report.words import DAMAGE_LEVELS, INK, STATE_COLOURS, TimeFormat, spoken, trouble
from monitor.store.alarms import Mark
from monitor.store.spectra import SpectraRow
from monitor.store.trend import TrendPoint

_MOST_EVENTS = 40
_NOTABLE_SPEED_CHANGE = 0.02


@dataclass(frozen=True, eq=False)
class Dossier:
    """All that is known of a sensor."""

    name: str
    setup: Setup
    clock: TimeFormat
    banners: Sequence[Banner]
    trend: Sequence[TrendPoint] = ()
    events: Sequence[Alarm | Mark] = ()
    spectra: Sequence[SpectraRow] = ()
    exhibits: Sequence[Exhibit] = ()  # the first opens the page
    under: Exhibit | None = None  # the one of them that is drawn under it
    about: str = ""
    notes: Sequence[str] = ()
    typical: TrendPoint | None = None  # whose figures head the page; by default the latest while running


@dataclass(frozen=True, eq=False)
class Chapter:
    dossier: Dossier
    facts: Sequence[tuple[str, str, str]]  # a name, its value and a remark
    events: Table | None
    repair_text: str
    repair_levels: Table | None
    repair_charts: Sequence[Chart]
    method_charts: Sequence[Chart]
    data: Json  # for the scripts


def sensor_chapter(dossier: Dossier) -> Chapter:
    exhibits, clock, verdict = dossier.exhibits, dossier.clock, dossier.banners[0].verdict
    unit = exhibits[0].unit if exhibits else "g"
    events = sorted(dossier.events, key=lambda event: event.time)
    numbered = list(enumerate(events, 1))[-_MOST_EVENTS:]
    flags = [Flag(event.time, str(number), colour) for number, event in numbered if (colour := _colour(event))]
    marks = [event for event in events if isinstance(event, Mark)]
    repair = next((Repair.of(mark, dossier.trend) for mark in reversed(marks) if mark.event == "repaired"), None)
    repair_charts = list(repair.charts(dossier.spectra, unit == "g")) if repair else []
    methods = list(method_charts(exhibits[0], dossier.setup)) if exhibits else []
    outlook = verdict.outlook if dossier.banners[0].time_left else Outlook()
    named = (verdict.cause, *(event.cause for _, event in numbered if isinstance(event, Alarm)))
    causes = [cause for cause in dict.fromkeys(named) if cause]
    data = {
        "trend": trend_data(dossier.trend, flags, outlook, causes, clock, unit),
        "forcing": marks_of(dossier.setup, verdict, exhibits[0].reading.signs if exhibits else None),
        "evidence": evidence_data(exhibits, dossier.setup, verdict) if exhibits else None,
        "waterfall": waterfall_data(dossier.spectra, marks, clock, unit == "g"),
        "charts": [chart.packed() for chart in (*repair_charts, *methods)],
    }
    title = "Events" if len(numbered) == len(events) else f"The last {len(numbered)} of {len(events)} events"
    rows = [(number, clock.text(event.time), *_told(event)) for number, event in numbered]
    return Chapter(
        dossier,
        list(_facts(dossier, unit)),
        Table.of(title, ("", "Time", "Event", "Details"), rows) if rows else None,
        repair.text(clock) if repair else "",
        repair.table(unit) if repair else None,
        repair_charts,
        methods,
        data,
    )


def _facts(dossier: Dossier, unit: str) -> Iterator[tuple[str, str, str]]:
    bearings = dossier.setup.bearings
    estimated = "its orders are estimated" * any(bearing.approximate for bearing in bearings)
    yield "Bearing", ", ".join(bearing.name for bearing in bearings) or "not given", estimated
    measured = [point for point in dossier.trend if point.levels]
    if not measured:
        return
    last = dossier.typical or next((point for point in reversed(measured) if point.state != "stopped"), measured[-1])
    rpms = [point.rpm for point in (measured if dossier.typical else [last]) if point.rpm is not None]
    if rpms and min(rpms) < (1 - _NOTABLE_SPEED_CHANGE) * max(rpms):
        yield "Speed", f"{min(rpms):.0f} to {max(rpms):.0f} rpm", ""
    else:
        yield "Speed", "unknown" if last.rpm is None else f"{last.rpm:.0f} rpm", ""
    if "velocity_mm_s" in last.levels:
        limit = last.references.get("velocity_warning_mm_s")
        yield "Velocity", f"{last.levels['velocity_mm_s']:.2f} mm/s", f"warning from {limit:g}" if limit else ""
    for name in dict.fromkeys(("rms_g", next(name for name in DAMAGE_LEVELS if name in last.levels))):
        level, normal = last.levels[name], last.references.get(f"baseline_{name}")
        yield DAMAGE_LEVELS[name], f"{level:.3g} {unit}", f"{level / normal:.1f} times baseline" if normal else ""
    if not dossier.typical:
        yield "Last reading" + " while running" * (last is not measured[-1]), dossier.clock.text(last.time), ""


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
        return spoken(event.event).capitalize() + by, findings(event)
    subject = trouble(event.fault, event.cause) or f"{event.kind} alarm"
    return f"{event.event.capitalize()}{by}: {event.severity}, {subject}", event.note or ("" if by else event.reason)
