"""The values that cross layers, in the order they arise. Times are Unix seconds."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

StateName = Literal["healthy", "watch", "warning", "danger", "stopped", "sensor_fault", "no_data", "unknown"]
Fault = Literal["inner_race", "outer_race", "rolling_element", "cage", "unlocated"]
Cause = Literal["unbalance", "misalignment", "looseness", "lubrication", "cavitation", "gear", "electrical"]
AlarmKind = Literal["bearing", "vibration", "sensor"]
Severity = Literal["warning", "danger"]
AlarmEvent = Literal["raised", "escalated", "updated", "acknowledged", "shelved", "unshelved", "cleared"]
SpeedSource = Literal["tachometer", "nameplate", "refined", "estimated"]

PARTS: tuple[Fault, ...] = ("outer_race", "inner_race", "rolling_element", "cage")
# Log-odds of damage. Some sound bearings reach the first; next to none reach the second.
SUSPECT, UNMISTAKABLE = 0.0, 3.0


class SensorId(NamedTuple):
    machine: str
    sensor: str

    def __str__(self) -> str:
        return f"{self.machine}/{self.sensor}"


@dataclass(frozen=True)
class Message:
    """One MQTT message, and when it arrived by the wall clock."""

    topic: str
    payload: bytes
    received: float
    retained: bool = False


@dataclass(frozen=True, eq=False)
class Block:
    """Decoded samples in g, shaped (axes, n); `time` is the first one's."""

    time: float
    rate: float
    samples: NDArray[np.float32]


_SHARES = np.linspace(0, 1, 65)  # of a span, at which its speed is looked at


@dataclass(frozen=True, eq=False)
class Speed:
    """Shaft speed as a curve: straight between its points, held beyond them. One point is a constant speed."""

    offsets_s: NDArray[np.float64]  # from the first sample it goes with
    shaft_hz: NDArray[np.float64]
    source: SpeedSource

    @classmethod
    def constant(cls, rpm: float, source: SpeedSource = "nameplate") -> "Speed":
        return cls(np.zeros(1), np.array([rpm / 60]), source)

    def at(self, offsets_s: NDArray[np.float64]) -> NDArray[np.float64]:
        return np.interp(offsets_s, self.offsets_s, self.shaft_hz)

    def mean_hz(self, duration_s: float) -> float:
        return float(
            self.shaft_hz[0] if len(self.shaft_hz) == 1 else self.at(duration_s * _SHARES).sum() / len(_SHARES)
        )

    def variation(self, duration_s: float) -> float:
        """Fastest minus slowest, as a share of the mean."""
        if len(self.shaft_hz) == 1:
            return 0.0
        shaft_hz = self.at(duration_s * _SHARES)
        return float(np.ptp(shaft_hz) / shaft_hz.mean()) if shaft_hz.any() else 0.0


@dataclass(frozen=True)
class SignalCheck:
    """Why a span says nothing about the bearing."""

    state: Literal["stopped", "sensor_fault", "unknown"]
    reason: str


@dataclass(frozen=True, eq=False)
class Span:
    """Gap-free samples of one sensor in g, shaped (axes, n): the unit of work."""

    time: float
    rate: float
    samples: NDArray[np.float32]
    speed: Speed | None = None
    source: str = ""  # the file it came from
    notes: tuple[str, ...] = ()  # what the reader should know, such as a dead tachometer
    calibrated: bool = True  # false for counts or volts with no scale: levels compare with each other, not with limits
    scale: float = 1.0  # g for one unit of the payload's numbers
    late: bool = False  # stored by its sender, and older than what has been judged already
    check: SignalCheck | None = None  # what its messages show to be wrong, such as two senders on one topic

    @property
    def duration_s(self) -> float:
        return self.samples.shape[1] / self.rate


