"""What is new, worse, repaired or over in a period."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import median
from typing import Literal

from monitor.records import Alarm, SensorId, StateName
from monitor.report.machines import SensorLine
from monitor.report.repair import Repair, findings
from monitor.report.words import RUNNING, level_of, spoken, trouble
from monitor.store.alarms import Mark
from monitor.store.trend import TrendPoint

_WORSE = 1.5  # times: the growth of a level under a standing alarm
_ENDS = 5  # a level is compared by this many readings at each end of the period


@dataclass(frozen=True)
class Change:
    kind: Literal["new", "worse", "repaired", "cleared"]
    time: float
    sensor: SensorId
    state: StateName
    heading: str
    details: str


def changes_in(
    events: Sequence[tuple[SensorId, Alarm | Mark]],
    lines: Mapping[SensorId, SensorLine],
    trend_of: Callable[[SensorId], Sequence[TrendPoint]],
) -> Iterator[Change]:
    """`events` and `trend_of` are the period's. Alarms about sensors are told as times without protection."""
    alarms: dict[tuple[SensorId, str], list[Alarm]] = defaultdict(list)
    repairs: dict[tuple[str, float], dict[SensorId, Mark]] = defaultdict(dict)
    for sensor, event in events:
        if isinstance(event, Alarm) and event.kind != "sensor":
            alarms[sensor, event.kind].append(event)
        elif isinstance(event, Mark) and event.event == "repaired":
            repairs[sensor.machine, event.time][sensor] = event
    told = set()
    for (sensor, _), history in alarms.items():
        for change in _of_alarm(sensor, history):
            told.add(sensor)
            yield change
    for marks in repairs.values():
        # One repair of a machine marks all its sensors. The one with the alarm tells it.
        sensor = next((sensor for sensor, _ in alarms if sensor in marks), next(iter(marks)))
        yield _of_repair(sensor, marks[sensor], trend_of(sensor))
    for sensor, line in lines.items():
        if line.banner.verdict.state in ("watch", "warning", "danger") and sensor not in told and not line.only_feels:
            yield from _of_trend(line, trend_of(sensor))


def _of_alarm(sensor: SensorId, history: Sequence[Alarm]) -> Iterator[Change]:
    def heading(event: Alarm) -> str:
        return f"{event.severity.capitalize()}: {trouble(event.fault, event.cause) or f'{event.kind} alarm'}"

    raised, escalated = ([event for event in history if event.event == name] for name in ("raised", "escalated"))
    if raised:
        again = f" It was raised {len(raised)} times." * (len(raised) > 1)
        yield Change("new", raised[0].time, sensor, raised[0].severity, heading(raised[0]), raised[0].reason + again)
    if escalated:
        last = escalated[-1]
        yield Change("worse", last.time, sensor, last.severity, heading(last), last.reason)
    for last in [event for event in history if event.event in ("raised", "cleared")][-1:]:
        if last.event == "cleared" and not last.by:
            details = last.note or "The signs went away, and no repair is on record."
            yield Change("cleared", last.time, sensor, "healthy", heading(last), details)


def _of_repair(sensor: SensorId, mark: Mark, trend: Sequence[TrendPoint]) -> Change:
    repair = Repair.of(mark, trend)
    result = "It has not been measured while running since."
    if repair.after:
        result = f"Its state afterwards was {spoken(repair.after[-1].state)}."
    if comparisons := list(repair.comparisons("g")):
        most = min(comparisons, key=lambda each: each.after / each.before)
        result += f" {most.name}: {most.before:.3g} {most.unit} before, and {most.after:.3g} after."
    return Change("repaired", mark.time, sensor, "healthy", f"Repaired by {mark.by}", f"{findings(mark)} {result}")


def _of_trend(line: SensorLine, trend: Sequence[TrendPoint]) -> Iterator[Change]:
    """What no alarm event tells: a sensor that came into `watch`, and growth under an older alarm."""
    running = [point for point in trend if point.state in RUNNING and point.levels]
    verdict, heading = line.banner.verdict, line.banner.heading
    if not running or running[-1].state == "healthy":
        return
    if verdict.state == "watch" and running[0].state == "healthy":
        since = next(point for point in running if point.state != "healthy")
        yield Change("new", since.time, line.id, "watch", heading, verdict.reason)
        return
    name, title = level_of(verdict, running[-1].levels)
    values = [point.levels[name] for point in running if name in point.levels]
    ends = min(_ENDS, len(values) // 2)
    if ends and (first := median(values[:ends])) > 0 and (growth := median(values[-ends:]) / first) >= _WORSE:
        details = f"{title} grew to {growth:.1f} times what it was at the start of the period."
        yield Change("worse", running[-1].time, line.id, verdict.state, heading, details)
