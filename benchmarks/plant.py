"""The daemon under load, through real Mosquitto and InfluxDB. The simulated sensors share its two cores.

python -m benchmarks.plant [together staggered bursts overload backlog soak]
"""

import contextlib
import sqlite3
import sys
import tempfile
import threading
import time
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import psutil

from monitor.recordings.simulator import Damage, Machine, simulate
from monitor.store import outbox
from tests.daemon.harness import T0, Daemon, workers_of
from tests.daemon.signals import send_burst
from tests.servers import InfluxServer, Mosquitto
from tests.support import wait_for

SPAN_S = 3
BLOCK_S = 0.25


@dataclass(frozen=True)
class Load:
    signal_s: float  # analysed
    wall_s: float
    main_cpu_s: float
    worker_cpu_s: float
    memory_mb: list[float]  # all processes, shared pages counted once, every second
    latency_s: list[float]
    readings: Counter
    status: dict

    def line(self) -> str:
        counts = ", ".join(f"{self.status[f'spans_{fate}']} {fate}" for fate in ("received", "analysed", "shed"))
        late = f"; state after {np.percentile(self.latency_s, 99):.2f} s (99th percentile)" if self.latency_s else ""
        outside = self.main_cpu_s / (self.main_cpu_s + self.worker_cpu_s)
        cores = (self.main_cpu_s + self.worker_cpu_s) / self.wall_s
        return (
            f"spans: {counts}; {max(self.memory_mb):.0f} MB; {cores:.2f} cores, {outside:.0%} outside the workers{late}"
        )


def machines(count, rate=12000, **sensor):
    usual = {"rate": rate, "bearing": 6205, "payload": {"format": "binary"}} | sensor
    return {f"m{n}": {"speed": {"rpm": 1750}, "sensors": {"s": usual | {"topic": f"plant/{n}"}}} for n in range(count)}


@contextlib.contextmanager
def site(settings, **top):
    with (
        tempfile.TemporaryDirectory() as name,
        Mosquitto(Path(name, "mosquitto"), "allow_anonymous true\nmax_queued_messages 100000") as broker,
        InfluxServer(Path(name, "influxdb")) as influx,
        Daemon(Path(name), broker, settings, influx, **{"workers": None} | top) as daemon,
    ):
        yield daemon, influx


def family(daemon):
    main = psutil.Process(daemon.process.pid)
    return [main, *main.children(recursive=True)]


def cpu_s(processes):
    return sum(sum(process.cpu_times()[:2]) for process in processes)


