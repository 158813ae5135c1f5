"""Alarm events in plain text that reads well on a phone: the machine, what, how bad, how long, and what to do."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from monitor.condition.advice import advice
from monitor.condition.outlook import outlook_in_words
from monitor.records import Alarm, Outlook, StateName, Verdict

Tone = Literal["info", "success", "warning", "failure"]  # Apprise's words; services choose a colour by them

_MOST_IN_FULL = 3
_TONES: dict[str, Tone] = {"danger": "failure", "warning": "warning", "cleared": "success"}
_WHERE_TO_LOOK = "`bearing-monitor alarms history` shows them all in full."
_DAMAGE = {"unlocated": "bearing damage", "rolling_element": "rolling element damage"}
_CAUSES = {"gear": "gear damage", "electrical": "an electrical fault", "lubrication": "poor lubrication"}
_UNNAMED = {"bearing": "bearing damage", "vibration": "high vibration", "sensor": "sensor fault"}


@dataclass(frozen=True)
class Notice:
    title: str
    body: str
    tone: Tone = "info"


@dataclass(frozen=True)
class Occurrence:
    """An alarm event as it waits in the outbox, with its machine's labels."""

    alarm: Alarm
    description: str | None = None
    area: str | None = None
    criticality: str | None = None
    reminded_at: float | None = None


def notice_of(occurrences: Sequence[Occurrence], most_letters: int) -> Notice:
    """One notice for them all. Each alarm appears once, as it last stood, and the most urgent comes first."""
    latest = sorted({each.alarm.id: each for each in occurrences}.values(), key=_urgency)
    counts = Counter(_standing(each.alarm) for each in latest)
    tone = _TONES[next(iter(counts))]
    if len(latest) == 1:
        return Notice(_headline(latest[0]), _in_full(latest[0]), tone)
    title = f"{len(latest)} alarms: {', '.join(f'{count} {standing}' for standing, count in counts.items())}"
    in_full = "\n\n".join(f"{_headline(each)}\n{_in_full(each)}" for each in latest[: _MOST_IN_FULL + 1])
    fits = len(latest) <= _MOST_IN_FULL and len(in_full) <= most_letters
    return Notice(title, in_full if fits else _listed(latest, most_letters), tone)


def _listed(occurrences: Sequence[Occurrence], most_letters: int) -> str:
    lines: list[str] = []
    room = most_letters - len(_WHERE_TO_LOOK) - len("And 99999 more.\n\n")
    for line in map(_headline, occurrences):
        if (room := room - len(line) - 1) < 0:
            lines.append(f"And {len(occurrences) - len(lines)} more.")
            break
        lines.append(line)
    return "\n".join([*lines, "", _WHERE_TO_LOOK])


def _urgency(occurrence: Occurrence) -> tuple[int, int]:
    standing = list(_TONES).index(_standing(occurrence.alarm))
    return standing, ("high", "medium", "low").index(occurrence.criticality or "medium")


def _standing(alarm: Alarm) -> str:
    return alarm.severity if alarm.active else "cleared"


def _headline(occurrence: Occurrence) -> str:
    alarm = occurrence.alarm
    standing = "urgent warning" if alarm.urgent and _standing(alarm) == "warning" else _standing(alarm)
    lead = f"Reminder, {alarm.severity}" if occurrence.reminded_at else standing.capitalize()
    return f"{lead}: {alarm.machine}/{alarm.sensor}, {_problem(alarm)}"


def _problem(alarm: Alarm) -> str:
    if alarm.fault:
        return _DAMAGE.get(alarm.fault, f"{alarm.fault.replace('_', ' ')} damage")
    if alarm.cause:
        return _CAUSES.get(alarm.cause, alarm.cause)
    if alarm.kind == "sensor" and alarm.sensors:
        return "no data" if len(alarm.sensors) == 1 else f"no data from {len(alarm.sensors)} sensors"
    return _UNNAMED[alarm.kind]


def _in_full(occurrence: Occurrence) -> str:
    alarm = occurrence.alarm
    criticality = occurrence.criticality and f"{occurrence.criticality} criticality"
    labels = ", ".join(filter(None, (occurrence.description, occurrence.area, criticality)))
    lines = [f"Machine: {alarm.machine}" + (f" ({labels})" if labels else ""), _what_happened(occurrence)]
    if alarm.active:
        evidence = alarm.reason.replace(outlook_in_words(_outlook(alarm)), "") if _time_left(alarm) else alarm.reason
        lines += [_time_left(alarm), f"What to do: {_advice(alarm)}", f"Evidence: {evidence}"]
    lines += [f"Note: {alarm.note}" if alarm.note else "", f"Alarm {alarm.id}"]
    return "\n".join(" ".join(line.split()) for line in lines if line)


def _what_happened(occurrence: Occurrence) -> str:
    alarm = occurrence.alarm
    raised, by = f"raised at {_local(alarm.raised)}", f" by {alarm.by}" if alarm.by else ""
    if occurrence.reminded_at:
        return f"Nobody has acknowledged this danger. The alarm was {raised}."
    match alarm.event:
        case "cleared":
            return f"The {alarm.severity} that was {raised} was cleared{by} at {_local(alarm.time)}."
        case "escalated":
            return f"It escalated to danger at {_local(alarm.time)}. The warning was {raised}."
        case "unshelved":
            return f"Its shelving was ended{by}, and the {alarm.severity} still stands. It was {raised}."
        case _:
            return f"A {alarm.severity} was {raised}."


def _time_left(alarm: Alarm) -> str:
    if alarm.severity == "danger" or alarm.kind == "sensor":
        return ""
    words = outlook_in_words(_outlook(alarm))
    return f"Time left, from {_local(alarm.time)}: {words}" if words else "Time left: Not known yet."


def _outlook(alarm: Alarm) -> Outlook:
    return Outlook(alarm.doubling_s, alarm.danger_in_low_s, alarm.danger_in_s, alarm.danger_in_high_s)


def _advice(alarm: Alarm) -> str:
    state: StateName = alarm.severity if alarm.kind != "sensor" else "no_data" if alarm.sensors else "sensor_fault"
    return advice(Verdict(state, alarm.fault, alarm.reason, cause=alarm.cause, outlook=_outlook(alarm)))


def _local(time: float) -> str:
    return datetime.fromtimestamp(time).astimezone().strftime("%Y-%m-%d %H:%M %Z")
