"""InfluxDB line protocol. Every number is a float, so that no field ever changes its type."""

import math
from collections.abc import Mapping, Sequence
from time import time as wall_time
from typing import Any

from influxdb_client import Point

from monitor.condition.alarms import slot_of
from monitor.daemon.logs import printable
from monitor.daemon.output import Output
from monitor.messages import STATE_CODES, alarm_message, rfc3339
from monitor.records import Alarm, Outlook, SensorId
from monitor.store.alarms import Mark

Labels = Mapping[str, str | None]

_STATUS_VALID_S = 30
_OUTLOOK = tuple(vars(Outlook()))
_NUMBERS_OF_ALARM = (*_OUTLOOK, "fault_order")
_LATEST = ("state", "state_code", "fault", "suspected", "cause", "reason", "valid_until_s", "baseline_progress")
_LATEST_LEVELS = ("rpm", "velocity_mm_s", "envelope_g", "baseline_envelope_g", "impact_g", "baseline_impact_g")
_NO_READING_YET = {"state": "unknown", "reason": "No reading yet."}


class Points(Output):
    """Labels are fields and not tags, so that moving a machine to another area does not split its series."""

    def __init__(self, labels: Mapping[SensorId, Labels]) -> None:
        self._labels = labels

    def state(self, sensor: SensorId, time: float, valid_until: float, message: Mapping[str, Any]) -> bytes:
        fields = _state_fields(message, valid_until)
        point = _line("bearing_state", sensor._asdict(), time, fields)
        return point if message.get("late") else b"%s\n%s" % (point, self._latest(sensor, fields))

    def alarm(self, alarm: Alarm) -> bytes:
        event = self._alarm_line("bearing_alarm", alarm, alarm.time)
        return b"%s\n%s" % (event, self._alarm_line("bearing_alarm_latest", alarm, wall_time()))

    def mark(self, sensor: SensorId, mark: Mark) -> bytes:
        texts = {"note": mark.note or "", "found": mark.found or ""}
        return _line("bearing_event", sensor._asdict(), mark.time, mark.told | texts)

    def status(self, time: float, status: Mapping[str, Any]) -> bytes:
        fields = {**status, "valid_until_s": time + (0 if status["stopped"] else _STATUS_VALID_S)}
        return _line("bearing_monitor", {"instance": status["instance"]}, time, fields)

    def standing(
        self, sensor: SensorId, valid_until: float, message: Mapping[str, Any] | None, alarms: Sequence[Alarm]
    ) -> bytes:
        """With these, the present is always in the last day's points. InfluxDB 3 Core cannot look back much further."""
        now = wall_time()
        state = _state_fields(message or _NO_READING_YET | {"time": rfc3339(now)}, valid_until)
        labels = {"name": sensor.machine, **self._labels_of(sensor)}
        lines = [self._latest(sensor, state), _line("bearing_machine", {"machine": sensor.machine}, now, labels)]
        return b"\n".join(lines + [self._alarm_line("bearing_alarm_latest", alarm, now) for alarm in alarms])

    def _labels_of(self, sensor: SensorId) -> dict[str, str]:
        labels = self._labels.get(sensor, {})
        filters = {name: labels.get(name) or "none" for name in ("area", "criticality")}
        return filters | {"description": labels.get("description") or ""}

    def _latest(self, sensor: SensorId, fields: Mapping[str, Any]) -> bytes:
        """By the daemon's clock, which a sensor's cannot upset. Each minute keeps its last."""
        latest = {name: fields.get(name) for name in (*_LATEST, *_LATEST_LEVELS, *_OUTLOOK)} | self._labels_of(sensor)
        latest |= {"state_time": fields["time"], "partly_protected": bool(fields.get("partly_protected"))}
        return _line("bearing_latest", sensor._asdict(), wall_time() // 60 * 60, latest)

    def _alarm_line(self, measurement: str, alarm: Alarm, time: float) -> bytes:
        tags = {"machine": alarm.machine, "sensor": alarm.sensor, "kind": alarm.kind}
        # InfluxQL's last() takes each field from the last point that has it, so no text may be left out.
        fields = {name: "" if value is None else value for name, value in alarm_message(alarm).items()}
        fields |= {name: getattr(alarm, name) for name in _NUMBERS_OF_ALARM}
        fields |= {"fault": alarm.fault or "none", "cause": alarm.cause or "none", "sensors": ", ".join(alarm.sensors)}
        return _line(measurement, tags, time, fields | self._labels_of(slot_of(alarm)[0]))


def _state_fields(message: Mapping[str, Any], valid_until: float) -> dict[str, Any]:
    named = {name: message.get(name) or "none" for name in ("fault", "suspected", "cause")}
    return {**message, **named, "state_code": STATE_CODES[message["state"]], "valid_until_s": valid_until}


def _line(measurement: str, tags: Mapping[str, str], time: float, fields: Mapping[str, Any]) -> bytes:
    """The library escapes all that needs it. Most fields are plain numbers, for which it is several times slower."""
    point, numbers = Point(measurement), []
    for name, text in tags.items():
        point.tag(name, text)
    for name, value in fields.items():
        if type(value) is float and -1e6 <= value <= 1e6 and name.isidentifier():
            numbers.append(f",{name}={value:.7g}")
        elif value is None or name in tags or name == "time":
            continue
        elif isinstance(value, str):
            point.field(name, value if value.isprintable() else printable(value))
        elif isinstance(value, bool):
            point.field(name, value)
        elif math.isfinite(value):
            point.field(name, float(value))
    return f"{point.to_line_protocol()}{''.join(numbers)} {round(time * 1e6) * 1000}".encode()