@dataclass(frozen=True, eq=False)
class OrderSpectra:
    """Small spectra on the one axis of `dsp.order_axis.ORDERS`, so that readings at any speed can be compared."""

    shaft_hz: float  # one order: the sensor's own shaft as the vibration shows it, or a stand-in if no speed is known
    stated_hz: float | None  # the same by the tachometer or the nameplate, which a machine's sensors share
    turning: bool  # the shaft's harmonics show, and so confirm `shaft_hz`
    turns: float  # in the span: the resolution is one over this, in orders
    bands_hz: tuple[
        tuple[float, float], ...
    ]  # that were demodulated. The first is all the high frequencies, as they are
    envelope: NDArray[np.float32]  # a row for each band: power over the noise floor, as the mean of the axes
    noise_g2: NDArray[np.float32]  # for each band: what a peak of 1 stands for, as a swing of the band's power in g²
    velocity: NDArray[np.float32]  # RMS in mm/s of each step of the axis, on the axis where it is highest
    axes: int = 1
    measured: bool = False  # `stated_hz` is a tachometer's

    @property
    def speed_is_sure(self) -> bool:
        return self.turning or self.measured


@dataclass(frozen=True)
class CauseSigns:
    """What tells one cause from another in a span, beside the trended levels. Decibels are over the noise floor."""

    shaft_hz: float | None = None
    axial: bool = False  # the sensor measures along the shaft
    vanes: Literal["here", "elsewhere"] | None = None  # whether the machine has an impeller beside this sensor
    vane_pass_hz: float | None = None
    vane_pulse_db: float = 0.0  # of the envelope's peak at vane pass
    surge_db: float = 0.0  # by which the high frequencies swell and fade
    knock_hz: float | None = None  # the speed of the shaft that shows the most impacts once a turn
    knock_db: float = 0.0
    knock_gear: str | None = None  # names the gear on that shaft, if it has one
    mesh_hz: float | None = None
    twice_line_hz: float | None = None
    hum_hides_2x: bool = False  # the span is too short to tell twice the line frequency from 2x
    pole_pass_share: float = 0.0  # the sidebands of 1x at the pole pass frequency, over 1x


@dataclass(frozen=True)
class Evidence:
    """What the general model finds in a span, with no history."""

    assessed: bool  # false when the span is too short or narrow for the model to say anything
    reason: str  # what was measured, or why nothing was
    log_odds: float = -10.0  # of damage, on the scale of SUSPECT and UNMISTAKABLE
    part: Fault = "unlocated"  # the likeliest, if there is damage
    probabilities: Mapping[str, float] = field(default_factory=dict)
    hz: float = 0.0  # of that part's family of peaks
    prominence_db: float = 0.0  # of its tallest peak over the noise floor
    bearing: str | None = None  # which of the sensor's bearings
    strong_impacts: bool = False  # regular and hard, and explained by no other part of the machine
    caveats: tuple[str, ...] = ()  # what was assumed or is missing
    runners_up: tuple["Evidence", ...] = ()  # of other races, in case these peaks turn out to be a neighbour's

    @property
    def fault(self) -> Fault | None:
        return self.part if self.log_odds >= UNMISTAKABLE else None

    @property
    def probability(self) -> float:
        """That the bearing is damaged at all."""
        return 1 - self.probabilities.get("healthy", 1.0)


@dataclass(frozen=True)
class SiteVerdict:
    """What a site model says, averaged over the span's windows. It abstains with class `unknown`."""

    model_class: str
    fault: Fault | None
    probabilities: Mapping[str, float]
    window_share: float  # of the span's windows, those that the model saw
    reason: str


@dataclass(frozen=True)
class Coefficient:
    """Impacts per shaft turn, measured blindly, and the bearing's fault that it matches, if any."""

    measured: float
    prominence_db: float
    fault: Fault | None
    reason: str


@dataclass(frozen=True, eq=False)
class Outline:
    """The few figures of a span that any damage would change. They have a row for each axis."""

    scores: NDArray[np.float64]  # of the strongest family of envelope peaks that no part of the machine explains
    power_g2: NDArray[np.float64]  # in each band
    kurtosis: NDArray[np.float32]  # of each band's envelope


