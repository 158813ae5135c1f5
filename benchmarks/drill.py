"""A seeded drill: the daemon, its workers, the broker and the database are killed at random under load.

python -m benchmarks.drill [--faults 240] [--seed 0]
"""

import argparse
import contextlib
import random
import sqlite3
import tempfile
import threading
import time
from collections import Counter, defaultdict
from datetime import datetime
from pathlib import Path

import psutil
from paho.mqtt.client import topic_matches_sub

from monitor.records import Alarm
from monitor.store import outbox
from monitor.store.alarms import load_events
from monitor.store.sensors import load_records
from tests.daemon.harness import T0, Daemon, Peer, workers_of
from tests.daemon.signals import signal
from tests.daemon.wiretap import Wiretap
from tests.servers import InfluxServer, Mosquitto
from tests.support import wait_for

BURSTS = {"sound": lambda n: 0.0, "failing": lambda n: 3.0 * (n > 3), "fitful": lambda n: 3.0 * (n % 40 < 3)}
LONGEST_S = 3000


class Sensors(threading.Thread):
    """Three burst sensors, and a stream that falls silent now and then."""

    def __init__(self, port):
        super().__init__(daemon=True)
        self.peer, self.done = Peer(port), threading.Event()

    def run(self):
        for n in range(2 * LONGEST_S):
            if self.done.wait(0.5):
                break
            with contextlib.suppress(RuntimeError, AssertionError):
                for name, severity in BURSTS.items():
                    self.send(name, T0 + 600 * n, signal(severity(n), 1, n % 7))
                if n % 40 < 20:
                    self.send("stream", T0 + n, signal(0.0, 1, n % 7))
        self.peer.close()

    def send(self, name, start, samples):
        body = f'{{"t": {start}, "samples": {(samples * 1000).astype(int).tolist()}}}'
        if self.peer.client.is_connected():
            self.peer.client.publish(f"plant/{name}", body, qos=1)


def run(folder, faults, seed=0):
    """The drill's counts. Raises AssertionError where a promise is broken."""
    chance = random.Random(seed)
    usual = {"rate": 12000, "bearing": 6205, "payload": {"unit": "mg"}}
    sensors = {name: usual | {"topic": f"plant/{name}", "mode": "burst"} for name in BURSTS}
    sensors["stream"] = usual | {"topic": "plant/stream", "silent_after": "4s"}
    machines = {name: {"speed": {"rpm": 1750}, "sensors": {"s": sensor}} for name, sensor in sensors.items()}
    persistent = f"allow_anonymous true\npersistence true\npersistence_location {folder}/\nautosave_interval 1"
    done = Counter()
    with (
        Mosquitto(folder / "mosquitto", persistent) as broker,
        InfluxServer(folder / "influxdb") as influx,
        Wiretap(broker.port) as tap,
        Daemon(
            folder, broker, machines, influx, mqtt={"host": "127.0.0.1", "port": tap.port, "version": 5}, workers=2
        ) as daemon,
    ):
        plant = Sensors(broker.port)
        plant.start()
        victims = (["daemon", "worker", "broker", "database", "worker", "cable"] * faults)[:faults]
        chance.shuffle(victims)
        for victim in victims:
            time.sleep(chance.uniform(0, 2))
            _strike(victim, daemon, broker, influx, tap, chance)
            done[victim] += 1
        plant.done.set()
        plant.join()
        status = daemon.peer.status
        quiet_since = time.time()
        wait_for(lambda: status().get("online") and _seconds(status()["time"]) > quiet_since + 5, 120)
        wait_for(lambda: not status()["spans_waiting"] and not status()["outbox_mqtt"], 120)
        daemon.stop()
        with contextlib.closing(sqlite3.connect(daemon.state_dir / "store.sqlite")) as db:
            assert not outbox.sizes(db)
            return done + _audit(db, influx, tap)


def _strike(victim, daemon, broker, influx, tap, chance):
    if victim == "daemon":
        daemon.kill()
        daemon.start(ready=chance.random() < 0.8)
    elif victim == "worker":
        with contextlib.suppress(psutil.NoSuchProcess, IndexError):
            chance.choice(wait_for(lambda: workers_of(daemon))).kill()
        daemon.wait_until_ready()  # three dead workers in one start would end it, for systemd to try again
    elif victim == "cable":
        tap.cut()
    else:
        server = broker if victim == "broker" else influx
        server.stop()
        time.sleep(chance.uniform(0, 1))
        server.start()
    assert daemon.process.poll() is None, daemon.log


def _audit(db, influx, tap):
    records = load_records(db)
    counts = Counter()
    points = defaultdict(set)
    for row in influx.rows("SELECT state, rms_g FROM bearing_state GROUP BY machine"):
        points[row["machine"]].add(row["time"] / 1e9)
    for sensor, record in records.items():
        assert len(points[sensor.machine]) == record.trend_points, f"{sensor}: a committed reading is not in InfluxDB"
        counts["readings committed and in InfluxDB"] += record.trend_points
    for topic, start in {
        (topic, float(body[6:].split(b",")[0])) for topic, body in tap.acknowledged if topic[6:] in BURSTS
    }:
        assert start in points[topic[6:]], f"the acknowledged burst of {topic} at {start} has no reading"
        counts["bursts acknowledged and read"] += 1

    delivered = {
        (body["id"], body["event"], _seconds(body["time"])) for body in tap.messages("alarm") if "repeat" not in body
    }
    stored = {(row["id"], row["event"]) for row in influx.rows("SELECT id, event FROM bearing_alarm")}
    for sensor in records:
        for event in (event for event in load_events(db, sensor) if isinstance(event, Alarm)):
            assert (event.id, event.event, event.time) in delivered, f"never delivered: {event}"
            assert (event.id, event.event) in stored, f"not in InfluxDB: {event}"
            counts["alarm events delivered"] += 1
    standing = {}
    for body in tap.messages("alarm"):
        slot = body["machine"], body["kind"]
        if body["event"] == "raised" and (slot, body["id"]) not in standing:
            assert not any(active for (other, _), active in standing.items() if other == slot), f"raised twice: {body}"
            standing[slot, body["id"]] = True
        elif not body["active"]:
            standing[slot, body["id"]] = False
    assert sum(slot == ("failing", "bearing") for slot, _ in standing) == 1
    assert not any(slot == ("sound", "bearing") for slot, _ in standing)
    counts["healthy states replaced in time"] = _audit_freshness(tap)
    return counts


def _audit_freshness(tap):
    """On every connection, each `healthy` is replaced before its `valid_until`, or the connection ends first."""
    checked = 0
    for connection in tap.connections:
        states = defaultdict(list)
        for topic, body, at in connection.published:
            if topic_matches_sub("bearing-monitor/state/#", topic):
                states[topic].append((body, at))
        if connection.ended - connection.began > 3:
            assert len(states) >= len(BURSTS) or connection is tap.connections[0], "states were not published again"
        for history in states.values():
            for (body, _), (_, replaced) in zip(history, [*history[1:], (None, connection.ended)], strict=True):
                if body["state"] == "healthy":
                    assert replaced <= _seconds(body["valid_until"]), f"outlived its time: {body}"
                    checked += 1
    return checked


def _seconds(text):
    return datetime.fromisoformat(text).timestamp()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--faults", type=int, default=240)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for name, count in run(Path(scratch), options.faults, options.seed).items():
            print(f"{count:7} {name}")
