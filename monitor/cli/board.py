"""Machines, sensors and alarms as tables. Every cell is Text, so that no name is read as markup."""

import time
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from rich import box
from rich.cells import cell_len
from rich.console import Console, ConsoleOptions, Group
from rich.table import Table
from rich.text import Text

from monitor.cli.operating import local_folders
from monitor.condition.advice import advice
from monitor.condition.alarms import is_listed, stands_for
from monitor.daemon.logs import printable
from monitor.messages import STATES_BY_URGENCY, alarm_message, spoken_duration, verdict_fields
from monitor.records import Alarm, SensorId
from monitor.report.machines import MachineLine, machine_lines
from monitor.report.verdict import verdict_in
from monitor.settings.root import Settings
from monitor.store.alarms import load_alarms
from monitor.store.database import get_meta, visit_store
from monitor.store.lock import is_held
from monitor.store.sensors import SensorRecord, load_records

_GAP = 2  # between columns
_STYLES = {
    "healthy": "green",
    "watch": "cyan",
    "warning": "yellow",
    "danger": "bold red",
    "sensor_fault": "magenta",
    "no_data": "magenta",
}


@dataclass(frozen=True)
class Board:
    daemons: list[dict[str, Any]]
    machines: list[dict[str, Any]]  # the worst first
    sensors: list[dict[str, Any]]  # state messages with their alarms, the worst first

    def render(self) -> Group:
        return Group(*map(_headline, self.daemons), self._machine_table(), "", self._sensor_table(), *self._details())

    def _machine_table(self) -> "_Table":
        table = _Table("Machine", "State", "What is wrong", "Danger in")
        for row in self.machines:
            table.add(row["machine"], _styled(row["state"]), row["summary"], _time_left(row))
        return table

    def _sensor_table(self) -> "_Table":
        table = _Table("Sensor", "State", "Alarm", "Age", "rpm", "mm/s", "Learnt")
        for row in self.sensors:
            table.add(
                f"{row['machine']}/{row['sensor']}",
                _styled(row["state"]) + _finding(row),
                " ".join(_alarm_word(alarm, row["sensor"]) for alarm in row["alarms"]),
                _age(row["age_s"]),
                _number(row.get("rpm"), ".0f"),
                _number(row.get("velocity_mm_s"), ".1f"),
                _number(row.get("baseline_progress"), ".0%"),
            )
        if any(not alarm["acknowledged"] for row in self.sensors for alarm in row["alarms"]):
            table.caption = "* not yet acknowledged"
        return table

    def _details(self) -> Iterator[Text]:
        for row in self.machines:
            if about := _about(row):
                yield Text(printable(f"{row['machine']}: {about}"), "dim")
        yield Text()
        for row in self.sensors:
            if row["state"] in ("warning", "danger"):
                yield _reason_line(row) + f"\nWhat to do: {advice(verdict_in(row))}\n"
            elif row["state"] not in ("healthy", "stopped"):
                yield _reason_line(row)


def read_board(settings: Settings) -> Board:
    daemons, rows = [], []
    for folder in local_folders(settings):
        with visit_store(folder) as db:
            records, alarms = load_records(db), list(filter(is_listed, load_alarms(db)))
            daemons.append(_daemon(folder, get_meta(db, "status") or {}))
        here = (sensor for sensor in settings.sensors() if settings.folder_of(sensor.machine) == folder)
        rows += [_row(sensor, records.get(sensor), alarms, settings) for sensor in here]
    return Board(daemons, list(map(machine_message, machine_lines(settings, rows))), sorted(rows, key=_urgency))


def machine_message(machine: MachineLine) -> dict[str, Any]:
    verdict, labels = machine.verdict, machine.worst.labels
    return {
        "machine": machine.name,
        **verdict_fields(verdict),
        "sensor": machine.place,
        "summary": machine.summary,
        "advice": advice(verdict),
        "partly_protected": machine.partly_protected,
        **{name: labels[name] for name in ("description", "area", "criticality")},
    }


def labelled(alarm: Alarm, settings: Settings) -> dict[str, Any]:
    return alarm_message(alarm) | settings.labels_of(SensorId(alarm.machine, alarm.sensor))


def alarm_table(alarms: Iterable[Alarm], settings: Settings) -> Group:
    table, reasons = _Table("Sensor", "Kind", "Severity", "Finding", "Raised", "Status"), []
    for alarm in alarms:
        status = ["active" if alarm.active else "cleared", "acknowledged" if alarm.acknowledged else "unacknowledged"]
        status += [f"shelved until {_local(alarm.shelved_until)}"] if alarm.shelved_until else []
        name, severity = f"{alarm.machine}/{alarm.sensor}", Text(alarm.severity, _STYLES[alarm.severity])
        table.add(name, alarm.kind, severity, alarm.fault or alarm.cause or "", _local(alarm.raised), ", ".join(status))
        reasons.append(_reason_line(labelled(alarm, settings)))
    return Group(table, *reasons)


