"""The report on recordings."""

from dataclasses import replace
from datetime import UTC
from pathlib import Path

from monitor.history import Analysis, Subject
from monitor.report.page import write_page
from monitor.report.sensor import Dossier, Exhibit, banners_of, sensor_chapter
from monitor.report.words import Clock
from monitor.store.trend import TrendPoint


def write_analysis_report(analysis: Analysis, path: Path) -> None:
    clock, span, reading = Clock(analysis.dated, UTC), analysis.shown_span, analysis.shown_state.reading
    assert reading
    # One recording is judged with no alarm delay, so its readings are shown without one.
    states = [state if analysis.is_history else replace(state, verdict=state.instant) for state in analysis.states]
    source = f" in {Path(span.source).name}" if span.source else ""
    dossier = Dossier(
        name=_name(analysis),
        setup=analysis.subject.setup,
        clock=clock,
        banners=banners_of(analysis.verdict, analysis.standing),
        trend=[TrendPoint.of(state) for state in states],
        events=[event.alarm for event in analysis.events] if analysis.is_history else (),
        exhibit=Exhibit(span, reading, f"The span that is drawn starts at {clock.text(span.time)}{source}."),
        notes=list(dict.fromkeys((*analysis.notes, *span.notes))),
        typical=None if analysis.is_history else TrendPoint.of(analysis.shown_state),
    )
    write_page(path, "Bearing report", dossier.name, [sensor_chapter(dossier)])


def _name(analysis: Analysis) -> str:
    if analysis.subject.sensor != Subject().sensor:
        return str(analysis.subject.sensor)
    first, last = (
        Path(state.reading.source).name for state in (analysis.states[0], analysis.states[-1]) if state.reading
    )
    return (first if first == last else f"{first} to {last}") or "Recording"
