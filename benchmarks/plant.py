"""The daemon under load, through real Mosquitto and InfluxDB.

python -m benchmarks.plant [streams together busy full bursts many overload backlog soak]
"""

import contextlib
import sqlite3
import sys
import time
from dataclasses import replace

import numpy as np

from benchmarks.load import FIRST_SEED, RPM, SPAN_S, Plant, drive, family, memory_mb, run, site
from benchmarks.table.commands import command_seconds
from benchmarks.table.stored import copy_rows
from monitor.recordings.simulator import Machine, simulate
from monitor.records import SensorId
from monitor.store import outbox
from tests.daemon.harness import T0
from tests.daemon.signals import send_burst
from tests.support import wait_for


def streams():
    """Long enough for the store to file its journal and to save every sensor's memory."""
    return f"64 streams, 600 s: {run(Plant(64), 600).line()}"


def together():
    return f"64 streams starting together, 60 s: {run(Plant(64, staggered=False), 60).line()}"


def busy():
    return f"500 streams, 300 s: {run(Plant(500), 300).line()}"


def full():
    return f"600 streams, 600 s: {run(Plant(600), 600).line()}"


def bursts():
    return f"1000 sensors, a burst a minute: {run(Plant(1000, block_s=SPAN_S, every_s=60), 120).line()}"


def many(count=5000):
    """One sensor learns its baseline from a day of bursts, and all get a copy. Then each sends a burst."""
    plant = Plant(count, damaged_one_in=None, block_s=SPAN_S, every_s=60)
    with site(replace(plant, sensors=1, settings={"payload": {}}).machines()) as (daemon, _):
        for hour in range(30):
            burst = simulate(Machine(seed=FIRST_SEED, rpm=RPM), seed=hour)
            daemon.peer.send(burst, time.time() - 3600 * (30 - hour), topic="plant/0", block=len(burst))
        wait_for(lambda: len(daemon.peer.states()) == 30)
        assert daemon.peer.states()[-1]["baseline_progress"] == 1
        daemon.stop()
        with contextlib.closing(sqlite3.connect(daemon.state_dir / "store.sqlite")) as db, db:
            others = [SensorId(*plant.name(n).split("/")) for n in range(1, count)]
            copy_rows(db, SensorId("m0", "s0"), others, ("sensors", "spectral_memories"))
        daemon.settings["machines"] = plant.machines()
        daemon.write()
        started = time.perf_counter()
        daemon.start()
        ready_s = time.perf_counter() - started
        wait_for(lambda: len(daemon.peer.heard) > count)
        ready_mb, status_s = memory_mb(daemon), command_seconds("status", "-c", daemon.config, runs=1)
        load = drive(daemon, plant, plant.every_s)
        assert all(state["baseline_progress"] == 1 for state in daemon.peer.states()[-count:])
    return (
        f"{count} burst sensors: ready in {ready_s:.1f} s, in {ready_mb:.0f} MB; status {status_s:.1f} s; {load.line()}"
    )


def overload(seconds=300):
    """One worker with a site model, so that five times its capacity is a load that this computer can also send."""
    plant = Plant(60, damaged_one_in=None, block_s=1, settings={"model": "cwru-eemd-gbdbn"})
    alone = run(plant, 6, workers=1)  # a worker that never idles is faster than one that does
    count = round(6 * SPAN_S * alone.readings.total() / alone.worker_cpu_s)  # with a margin: it is checked below
    plant = replace(plant, sensors=count)
    with site(plant.machines(), workers=1) as (daemon, _):
        started = time.time()
        load = drive(daemon, plant, seconds, fault_at_s=seconds / 2)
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
    with site(Plant(40, settings={"mode": "burst", "payload": {}}).machines()) as (daemon, influx):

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
    plant = Plant(count, 6000, settings={"mode": "burst", "payload": {"unit": "mg"}})
    with site(plant.machines(), captures_mb=2, store_mb=20) as (daemon, _):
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
    scenarios = {each.__name__: each for each in (streams, together, busy, full, bursts, many, overload, backlog, soak)}
    for name in sys.argv[1:] or scenarios:
        print(scenarios[name](), flush=True)
