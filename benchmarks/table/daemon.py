"""Rows for the daemon through real Mosquitto and InfluxDB, in CPU time of all its processes."""

import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks import plain_pipeline
from benchmarks.plant import SPAN_S, drive, machines, site
from benchmarks.table.commands import command_seconds
from benchmarks.table.row import Row

SECONDS = 15


def cpu_seconds(count: int, rate: int = 12_000, report_seconds: list[float] | None = None, **sensor: str) -> float:
    """For 3 s of signal from each of `count` sensors."""
    bursts = {"block_s": SPAN_S, "every_s": 30} if sensor.get("mode") == "burst" else {}
    with site(machines(count, rate, **sensor)) as (daemon, _):
        time.sleep(1)  # the messages of the start are not counted
        load = drive(daemon, count, 30 if bursts else SECONDS, rate, **bursts)
        if report_seconds is not None:
            page = Path(daemon.folder, "plant.html")
            report_seconds.append(command_seconds("report", "-c", daemon.config, "-o", page, runs=1))
    assert load.status["spans_analysed"] == load.status["spans_received"], "spans were shed"
    return (load.main_cpu_s + load.worker_cpu_s) / load.signal_s * SPAN_S * count


def rows() -> Iterator[Row]:
    for rate in (12_000, 25_600, 51_200, 200_000):
        yield Row(
            "Daemon, streams", f"3 s of 1 sensor at {rate / 1000:g} kHz", *(cpu_seconds(n, rate) for n in (1, 10))
        )
    reports: list[float] = []
    bursts = [cpu_seconds(count, report_seconds=reports, mode="burst") for count in (100, 1000)]
    yield Row("Daemon, bursts", "3 s of 100 sensors", *bursts)
    yield Row("`report`", "100 sensors", *reports)
    peer = {"plain pipeline": 3 * SPAN_S * plain_pipeline.seconds_for_a_second()}
    with_model = (cpu_seconds(count, model=plain_pipeline.MODEL) for count in (3, 30))
    yield Row("Daemon with the CWRU model", "3 s of 3 sensors", *with_model, peer)
