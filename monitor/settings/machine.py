"""Machines and their sensors."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, PositiveFloat, PositiveInt, model_validator

from monitor.errors import BadInput
from monitor.settings.base import Duration, Section, Topic, folder_of
from monitor.settings.bearing import Bearings
from monitor.settings.condition import ConditionSettings
from monitor.settings.payload import AnySpelling, PayloadSettings
from monitor.settings.speed import SpeedSettings
from monitor.shipped import find_model

MAX_NAME_LENGTH = 100


def _topic_level(name: str) -> str:
    if not name.strip() or len(name) > MAX_NAME_LENGTH or not name.isprintable() or set(name) & set("/+#\\"):
        raise BadInput(
            f"{name!r} cannot be part of an MQTT topic and an InfluxDB tag. "
            f"Use 1 to {MAX_NAME_LENGTH} printable characters, without / + # or \\."
        )
    return name


Name = Annotated[str, AfterValidator(_topic_level)]
Counts = Annotated[tuple[PositiveInt, ...], BeforeValidator(lambda n: n if isinstance(n, list | tuple) else [n])]
ModelPath = Annotated[Path, AfterValidator(lambda name, info: find_model(name, folder_of(info)))]


class SensorSettings(Section):
    topic: Topic
    rate: PositiveFloat | None = None
    bearing: Bearings = ()
    ratio: PositiveFloat = 1.0  # turns of the sensor's shaft for one turn of the shaft that `speed` gives
    vanes: Counts = ()
    gear_teeth: Counts = ()
    model: ModelPath | None = None
    window_share: float = Field(1.0, gt=0, le=1)  # of each span's windows, those that the site model sees
    mode: Annotated[Literal["stream", "burst"], AnySpelling] = "stream"
    silent_after: Duration | None = None  # by default it follows the sensor's own pace
    payload: PayloadSettings = PayloadSettings()
    condition: ConditionSettings = ConditionSettings()

    @model_validator(mode="after")
    def _mode_follows_the_payload(self) -> Self:
        if self.payload.bursts_only and self.mode == "stream":
            if "mode" in self.model_fields_set:
                raise BadInput("this payload always comes in bursts. Leave out mode, or write mode: burst.")
            object.__setattr__(self, "mode", "burst")
        return self


class MachineSettings(Section):
    speed: SpeedSettings = SpeedSettings()
    line_hz: PositiveFloat | None = None
    instance: Name | None = None  # the daemon that watches it, when several share the file
    condition: ConditionSettings = ConditionSettings()
    sensors: dict[Name, SensorSettings] = Field(min_length=1)
