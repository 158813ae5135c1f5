"""What the analysis of a span needs to know of its sensor."""

from dataclasses import dataclass
from pathlib import Path

from monitor.bearings import Bearing
from monitor.records import SensorId
from monitor.settings.condition import STOPPED_G
from monitor.settings.eemd import EemdEngine
from monitor.settings.root import Settings
from monitor.shipped import MODEL_SUFFIX, MODELS


@dataclass(frozen=True)
class Setup:
    """Speeds and counts are those of the sensor's own shaft."""

    bearings: tuple[Bearing, ...] = ()
    vanes: tuple[int, ...] = ()
    gear_teeth: tuple[int, ...] = ()
    line_hz: float | None = None
    range_rpm: tuple[float, float] | None = None
    site_model: Path | None = None
    window_share: float = 1.0
    eemd_engine: EemdEngine = "numba"
    general_model: Path = MODELS / f"general{MODEL_SUFFIX}"
    stopped_g: float = STOPPED_G

    @classmethod
    def of(cls, settings: Settings, name: SensorId) -> "Setup":
        machine = settings.machines[name.machine]
        sensor = machine.sensors[name.sensor]
        limits = machine.speed.range_rpm
        return cls(
            bearings=sensor.bearing,
            vanes=sensor.vanes,
            gear_teeth=sensor.gear_teeth,
            line_hz=machine.line_hz,
            range_rpm=(limits[0] * sensor.ratio, limits[1] * sensor.ratio) if limits else None,
            site_model=sensor.model,
            window_share=sensor.window_share,
            eemd_engine=settings.eemd.engine,
            stopped_g=settings.condition_of(name).stopped_g,
        )
