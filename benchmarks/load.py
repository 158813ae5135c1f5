"""A simulated plant that feeds the real daemon through Mosquitto, and what that costs. The sensors share its cores."""

import contextlib
import gc
import math
import tempfile
import threading
import time
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import numpy as np
import psutil
from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.properties import VariableByteIntegers

from monitor.recordings.simulator import Damage, Machine, simulate
from monitor.records import Speed
from tests.daemon.harness import Daemon
from tests.servers import InfluxServer, Mosquitto
from tests.support import COMMAND, wait_for

SPAN_S = 3
RPM = 1750
_LOOP_S = 30  # of signal, which then repeats
FIRST_SEED = 7001  # no model was trained on these machines
_UNLIKE_MACHINES = 30
_FAULTS = ("outer_race", "inner_race", "rolling_element")
_SWING = 0.1  # of a varying speed, up and down once in each loop


@dataclass(frozen=True)
class Plant:
    """Each sensor sends `block_s` of signal in a binary message, all the time or once in `every_s`."""

    sensors: int
    rate: int = 12_000
    axes: int = 1
    sensors_a_machine: int = 1
    varying_speed: bool = False
    damaged_one_in: int | None = 10
    block_s: float = 0.25
    every_s: float | None = None
    staggered: bool = True
    settings: dict = field(default_factory=dict)  # of each sensor

    def machines(self):
        usual = {"rate": self.rate, "bearing": 6205, "payload": {"format": "binary", "axes": self.axes}}
        usual |= {"mode": "burst"} if self.every_s else {}
        machines = {}
        for n in range(self.sensors):
            number, place = divmod(n, self.sensors_a_machine)
            speed = {"topic": f"speed/{number}"} if self.varying_speed else {"rpm": RPM}
            machine = machines.setdefault(f"m{number}", {"speed": speed, "sensors": {}})
            machine["sensors"][f"s{place}"] = usual | self.settings | {"topic": f"plant/{n}"}
        return machines

    def name(self, n):
        return "m{}/s{}".format(*divmod(n, self.sensors_a_machine))

    def signal(self, n, damaged=False):
        damaged = damaged or bool(self.damaged_one_in and n % self.damaged_one_in == self.damaged_one_in // 2)
        return _signal(n % _UNLIKE_MACHINES, self.rate, self.axes, self.varying_speed, damaged)


def _rpm_at(seconds):
    return RPM * (1 + _SWING * np.sin(2 * np.pi * seconds / _LOOP_S))


@cache
def _signal(number, rate, axes, varying, damaged):
    times_s = np.arange(0, _LOOP_S + 0.1, 0.1)
    speed = Speed(times_s, _rpm_at(times_s) / 60, "tachometer") if varying else None
    damage = Damage(_FAULTS[number // 10], 3) if damaged else None
    machine = Machine(seed=FIRST_SEED + number, rpm=RPM)
    return np.stack([simulate(machine, _LOOP_S, rate, speed=speed, damage=damage, seed=n) for n in range(axes)], axis=1)


@dataclass(frozen=True)
class Load:
    wall_s: float
    main_cpu_s: float
    worker_cpu_s: float  # with the daemon's other processes
    written_kb: float  # for each reading in the second half of the run, when the first waveforms have been saved
    memory_mb: list[float]  # all processes, shared pages counted once
    latency_s: list[float]
    readings: Counter
    states: Counter  # each sensor's last
    status: dict

    @property
    def reading_s(self):
        return (self.main_cpu_s + self.worker_cpu_s) / self.readings.total()

    def line(self) -> str:
        counts = ", ".join(f"{self.status[f'spans_{fate}']} {fate}" for fate in ("received", "analysed", "shed"))
        late = f"; state after {np.percentile(self.latency_s, 99):.2f} s (99th percentile)" if self.latency_s else ""
        cpu_s = self.main_cpu_s + self.worker_cpu_s
        return (
            f"spans: {counts}; {max(self.memory_mb):.0f} MB; {cpu_s / self.wall_s:.2f} cores, "
            f"{self.main_cpu_s / cpu_s:.0%} in the main process; a reading costs {1000 * self.reading_s:.1f} ms and "
            f"writes {self.written_kb:.1f} kB{late}; {dict(self.states)}"
        )


@contextlib.contextmanager
def site(machines, command=COMMAND, **top):
    with (
        tempfile.TemporaryDirectory() as name,
        Mosquitto(Path(name, "mosquitto"), "allow_anonymous true\nmax_queued_messages 100000") as broker,
        InfluxServer(Path(name, "influxdb")) as influx,
        Daemon(Path(name), broker, machines, influx, command=command, **{"workers": None} | top) as daemon,
    ):
        yield daemon, influx


def family(daemon):
    main = psutil.Process(daemon.process.pid)
    return [main, *main.children(recursive=True)]


def memory_mb(daemon):
    return sum(process.memory_full_info().pss for process in family(daemon)) / 1e6


def _used(daemon):
    """CPU time of the main process and of the others."""
    main_s, *others_s = (sum(process.cpu_times()[:2]) for process in family(daemon))
    return np.array([main_s, sum(others_s)])


def run(plant, seconds, command=COMMAND, **top):
    with site(plant.machines(), command, **top) as (daemon, _):
        return drive(daemon, plant, seconds)


def drive(daemon, plant, seconds, fault_at_s=math.inf):
    """Costs count from the first message. From `fault_at_s` on, the first sensor is damaged."""
    for n in range(plant.sensors):
        plant.signal(n)
    memory, writes, over = [], [], threading.Event()

    def sample():
        memory.append(memory_mb(daemon))
        writes.append((time.time(), family(daemon)[0].io_counters().write_bytes))

    def keep_sampling():
        while not over.wait(3):
            sample()

    gc.disable()  # searching the states heard so far would hold up the sensors for seconds
    sample()
    threading.Thread(target=keep_sampling, daemon=True).start()
    before, started = _used(daemon), time.time()
    completed = _send(daemon.broker.port, plant, seconds, fault_at_s)
    expected, sent_at = sum(map(len, completed.values())), time.time()
    with contextlib.suppress(AssertionError):  # under overload, not every span gets a state
        wait_for(lambda: len(daemon.peer.heard) >= expected and len(_readings_since(daemon, started)) >= expected, 20)
    main_s, others_s = _used(daemon) - before
    over.set()
    gc.enable()
    sample()
    halfway, written = writes[(len(writes) - 1) // 2]
    written_kb = (writes[-1][1] - written) / max(len(_readings_since(daemon, halfway)), 1) / 1000
    arrivals, states = defaultdict(list), {}
    for name, state, at in _readings_since(daemon, started):
        arrivals[name].append(at)
        states[name] = state
    wall_s = max(sent_at, *(times[-1] for times in arrivals.values())) - started
    daemon.stop()
    status = wait_for(lambda: daemon.peer.status().get("stopped") and daemon.peer.status())
    whole = all(len(arrivals[name]) == len(completed[name]) for name in completed)
    latency_s = [b - a for name in completed if whole for a, b in zip(completed[name], arrivals[name], strict=True)]
    readings = Counter({name: len(arrivals[name]) for name in completed})
    return Load(wall_s, main_s, others_s, written_kb, memory, latency_s, readings, Counter(states.values()), status)


def _readings_since(daemon, started):
    heard = (each for each in list(daemon.peer.heard) if "/state/" in each[0] and each[2] > started)
    return [(topic.split("/state/")[1], body["state"], at) for topic, body, at in heard if body["rms_g"]]


def _send(port, plant, seconds, fault_at_s):
    """Gives the times at which each sensor's spans were complete."""
    every_s, size = plant.every_s or plant.block_s, round(plant.rate * plant.block_s)
    blocks_a_span, blocks_a_loop = max(1, round(SPAN_S / plant.block_s)), round(_LOOP_S / plant.block_s)
    spread_s = every_s * blocks_a_span if plant.staggered else 0
    client = Client(CallbackAPIVersion.VERSION2)
    client.connect("127.0.0.1", port, keepalive=0)
    rounds = round(seconds / every_s) // blocks_a_span * blocks_a_span
    first_s = np.arange(plant.sensors) // plant.sensors_a_machine * plant.sensors_a_machine * spread_s / plant.sensors
    due_s = (first_s[:, None] + every_s * np.arange(rounds)).ravel()
    client.socket().setblocking(True)
    completed, started, unsent = defaultdict(list), time.time(), bytearray()
    for index in np.argsort(due_s, kind="stable").tolist():
        n, sent = divmod(index, rounds)
        if (wait_s := started + due_s[index] - time.time()) > 0 or len(unsent) > 1e6:
            client.socket().sendall(unsent)
            unsent.clear()
            time.sleep(max(wait_s, 0.005))
        machine, place = divmod(n, plant.sensors_a_machine)
        block = (sent + machine // _UNLIKE_MACHINES * blocks_a_span) % blocks_a_loop
        if plant.varying_speed and not place:
            unsent += _publication(f"speed/{machine}", b'{"rpm": %.2f}' % _rpm_at((block + 1) * plant.block_s))
        signal = plant.signal(n, damaged=n == 0 and due_s[index] > fault_at_s)
        unsent += _publication(f"plant/{n}", signal[block * size : (block + 1) * size].tobytes())
        if (sent + 1) % blocks_a_span == 0:
            completed[plant.name(n)].append(time.time())
    client.socket().sendall(unsent)
    client.disconnect()
    return completed


def _publication(topic, payload):
    """At QoS 0. A client library would take a twentieth of the cores, which real sensors do not."""
    body = len(topic).to_bytes(2) + topic.encode() + payload
    return b"\x30" + VariableByteIntegers.encode(len(body)) + body
