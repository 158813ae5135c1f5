"""The daemon's own parts and store in this process, on a pretended clock, with made-up readings."""

import json
from types import SimpleNamespace

import numpy as np
import yaml

from monitor.daemon import watch
from monitor.daemon.backlog import Backlog, Job
from monitor.daemon.health import Health
from monitor.daemon.influx import influx_outputs
from monitor.daemon.intake import Intake, Sources
from monitor.daemon.notices import notice_outputs
from monitor.daemon.operator import Operator
from monitor.daemon.publisher import Publisher
from monitor.daemon.state_writer import StateWriter
from monitor.diagnosis.setup import Setup
from monitor.records import Span
from monitor.settings.loading import load_settings
from monitor.store import commands, outbox
from monitor.store.database import open_store
from monitor.store.rows import pack
from tests.condition.readings import reading

START = 1_700_000_000.0


class Bench:
    def __init__(self, folder, monkeypatch):
        self.folder, self.now, self.elapsed_s, self.db = folder, START, 0.0, None
        monkeypatch.setattr(watch, "time", SimpleNamespace(time=lambda: self.now, monotonic=lambda: self.elapsed_s))

    def start(self, sensors, labels=None, **top):
        """Or restart, as after a kill. `sensors` are settings by MACHINE/SENSOR, and `labels` by machine."""
        if self.db:
            self.db.commit()
            self.db.close()
        machines = {}
        for name, own in sensors.items():
            machine, sensor = name.split("/")
            machines.setdefault(machine, {"sensors": {}} | (labels or {}).get(machine, {}))["sensors"][sensor] = {
                "topic": name
            } | own
        (self.folder / "config.yaml").write_text(yaml.safe_dump({"state_dir": ".", "machines": machines} | top))
        self.settings = settings = load_settings(self.folder / "config.yaml")
        self.outputs = [*influx_outputs(settings), *notice_outputs(settings)]
        plan = SimpleNamespace(
            settings=settings,
            setups={sensor: Setup.of(settings, sensor) for sensor in settings.sensors()},
            outputs=self.outputs,
            pool=SimpleNamespace(workers=1),
            shortest_span_s=dict.fromkeys(settings.sensors(), 0),
        )
        self.db, self.health = db, health = open_store(self.folder), Health()
        self.writer = StateWriter(plan, db, health, Publisher(db, health), self.now)
        backlog = Backlog(plan, db, health, None)
        self.intake = Intake(plan, db, health, backlog, Sources())
        self.watch = watch.Watch(settings, self.writer, self.intake, backlog, health, self.now)
        self.operator = Operator(settings, self.writer, self.watch, health)
        self.operator.follow_calibration(self.now)
        return self

    def wait(self, seconds, step_s=1.0):
        for _ in range(round(seconds / step_s)):
            self.now, self.elapsed_s = self.now + step_s, self.elapsed_s + step_s
            self.watch.expire(self.now)

    def read(self, name, age_s=3.0, error=None, **fields):
        sensor, made = self.settings.sensor(name), reading(self.now - age_s, **fields)
        self.intake.sources.sensors[sensor].usable_at = self.now
        self.watch.apply(Job(sensor, Span(made.time, 10, np.ones((1, 30), np.float32))), error or made, self.now)

    def stream(self, seconds, **by_name):
        for _ in range(round(seconds / 3)):
            self.wait(3, 3)
            for name, fields in by_name.items():
                self.read(name.replace("_", "/"), **fields)

    def command(self, action, target, **details):
        command = commands.Command(action, target, "operator", self.now, **details)
        self.db.execute("INSERT INTO commands (command) VALUES (?)", (pack(command),))
        self.operator.poll(self.now)

    def state(self, name):
        return self.writer.records[self.settings.sensor(name)].message

    def alarms(self):
        return [json.loads(item.payload) for item in outbox.batch(self.db, "mqtt", "events", 10**6) if item.payload]

    def events(self):
        return [(f"{alarm['machine']}/{alarm['sensor']}", alarm["event"]) for alarm in self.alarms()]
