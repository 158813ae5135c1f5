"""The report on what the daemon has stored."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from monitor.diagnosis.analysis import analyse
from monitor.diagnosis.setup import Setup
from monitor.errors import BadInput
from monitor.messages import STATE_CODES
from monitor.recordings.recording import open_recording
from monitor.records import SensorId, Span, Verdict
from monitor.report.page import Summary, write_page
from monitor.report.sensor import Dossier, Exhibit, banners_of, sensor_chapter
from monitor.report.words import Clock, spoken
from monitor.settings.root import Settings
from monitor.store.alarms import load_events
from monitor.store.captures import Capture, Occasion, list_captures
from monitor.store.database import visit_store
from monitor.store.trend import load_trend

MOST_CHAPTERS = 5  # keeps the page under 3 MB
_CAPTURES_TRIED = 5
_OCCASIONS: dict[Occasion, str] = {
    "alarm": "with an alarm",
    "daily": "as the day's healthy sample",
    "requested": "on request",
}

Row = Mapping[str, Any]  # a sensor's present state message, with its alarm messages under "alarms"


def write_plant_report(settings: Settings, rows: Sequence[Row], title: str, path: Path, running: bool) -> None:
    """Every sensor gets a line, and the worst few a chapter."""
    summaries = {SensorId(row["machine"], row["sensor"]): _summary(row) for row in rows}
    ranked = sorted(summaries, key=lambda sensor: -max(STATE_CODES[b.state] for b in summaries[sensor].banners))
    chapters = [sensor_chapter(_dossier(settings, sensor, summaries[sensor])) for sensor in ranked[:MOST_CHAPTERS]]
    absent = "" if running else "The daemon is not running, so nothing is being watched. "
    if len(rows) == 1:
        write_page(path, "Bearing report", chapters[0].title, chapters, lead=absent)
        return
    counts = Counter(summaries[sensor].banners[0].state for sensor in ranked)
    lead = f"{len(rows)} sensors: {', '.join(f'{count} {spoken(state)}' for state, count in counts.items())}."
    if len(rows) > MOST_CHAPTERS:
        lead += f" The first {MOST_CHAPTERS} are shown in full; `report MACHINE/SENSOR` shows any other."
    write_page(path, "Bearing report", title, chapters, [summaries[sensor] for sensor in ranked], absent + lead)


def _summary(row: Row) -> Summary:
    standing = [alarm for alarm in row["alarms"] if alarm["active"] and alarm["kind"] != "sensor"]
    alarms = [Verdict(alarm["severity"], alarm["fault"], alarm["reason"]) for alarm in standing]
    name = str(SensorId(row["machine"], row["sensor"]))
    return Summary(name, banners_of(Verdict(row["state"], row["fault"], row["reason"]), alarms))


def _dossier(settings: Settings, sensor: SensorId, summary: Summary) -> Dossier:
    folder, setup, clock = settings.folder_of(sensor.machine), Setup.of(settings, sensor), Clock()
    with visit_store(folder) as db:
        trend, events = load_trend(db, sensor), load_events(db, sensor)
    captures = [capture for capture in list_captures(folder, sensor) if capture.occasion in _OCCASIONS]
    exhibits, notes = [], []
    for capture in reversed(captures[-_CAPTURES_TRIED:]):
        try:
            exhibits.append(_exhibit(capture, setup, clock))
        except (BadInput, OSError) as error:
            notes.append(f"A saved waveform could not be read. {error}")
    # The latest that says something of the bearing, unless the signal itself is the problem.
    wants_any = summary.banners[0].state == "sensor_fault"
    exhibit = next((e for e in exhibits if wants_any or not e.reading.check), exhibits[0] if exhibits else None)
    if exhibit and trend and trend[-1].time > exhibit.span.time + exhibit.span.duration_s:
        exhibit = replace(exhibit, origin=f"{exhibit.origin} It is not the latest reading: `capture` saves a new one.")
    return Dossier(summary.name, setup, clock, summary.banners, trend, events, exhibit, notes)


def _exhibit(capture: Capture, setup: Setup, clock: Clock) -> Exhibit:
    recording = open_recording(capture.path)
    span = Span(capture.time, recording.rate, recording.samples(), recording.speed, calibrated=recording.calibrated)
    origin = f"The waveform of {clock.text(capture.time)}, saved {_OCCASIONS[capture.occasion]}."
    return Exhibit(span, analyse(span, setup), origin)
