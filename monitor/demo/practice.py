"""Simulated recordings of a machine. One of its bearings wears out in a week, and is replaced."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np

from monitor.bearings.catalogue import look_up
from monitor.errors import BadInput
from monitor.recordings.simulator import Damage
from monitor.recordings.simulator.machine_sets import MachineSet
from monitor.sampling.spans import span_seconds
from monitor.settings.machine import MachineSettings

_RATE = 12000
_BURSTS, _INTERVAL = 48, timedelta(hours=3)
_AFTER_REPAIR = 3
_WORN_OUT = Damage("inner_race", severity=4)


def write_recordings(folder: Path, settings: MachineSettings) -> str:
    """A folder of NumPy files for each sensor, named by their times in UTC. Returns the sensor whose bearing wears."""
    if not settings.speed.rpm:
        raise BadInput("To simulate this machine, give its nameplate speed, as in speed: {rpm: 1480}.")
    sensors = settings.sensors
    parts = {
        name: replace(own.parts(name), bearings=own.bearing or (look_up("6205"),)) for name, own in sensors.items()
    }
    machine = MachineSet(1, settings.speed.rpm, settings.line_hz or 50.0, parts)
    worn = max(reversed(sensors), key=lambda name: bool(sensors[name].bearing))
    lengths_s = {name: span_seconds(machine.rpm * own.ratio / 60) for name, own in sensors.items()}
    for seed, (subfolder, name, time, damage) in enumerate(_bursts(lengths_s, worn, datetime.now(UTC))):
        (folder / subfolder).mkdir(parents=True, exist_ok=True)
        rate = sensors[name].rate or _RATE
        samples = machine.record(name, seed, damage=damage, seconds=lengths_s[name], rate=rate)
        np.savez(folder / subfolder / f"{time:%Y%m%dT%H%M%S}.npz", accel_g=samples, sample_rate=rate)
    return worn


def _bursts(
    lengths_s: Mapping[str, float], worn: str, now: datetime
) -> Iterator[tuple[str, str, datetime, Damage | None]]:
    first = now - timedelta(minutes=5) - (_BURSTS - 1) * _INTERVAL
    for number in range(_BURSTS):
        for name in lengths_s:
            damage = _WORN_OUT.grown(number / _BURSTS, onset=0.55) if name == worn else None
            yield name, name, first + number * _INTERVAL, damage
    for number in range(_AFTER_REPAIR):
        yield f"{worn}-repaired", worn, now + number * timedelta(seconds=lengths_s[worn] + 1), None
