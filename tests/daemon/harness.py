"""The real daemon as a process, and a client that plays both sensor and subscriber."""

import json
import signal
import subprocess
import threading
import time
from pathlib import Path

import numpy as np
import psutil
import yaml
from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

from tests.support import COMMAND, wait_for

T0 = 1767225600.0
TOPIC = "plant/pump/drive-end"


def one_pump(speed=None, **sensor):
    """The `machines` section for pump/drive-end, a 6205 sampled at 12 kHz."""
    settings = {"topic": TOPIC, "rate": 12000, "bearing": 6205} | sensor
    return {"pump": {"speed": speed or {"rpm": 1750}, "sensors": {"drive-end": settings}}}


def workers_of(daemon):
    """Workers are the children of the fork server."""
    return [worker for child in psutil.Process(daemon.process.pid).children() for worker in child.children()]


class Peer:
    """Hears all that the daemon publishes, through broker restarts."""

    def __init__(self, port, prepare=None):
        self.heard = []
        self._subscribed = threading.Event()
        self.client = Client(CallbackAPIVersion.VERSION2)
        self.client.reconnect_delay_set(0.1, 0.2)
        self.client.on_connect = lambda client, *_: client.subscribe("bearing-monitor/#", 1)
        self.client.on_subscribe = lambda *_: self._subscribed.set()
        self.client.on_message = lambda _, __, message: self.heard.append(
            (message.topic, json.loads(message.payload or "null"), time.time())
        )
        if prepare:
            prepare(self.client)
        self.client.connect("127.0.0.1", port)
        self.client.loop_start()
        assert self._subscribed.wait(30)

    def messages(self, prefix):
        return [body for topic, body, _ in list(self.heard) if body and topic.startswith(f"bearing-monitor/{prefix}")]

    def states(self, sensor=""):
        return self.messages(f"state/{sensor}")

    def alarms(self, sensor=""):
        """Events, without the repeats that follow each connection."""
        return [alarm for alarm in self.messages(f"alarm/{sensor}") if not alarm.get("repeat")]

    def status(self):
        return (self.messages("status/") or [{}])[-1]

    def publish(self, topic, payload, retain=False):
        body = payload if isinstance(payload, bytes | str) else json.dumps(payload)
        wait_for(self.client.is_connected)
        self.client.publish(topic, body, qos=1, retain=retain).wait_for_publish(30)

    def send(self, samples, start=T0, rate=12000, topic=TOPIC, block=6000):
        """Default JSON messages. Returns the time that follows the last sample."""
        for first in range(0, len(samples), block):
            values = np.round(samples[first : first + block].astype(float), 6).tolist()
            self.publish(topic, {"t": start + first / rate, "rate": rate, "samples": values})
        return start + len(samples) / rate

    def close(self):
        self.client.disconnect()
        self.client.loop_stop()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()


class Daemon:
    """`with Daemon(tmp_path, broker, one_pump(), influx) as daemon:` gives it ready, with `daemon.peer`."""

    def __init__(self, folder, broker, machines, influx=None, *, command=COMMAND, peer=None, **top):
        self.folder, self.broker, self.command, self.peer = Path(folder), broker, command, peer
        self.folder.mkdir(parents=True, exist_ok=True)
        self.config, self.state_dir = self.folder / "config.yaml", self.folder / "state"
        self.settings = {"mqtt": {"host": "127.0.0.1", "port": broker.port}, "workers": 1, "machines": machines}
        if influx:
            self.settings["influxdb"] = {"url": influx.url, "database": influx.database}
        self.settings |= top
        self.process = None
        self.write()

    def write(self):
        self.config.write_text(yaml.safe_dump(self.settings, allow_unicode=True, sort_keys=False))

    @property
    def log(self):
        return (self.folder / "daemon.log").read_text()

    def start(self, *arguments, ready=True, **options):
        if ready:
            self.peer = self.peer or Peer(self.broker.port)
        self._started = time.time()
        with (self.folder / "daemon.log").open("ab") as log:
            line = [*self.command, "run", "-c", self.config, *arguments]
            self.process = subprocess.Popen(line, stderr=log, cwd=self.folder, **options)
        if ready:
            self.wait_until_ready()
        return self

    def wait_until_ready(self):
        started = self._started

        def online():
            assert self.process.poll() is None, self.log
            fresh = (body for topic, body, at in list(self.peer.heard) if "/status/" in topic and at > started)
            return any(body["online"] and body["uptime_s"] < time.time() - started for body in fresh)

        wait_for(online, 240)

    def stop(self):
        self.process.send_signal(signal.SIGTERM)
        assert self.process.wait(60) == 0, self.log
        assert "Traceback" not in self.log, self.log

    def kill(self):
        self.process.kill()
        self.process.wait()

    def __enter__(self):
        try:
            return self if self.process else self.start()
        except BaseException as error:
            self.__exit__(error)
            raise

    def __exit__(self, failure, *_):
        if self.process:
            self.kill()
            if failure:
                print(self.log)
        if self.peer:
            self.peer.close()
