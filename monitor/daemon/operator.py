"""Carries out operators' commands, from the store's table and from MQTT."""

import sqlite3
from collections.abc import Mapping
from typing import Annotated, Literal

import msgspec

from monitor.condition.alarms import is_listed, stands_for
from monitor.daemon.health import Health
from monitor.daemon.logs import log
from monitor.daemon.state_writer import StateWriter
from monitor.daemon.watch import Watch
from monitor.errors import BadInput
from monitor.messages import PREFIX
from monitor.records import Alarm, AlarmKind, Message, SensorId
from monitor.settings.base import parse_duration
from monitor.settings.root import Settings
from monitor.store import commands
from monitor.store.alarms import Mark, MarkEvent
from monitor.store.commands import Answer, Command
from monitor.store.sensors import archive_baseline
from monitor.store.trend import load_trend

COMMAND_PREFIX = f"{PREFIX}/command/"
LONGEST_SHELF_S = 90 * 86400

_Text = Annotated[str, msgspec.Meta(max_length=1000)]


class _Request(msgspec.Struct, forbid_unknown_fields=True, rename={"duration": "for"}):
    action: Literal["ack", "shelve", "unshelve"]
    by: _Text = "mqtt"
    note: _Text | None = None
    kind: AlarmKind | None = None
    duration: _Text = "0s"


class Operator:
    def __init__(self, settings: Settings, writer: StateWriter, watch: Watch, health: Health) -> None:
        self._settings, self._writer, self._watch, self._health = settings, writer, watch, health

    def follow_calibration(self, now: float) -> None:
        """A baseline of other axes or another band would hide growth or invent it. A change of scale is followed."""
        for sensor, (_, own) in self._settings.sensors().items():
            record, payload = self._writer.records[sensor], own.payload
            earlier = record.calibration
            record.calibration = f"{payload.samples} {payload.columns}" + (f" {own.band_hz:g}" if own.band_hz else "")
            if earlier not in (None, record.calibration):
                note = "The sensor's axes or band changed."
                log.info("%s: %s Its baseline is learnt anew.", sensor, note)
                self._on_sensor(Command("baseline_reset", str(sensor), "configuration", now, note), sensor, now)

    def poll(self, now: float) -> None:
        for number, command in commands.unanswered(self._writer.db):
            commands.answer(self._writer.db, number, self._answer(command, now))

    def receive(self, message: Message) -> None:
        try:
            if message.retained:
                raise BadInput("it is retained, and would be carried out at every connection.")
            request = msgspec.json.decode(message.payload, type=_Request)
            target, for_s = message.topic.removeprefix(COMMAND_PREFIX), parse_duration(request.duration)
            command = Command(request.action, target, request.by, message.received, request.note, request.kind, for_s)
            self._carry_out(command, message.received)
        except (BadInput, msgspec.DecodeError, UnicodeDecodeError) as error:
            self._health.counts["bad_messages"] += 1
            self._health.warn("Command ignored", f"on {message.topic}: {error}")

    def _answer(self, command: Command | None, now: float) -> Answer:
        """Every row gets an answer, or it would meet the daemon again at each start."""
        try:
            if command:
                return Answer(True, self._carry_out(command, now))
            why = "The daemon does not know this command. If bearing-monitor was upgraded, restart the daemon."
        except BadInput as error:
            return Answer(False, str(error))
        except sqlite3.Error:
            raise
        except Exception as error:
            why = f"The daemon could not carry this out: {error!r}"
        self._health.warn("Command refused", why)
        return Answer(False, why)

    def _carry_out(self, command: Command, now: float) -> str:
        sensors = self._settings.select(command.target)
        if command.action in ("ack", "shelve", "unshelve"):
            return self._on_alarms(command, sensors)
        for sensor in sensors if command.action == "baseline_accept" else ():
            self._running(sensor, command)  # all or none
        answers = [f"{sensor}: {self._on_sensor(command, sensor, now)}" for sensor in sensors]
        if command.action == "repaired":
            others = (each for each in self._writer.engine.book.latest.values() if each.machine == sensors[0].machine)
            answers += [f"The {each.kind} alarm at {each.sensor} is still open." for each in others if each.active]
        return "\n".join(answers)

    def _on_alarms(self, command: Command, sensors: list[SensorId]) -> str:
        book = self._writer.engine.book
        if command.action == "shelve" and not 0 < command.for_s <= LONGEST_SHELF_S:
            raise BadInput(f"Shelve for a time, such as 8h, of at most {LONGEST_SHELF_S // 86400} days.")
        slots = [
            slot
            for slot, alarm in book.latest.items()
            if is_listed(alarm) and command.kind in (None, alarm.kind) and any(stands_for(alarm, s) for s in sensors)
        ]
        events: list[Alarm] = []
        for slot in slots:
            if command.action == "ack":
                events += book.acknowledge(slot, command.time, command.by, command.note)
            elif command.action == "shelve":
                events += book.shelve(slot, command.time, command.for_s, command.by, command.note)
            else:
                events += book.unshelve(slot, command.time, command.by, command.note)
        self._writer.events(events)
        done = [f"{event.machine}/{event.sensor}: {event.kind} {event.severity} {event.event}" for event in events]
        return "\n".join(done) or f"{command.target} has no alarm to {command.action}."

    def _on_sensor(self, command: Command, sensor: SensorId, now: float) -> str:
        writer, engine, record = self._writer, self._writer.engine, self._writer.records[sensor]
        if command.action == "capture":
            record.capture_wanted = True
            writer.save(sensor)
            return "its next waveform will be saved."
        before = engine.memory(sensor)
        event: MarkEvent
        if command.action == "baseline_accept":
            count = engine.conditions[sensor].accept(self._running(sensor, command))
            event, answer = "baseline_accepted", f"{count} readings taken as normal."
        elif command.action == "baseline_reset":
            engine.conditions[sensor].reset_baseline()
            event, answer = "baseline_reset", "learning its baseline again."
        else:
            closed = engine.repaired(sensor, command.time, command.by, command.note)
            writer.events(closed)
            self._watch.repaired(sensor, command.time, now)
            for neighbour in self._settings.select(sensor.machine):
                writer.save(neighbour)
            event, answer = (
                "repaired",
                f"{'alarms closed' if closed else 'it had no alarm'}, baseline archived, learning again.",
            )
        archive_baseline(writer.db, sensor, command.time, before)
        writer.save_all()
        writer.mark(sensor, Mark(command.time, event, command.by, command.note, command.found, record.read_until))
        writer.save(sensor)
        return answer

    def _running(self, sensor: SensorId, command: Command) -> list[tuple[float | None, Mapping[str, float]]]:
        running = [
            (point.rpm, point.levels)
            for point in load_trend(self._writer.db, sensor, *command.period)
            if point.state in ("healthy", "watch", "warning", "danger") and point.fault in (None, "unlocated")
        ]
        if not running:
            raise BadInput(f"{sensor} has no reading in that period of running without a named fault.")
        return running
