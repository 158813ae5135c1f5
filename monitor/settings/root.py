"""The whole configuration."""

import difflib
import socket
from pathlib import Path
from typing import Self

from pydantic import Field, PositiveFloat, PositiveInt, ValidationError, model_validator

from monitor.errors import BadInput
from monitor.records import SensorId
from monitor.settings.base import Duration, LocalPath, Section
from monitor.settings.condition import ConditionSettings
from monitor.settings.eemd import EemdSettings
from monitor.settings.machine import MachineSettings, Name, SensorSettings
from monitor.settings.notify import Receivers
from monitor.settings.services import InfluxSettings, MqttSettings

LABELS = ("description", "area", "criticality", "direction")


class Settings(Section):
    mqtt: MqttSettings = MqttSettings()
    influxdb: InfluxSettings | None = None
    notify: Receivers = ()
    state_dir: LocalPath
    instance: Name = Field(default_factory=socket.gethostname)
    store_mb: PositiveFloat = 2000
    captures_mb: PositiveFloat = 1000
    workers: PositiveInt | None = None  # by default, one a usable core
    analysis_timeout: Duration | None = None  # a worker that takes longer over one span is replaced
    cluster: str | None = None
    catalogue: LocalPath | None = None
    eemd: EemdSettings = EemdSettings()
    condition: ConditionSettings = ConditionSettings()
    machines: dict[Name, MachineSettings] = Field(min_length=1)

    @model_validator(mode="after")
    def _no_machine_left_unwatched(self) -> Self:
        unassigned = [name for name, machine in self.machines.items() if not machine.instance]
        if 0 < len(unassigned) < len(self.machines):
            raise BadInput(f"some machines name an instance, so all must. None would watch: {', '.join(unassigned)}.")
        for sensor in self.sensors():
            try:
                self.condition_of(sensor)
            except ValidationError as error:
                raise BadInput(f"{sensor}: {error.errors()[0]['msg'].removeprefix('Value error, ')}") from None
        return self

    def sensors(self) -> dict[SensorId, tuple[MachineSettings, SensorSettings]]:
        return {
            SensorId(machine_name, name): (machine, sensor)
            for machine_name, machine in self.machines.items()
            for name, sensor in machine.sensors.items()
        }

    def select(self, name: str) -> list[SensorId]:
        """The sensor that MACHINE/SENSOR names, or all those of MACHINE."""
        found = [sensor for sensor in self.sensors() if name in (str(sensor), sensor.machine)]
        if not found:
            close = difflib.get_close_matches(name, [*self.machines, *map(str, self.sensors())], n=5, cutoff=0)
            raise BadInput(f'"{name}" is not in the configuration. Nearest: {", ".join(close)}.')
        return found

    def sensor(self, name: str) -> SensorId:
        found = self.select(name)
        if len(found) > 1:
            raise BadInput(f'"{name}" has several sensors. Name one: {", ".join(map(str, found))}.')
        return found[0]

    def condition_of(self, sensor: SensorId) -> ConditionSettings:
        machine = self.machines[sensor.machine]
        nearer = machine.condition, machine.sensors[sensor.sensor].condition
        return self.condition.for_nameplate(machine.power_kw, machine.foundation, *nearer)

    def labels_of(self, sensor: SensorId) -> dict[str, str | None]:
        """None for each that is not given. Any name is taken, since an alarm can outlive its sensor's settings."""
        machine = self.machines.get(sensor.machine)
        own = machine.sensors.get(sensor.sensor) if machine else None
        return {label: getattr(own if label == "direction" else machine, label, None) for label in LABELS}

    def folder_of(self, machine: str) -> Path:
        """Where the daemon that watches this machine keeps its state."""
        instance = self.machines[machine].instance
        return self.state_dir / f"instance-{instance}" if instance else self.state_dir

    def for_instance(self, name: str | None) -> "Settings":
        """What one daemon runs: its share of the machines, and its own folder as `state_dir`."""
        name = name or self.instance
        named = sorted({machine.instance for machine in self.machines.values() if machine.instance})
        if not named and name != self.instance:
            raise BadInput(f'No machine has "instance: {name}". Assign machines to it, or leave out --instance.')
        if named and name not in named:
            raise BadInput(f'No machine has "instance: {name}". Choose one with --instance: {", ".join(named)}.')
        machines = {key: machine for key, machine in self.machines.items() if machine.instance in (None, name)}
        folder = self.folder_of(next(iter(machines)))
        return self.model_copy(update={"instance": name, "machines": machines, "state_dir": folder})