def drive(daemon, count, seconds, rate=12000, block_s=BLOCK_S, every_s=None, staggered=True, fault_at_s=None):
    """Each sensor sends `block_s` of signal every `every_s`, for `seconds`."""
    every_s = every_s or block_s
    size, blocks_a_span = round(rate * block_s), max(1, round(SPAN_S / block_s))
    sound = [simulate(Machine(seed=n, rpm=1750), 20, rate) for n in range(4)]
    damaged = simulate(Machine(seed=0, rpm=1750), 20, rate, damage=Damage("outer_race", 3))
    spread_s = every_s * blocks_a_span if staggered else 0
    rounds = round(seconds / every_s) // blocks_a_span * blocks_a_span
    schedule = sorted((spread_s * n / count + k * every_s, n, k) for n in range(count) for k in range(rounds))
    completed, memory_mb, over = defaultdict(list), [], threading.Event()

    def sample_memory():
        while not over.wait(1):
            memory_mb.append(sum(process.memory_full_info().pss for process in family(daemon)) / 1e6)

    threading.Thread(target=sample_memory, daemon=True).start()
    main, workers = family(daemon)[:1], workers_of(daemon)
    before, started = (cpu_s(main), cpu_s(workers)), time.time()
    for due, n, k in schedule:
        time.sleep(max(0.0, started + due - time.time()))
        source = damaged if n == 0 and fault_at_s and due > fault_at_s else sound[n % 4]
        first = (k * size + 997 * n + 13 * (k * size // (len(source) - size))) % (len(source) - size)
        daemon.peer.client.publish(f"plant/{n}", source[first : first + size].tobytes())
        if (k + 1) % blocks_a_span == 0:
            completed[f"m{n}"].append(time.time())
    expected, sent_at = sum(map(len, completed.values())), time.time()
    with contextlib.suppress(AssertionError):  # under overload, not every span gets a state
        wait_for(lambda: len(daemon.peer.heard) >= expected and len(daemon.peer.states()) >= expected, 20)
    arrivals = defaultdict(list)
    for topic, body, at in list(daemon.peer.heard):
        if "/state/" in topic and body["rms_g"]:
            arrivals[body["machine"]].append(at)
    wall_s = max(sent_at, *(times[-1] for times in arrivals.values())) - started
    used = cpu_s(main) - before[0], cpu_s(workers) - before[1]
    time.sleep(1)
    over.set()
    daemon.stop()
    status = wait_for(lambda: daemon.peer.status().get("stopped") and daemon.peer.status())
    whole = all(len(arrivals[name]) == len(completed[name]) for name in completed)
    latency_s = (
        [b - a for name in completed for a, b in zip(completed[name], arrivals[name], strict=True)] if whole else []
    )
    readings = Counter({name: len(arrivals[name]) for name in completed})
    return Load(SPAN_S * readings.total(), wall_s, *used, memory_mb, latency_s, readings, status)


def streams(count, seconds, rate=12000, **options):
    with site(machines(count, rate)) as (daemon, _):
        return drive(daemon, count, seconds, rate, **options)


def together():
    return f"64 streams starting together, 60 s: {streams(64, 60, staggered=False).line()}"


def staggered():
    return "\n".join(
        f"64 streams, staggered, 60 s, {block_s} s a message: {streams(64, 60, block_s=block_s).line()}"
        for block_s in (BLOCK_S, 0.1)
    )


def bursts(count=1000, every_s=60, seconds=120):
    with site(machines(count, mode="burst")) as (daemon, _):
        load = drive(daemon, count, seconds, block_s=SPAN_S, every_s=every_s)
    return f"{count} sensors, a burst every {every_s} s: {load.line()}"


def overload(seconds=300):
    """One worker with a site model, so that five times its capacity is a load that this computer can also send."""
    model = {"model": "cwru-eemd-gbdbn"}
    with site(machines(60, **model), workers=1) as (daemon, _):
        busy = drive(daemon, 60, 6, block_s=1)  # a worker that never idles is faster than one that does
    count = round(6 * busy.signal_s / busy.worker_cpu_s)  # with a margin, since the true factor is checked below
    with site(machines(count, **model), workers=1) as (daemon, _):
        started = time.time()
        load = drive(daemon, count, seconds, block_s=1, fault_at_s=seconds / 2)
        alarms = [(body["machine"], at) for topic, body, at in daemon.peer.heard if "/alarm/" in topic]
    status, memory = load.status, load.memory_mb
    assert status["spans_received"] == status["spans_analysed"] + status["spans_shed"] == count * (seconds // SPAN_S)
    assert status["spans_received"] >= 5 * status["spans_analysed"], "the load was not five times the capacity"
    assert [name for name, _ in alarms] == ["m0"], alarms
    fifths = ", ".join(f"{max(part):.0f}" for part in np.array_split(memory, 5))
    return (
        f"{count} streams on one worker, {seconds} s: {load.line()}; MB by fifths: {fifths}; readings a sensor: "
        f"{min(load.readings.values())} to {max(load.readings.values())}; "
        f"new fault alarmed after {alarms[0][1] - started - seconds / 2:.0f} s"
    )


def backlog(sensors=50, hours=24):
    """Alarm delays with InfluxDB down, and while a day of 3 s readings drains."""
    with site(machines(40, mode="burst", payload={})) as (daemon, influx):

        def alarm_delay_s(n):
            for hour in range(3):
                send_burst(daemon.peer, T0 + 3600 * hour, 3.0, topic=f"plant/{n}")
            sent = time.time()
            wait_for(lambda: daemon.peer.alarms(f"m{n}/"))
            return next(at for topic, _, at in daemon.peer.heard if f"/alarm/m{n}/" in topic) - sent

        influx.stop()
        down = [alarm_delay_s(n) for n in range(10)]
        daemon.stop()
        with contextlib.closing(sqlite3.connect(daemon.state_dir / "store.sqlite")) as db, db:
            waiting = (item.payload for item in outbox.batch(db, "influx", "trend", 99))
            real = next(payload for payload in waiting if b"bearing_state" in payload)
            state, latest = (line.split(b" ", 1)[1].rsplit(b" ", 1)[0] for line in real.splitlines())
            for n in range(sensors * hours * 1200):
                tags, moment = b"machine=old%d,sensor=s" % (n % sensors), T0 + n // sensors * 3
                lines = b"bearing_state,%s %s %d\nbearing_latest,%s %s %d"
                lines %= (tags, state, moment * 1e9, tags, latest, moment // 60 * 60e9)
                outbox.add(db, "influx", "trend", lines)
        size_mb = (daemon.state_dir / "store.sqlite").stat().st_size / 1e6
        influx.start()
        daemon.start()
        started, draining = time.time(), []
        while daemon.peer.status()["outbox_influx"] > 100 and time.time() < started + 1800:
            draining += [alarm_delay_s(10 + len(draining))] if len(draining) < 30 else []
            time.sleep(3)
        drained_s = time.time() - started
        stored = influx.rows("SELECT count(rms_g) FROM bearing_state WHERE machine =~ /^old/")[0]["count"]
        assert stored == sensors * hours * 1200, stored
    return (
        f"From last burst sent to alarm heard: at most {max(down):.2f} s with InfluxDB down, and {max(draining):.2f} s "
        f"while {stored} points ({size_mb:.0f} MB) drained in {drained_s:.0f} s"
    )


def soak(readings=100_000, count=10):
    """Short bursts, ten simulated minutes apart, as fast as they are read; with caps that the run reaches."""
    marks = []
    source = simulate(Machine(seed=1, rpm=1750), 30, 6000)
    with site(machines(count, 6000, mode="burst", payload={"unit": "mg"}), captures_mb=2, store_mb=20) as (daemon, _):
        heard = 0
        for n in range(readings):
            samples = (1000 * source[n * 131 % 170_000 :][:3000]).astype(int).tolist()
            daemon.peer.client.publish(
                f"plant/{n % count}", f'{{"t": {T0 - 1e7 + n // count * 600}, "samples": {samples}}}', 1
            )
            while heard < n - 200:
                time.sleep(0.02)
                while daemon.peer.heard:
                    heard += "/state/" in daemon.peer.heard.pop()[0]
            if (n + 1) % (readings // 5) == 0:
                processes = family(daemon)
                disk = sum(path.stat().st_size for path in list(daemon.state_dir.rglob("*")) if path.exists())
                memory = sum(process.memory_full_info().pss for process in processes)
                marks.append(
                    f"{memory / 1e6:.0f} MB, {sum(p.num_fds() for p in processes)} files, {disk / 1e6:.0f} MB on disk"
                )
    return f"{readings} readings, by fifths: {'; '.join(marks)}"


if __name__ == "__main__":
    scenarios = {each.__name__: each for each in (together, staggered, bursts, overload, backlog, soak)}
    for name in sys.argv[1:] or scenarios:
        print(scenarios[name](), flush=True)