@dataclass(frozen=True, eq=False)
class Precedent:
    """A span that was analysed in full. Its findings stand for a stream's next few, if those look the same."""

    time: float
    rate: float
    shape: tuple[int, ...]  # of its samples
    stated_hz: float | None
    outline: Outline
    evidence: Evidence
    levels: Mapping[str, float]
    axis: int  # among those that are not flat
    coefficient: Coefficient | None = None


@dataclass(frozen=True)
class Reading:
    """All that one span shows."""

    time: float
    duration_s: float
    rate: float
    levels: Mapping[str, float]  # always has rms_g; every entry is trended under its name
    rpm: float | None = None
    speed_source: SpeedSource | None = None
    speed_variation: float = 0.0
    check: SignalCheck | None = None
    evidence: Evidence | None = None
    signs: CauseSigns | None = None
    site: SiteVerdict | None = None
    coefficient: Coefficient | None = None
    source: str = ""
    notes: tuple[str, ...] = ()
    axis: int = 0  # of the span's, the one whose evidence this is
    scale: float = 1.0  # as its span's
    late: bool = False  # likewise: it belongs in the trend, and says nothing of the present
    calibrated: bool = True  # likewise
    band_hz: float | None = None  # the highest frequency that the sensor shows, if that is too low for early damage
    spectra: OrderSpectra | None = field(default=None, compare=False, repr=False)
    precedent: Precedent | None = field(default=None, compare=False, repr=False)  # that it sets, or that it followed


@dataclass(frozen=True)
class Outlook:
    """How fast the damage grows, and a 90% range for the time until `danger`. None without a supported trend."""

    doubling_s: float | None = None
    danger_in_low_s: float | None = None
    danger_in_s: float | None = None
    danger_in_high_s: float | None = None

    @property
    def is_urgent(self) -> bool:
        """With less than a week, the next planned stop may come too late."""
        return self.danger_in_low_s is not None and self.danger_in_low_s < 7 * 86400


@dataclass(frozen=True)
class Verdict:
    state: StateName
    fault: Fault | None
    reason: str
    suspected: Fault | None = None  # in `watch`, the part in question
    cause: Cause | None = None  # what is wrong other than a bearing defect
    outlook: Outlook = Outlook()
    fault_order: float | None = None  # of the blamed family of peaks, on the sensor's own shaft


@dataclass(frozen=True)
class Concern:
    """A problem that has outlasted its on delay and not yet its off delay: what keeps an alarm active."""

    kind: AlarmKind
    severity: Severity
    fault: Fault | None
    reason: str
    strength: float = 0.0  # compares one fault across the sensors of a machine
    cause: Cause | None = None
    outlook: Outlook = Outlook()
    fault_order: float | None = None


@dataclass(frozen=True)
class State:
    """A sensor's condition after baseline, persistence and hysteresis."""

    time: float
    verdict: Verdict
    instant: Verdict  # of this reading alone, before any delay
    concerns: tuple[Concern, ...]  # at most one of each kind; they outlast a stop, a silence and a restart
    reading: Reading | None = None  # absent while the sensor is silent
    baseline_progress: float = 0.0  # 0 to 1, in the present speed range
    references: Mapping[str, float] = field(default_factory=dict)  # trended beside levels: baselines, ISO zones


@dataclass(frozen=True)
class Alarm:
    """One problem that an operator must act on, as of its latest event."""

    id: str
    time: float
    machine: str
    sensor: str
    kind: AlarmKind
    event: AlarmEvent
    severity: Severity
    fault: Fault | None
    reason: str
    raised: float
    active: bool = True
    acknowledged: bool = False
    shelved_until: float | None = None
    by: str | None = None  # who caused this event; nobody when the data did
    note: str | None = None
    sensors: tuple[str, ...] = ()  # every MACHINE/SENSOR that this one alarm stands for
    cause: Cause | None = None
    doubling_s: float | None = None
    danger_in_low_s: float | None = None
    danger_in_s: float | None = None
    danger_in_high_s: float | None = None
    fault_order: float | None = None
    urgent: bool = False  # its outlook has been so, at some time
