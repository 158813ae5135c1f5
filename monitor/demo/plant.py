"""Three simulated machines, each sending a burst every hour. The pump's bearing wears out over three days."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from monitor.recordings.simulator import Damage, Machine, simulate
from monitor.records import Block, SensorId, Speed
from monitor.settings.root import Settings
from monitor.streams.encoding import SampleEncoder, SpeedEncoder

HOURS = 72
FAILING = SensorId("pump-1", "drive-end")

_RATE = 12000
_BURST_S = 3.0
_MACHINES = {
    "pump-1": Machine(seed=11, rpm=1750, impostors={"blade_pass": 0.5}),
    "fan-2": Machine(seed=12, rpm=1450, impostors={"imbalance": 0.3, "mains": 0.3}),
    "conveyor-3": Machine(seed=13, rpm=1200, impostors={"gear_mesh": 0.8}),
}
_ON_A_DRIVE = "conveyor-3"


def machine_settings() -> dict[str, Any]:
    return {
        name: {
            "speed": {"topic": f"plant/{name}/tach"} if name == _ON_A_DRIVE else {"rpm": machine.rpm},
            "sensors": {
                "drive-end": {"topic": f"plant/{name}/drive-end", "rate": _RATE, "bearing": 6205, "mode": "burst"}
            },
        }
        for name, machine in _MACHINES.items()
    }


def messages(settings: Settings, hour: int, time: float) -> Iterator[tuple[str, bytes]]:
    for sensor, (machine_settings, sensor_settings) in settings.sensors().items():
        machine = _MACHINES[sensor.machine]
        speed = Speed.constant(machine.rpm)
        if sensor.machine == _ON_A_DRIVE:
            speed = Speed.constant(machine.rpm * (1 + 0.03 * np.sin(hour / 4)), "tachometer")
        damage = Damage("outer_race", severity=5).grown(hour / HOURS, onset=0.45) if sensor == FAILING else None
        samples = simulate(machine, _BURST_S, _RATE, speed=speed, damage=damage, seed=hour)
        yield from SpeedEncoder(machine_settings.speed).messages(time, _BURST_S, speed)
        yield from SampleEncoder(sensor_settings).messages(Block(time, _RATE, samples[None]))