def _urgency(row: Mapping[str, Any]) -> tuple[int, int, str, str]:
    criticality = ("high", "medium", "low").index(row["criticality"] or "medium")
    return STATES_BY_URGENCY.index(row["state"]), criticality, row["machine"], row["sensor"]


def _styled(state: str) -> Text:
    return Text.assemble((state, _STYLES.get(state, "dim")))


def _finding(row: Mapping[str, Any]) -> str:
    suspected = row.get("suspected") and f"possible {row['suspected'].replace('unlocated', 'bearing damage')}"
    named = ", ".join(filter(None, (row["fault"], suspected, row.get("cause"))))
    return f": {named}" * bool(named) + " (partly protected)" * bool(row.get("partly_protected"))


def _alarm_word(alarm: Mapping[str, Any], sensor: str) -> str:
    if alarm["kind"] != "sensor" and alarm["sensor"] != sensor:
        return "(felt)"
    return str(alarm["kind"]) + "*" * (not alarm["acknowledged"])


def _time_left(row: Mapping[str, Any]) -> str:
    if row["state"] == "danger":
        return "now"
    if not (row["danger_in_low_s"] and row["danger_in_high_s"]):
        return ""
    (low, low_unit), (high, unit) = (spoken_duration(row[f"danger_in_{end}_s"]).split() for end in ("low", "high"))
    return f"{low} to {high} {unit}" if low_unit == unit else f"{low} {low_unit} to {high} {unit}"


def _about(row: Mapping[str, Any]) -> str:
    criticality = row["criticality"] and f"{row['criticality']} criticality"
    return ", ".join(filter(None, (row["description"], row["area"], criticality, row.get("direction"))))


def _reason_line(row: Mapping[str, Any]) -> Text:
    about = f" ({_about(row)})" if _about(row) else ""
    return Text(printable(f"{row['machine']}/{row['sensor']}{about}: {row['reason']}"))


def _daemon(folder: Path, status: Mapping[str, Any]) -> dict[str, Any]:
    running = is_held(folder)
    return {**status, "running": running, "online": running and status.get("online", False)}


def _row(sensor: SensorId, record: SensorRecord | None, alarms: list[Alarm], settings: Settings) -> dict[str, Any]:
    row = sensor._asdict() | {"state": "unknown", "fault": None, "reason": "No reading yet.", "age_s": None}
    if record and record.message:
        row |= record.message | {"age_s": time.time() - record.heard}
        if datetime.fromisoformat(record.message["valid_until"]).timestamp() < time.time():
            row |= {"state": "unknown", "reason": f"Out of date. It was {row['state']}: {row['reason']}"}
    standing = [labelled(alarm, settings) for alarm in alarms if stands_for(alarm, sensor)]
    return row | settings.labels_of(sensor) | {"alarms": standing}


def _headline(daemon: Mapping[str, Any]) -> Text:
    if not daemon["running"]:
        return Text("The daemon is not running.", "bold red")
    if not daemon["online"] and daemon.get("problem"):
        return Text(printable(f"The daemon is cut off from the broker. {daemon['problem']}"), "bold red")
    if daemon.get("problem"):
        return Text(printable(f"The daemon is running. {daemon['problem']}"), "yellow")
    skipped = f", and skipped {daemon['spans_shed']} under overload" if daemon.get("spans_shed") else ""
    return Text(f"The daemon is running. It has taken {daemon.get('spans_analysed', 0)} readings{skipped}.")


class _Table:
    """On a narrow screen, lines break between words: a name is what people copy into the next command."""

    def __init__(self, *headings: str) -> None:
        self._rows = [[Text(heading) for heading in headings]]
        self.caption: str | None = None

    def add(self, *cells: str | Text) -> None:
        self._rows.append([cell if isinstance(cell, Text) else Text(cell) for cell in cells])

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[Table]:
        columns = list(zip(*self._rows, strict=True))
        widths = [max(cell.cell_len for cell in column) for column in columns]
        words = [max(cell_len(word) for cell in column for word in cell.plain.split()) for column in columns]
        # Rich would cut the last columns off, in place of wrapping the others.
        for _ in range(sum(widths) + _GAP * (len(widths) - 1) - options.max_width):
            widths[max(range(len(widths)), key=lambda at: (widths[at] - words[at], widths[at]))] -= 1
            words = list(map(min, words, widths))
        table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True, show_edge=False)
        table.caption, table.caption_justify = self.caption, "left"
        for column, width in zip(columns, widths, strict=True):
            table.add_column(column[0], max_width=max(width, 1), overflow="fold")
        for row in self._rows[1:]:
            table.add_row(*row)
        yield table


def _number(value: float | None, form: str) -> str:
    return "" if value is None else format(value, form)


def _age(seconds: float | None) -> str:
    return "" if seconds is None else spoken_duration(seconds)


def _local(moment: float) -> str:
    return datetime.fromtimestamp(moment).strftime("%Y-%m-%d %H:%M")
