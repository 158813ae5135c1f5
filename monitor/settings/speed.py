"""Where a machine's shaft speed comes from."""

from typing import Annotated, Literal, Self

from pydantic import Field, PositiveFloat, model_validator

from monitor.errors import BadInput
from monitor.settings.base import Duration, Section, Topic
from monitor.settings.payload import AnySpelling, FieldPath, Layout, OptionalField, TimeUnit

_USUAL_FIELDS = {"rpm": "rpm", "hz": "hz", "electrical_hz": "hz", "pulse_times": "pulses", "pulse_train": "samples"}


class SpeedSettings(Section):
    rpm: PositiveFloat | None = None  # beside a topic, it stands in while the tachometer is dead
    topic: Topic | None = None
    range_rpm: tuple[PositiveFloat, PositiveFloat] | None = None  # to estimate the speed from the vibration

    kind: Annotated[Literal["rpm", "hz", "electrical_hz", "pulse_times", "pulse_train"], AnySpelling] = "rpm"
    field: FieldPath | None = None
    time: OptionalField = "t"
    time_unit: TimeUnit = "auto"
    scale: PositiveFloat = 1.0  # for drives that send, say, tenths of a hertz
    poles: int | None = Field(None, ge=2, multiple_of=2)
    slip: float = Field(0.0, ge=0, lt=0.3)  # a share of synchronous speed
    pulses_per_turn: float = Field(1.0, ge=1e-3, le=1e5)
    rate: PositiveFloat | None = None  # of a sampled pulse train
    payload: Layout = Layout()  # likewise

    on_change: bool = False  # silence means no change
    stale_after: Duration | None = None  # by default it follows the source's own pace
    wait: Duration = 10.0  # the longest that a span waits for its speed

    @property
    def value_field(self) -> str:
        return self.field or _USUAL_FIELDS[self.kind]

    @property
    def train_payload(self) -> Layout:
        """`payload`, with `field` and the time's keys as they are given for the other kinds."""
        given = {key: getattr(self, key) for key in self.model_fields_set & {"time", "time_unit"}}
        return self.payload.model_copy(update=given | ({"samples": (self.field,)} if self.field else {}))

    @property
    def shaft_hz_per_value(self) -> float:
        if self.poles:
            return self.scale * (1 - self.slip) * 2 / self.poles
        return self.scale / 60 if self.kind == "rpm" else self.scale

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.range_rpm and self.range_rpm[0] >= self.range_rpm[1]:
            raise BadInput("range_rpm is the slowest speed and then the fastest, as in [600, 1800].")
        if (self.kind == "electrical_hz") != (self.poles is not None) or (self.slip and not self.poles):
            raise BadInput("kind electrical_hz and the motor's poles (2, 4, 6, ...) go together; slip needs both.")
        if self.pulses_per_turn != 1 and not self.kind.startswith("pulse"):
            raise BadInput("pulses_per_turn needs kind pulse_times or pulse_train.")
        if self.kind != "pulse_train" and (self.rate or self.payload != Layout()):
            raise BadInput("rate and payload describe a sampled signal, and need kind pulse_train.")
        if self.kind != "rpm" and not self.topic:
            raise BadInput(f"kind {self.kind} needs the topic that the tachometer publishes on.")
        return self
