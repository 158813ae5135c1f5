"""Real recordings, and the ways in which a user's copy of each might be worse."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy.io import loadmat

from benchmarks.run_to_failure import follow
from monitor.bearings import Bearing
from monitor.condition.recording import weigh
from monitor.diagnosis.analysis import analyse
from monitor.diagnosis.setup import Setup
from monitor.dsp.order_tracking import along_speed
from monitor.dsp.resample import resample
from monitor.recordings.arrays import recording_of_array
from monitor.recordings.cutting import spans_of
from monitor.recordings.manifest import Entry
from monitor.recordings.series import place
from monitor.records import Speed, Verdict

_MEMS_RATE = 2200.0  # leaves a band of 1 kHz


@dataclass(frozen=True, eq=False)
class Trial:
    name: str
    rig: str
    truth: str
    samples: np.ndarray
    rate: float
    rpm: float | np.ndarray | None
    bearing: Bearing | None

    @classmethod
    def of(cls, entry: Entry) -> "Trial":
        recording = entry.open()
        samples = np.concatenate([piece[0] for piece, _ in recording.pieces()])
        rig, rpm = entry.columns["rig"], float(entry.columns["rpm"])
        return cls(entry.path.stem, rig, str(entry.fault), samples, recording.rate, rpm, entry.bearings[0])

    def verdict(self, model: Path) -> Verdict:
        """As `monitor.diagnose` gives it, but with this general model."""
        setup = Setup((self.bearing,) if self.bearing else (), general_model=model)
        spans = spans_of(place(recording_of_array(self.samples, self.rate, self.rpm, None), 0.0), "stream", 0.0)
        return weigh(follow((analyse(span, setup) for span in spans), burst=False)[0])


def far_sensors(entry: Entry) -> Iterator[Trial]:
    """CWRU's own files also hold what the fan end and the base plate felt of the drive end's bearing."""
    if entry.columns["rig"] == "cwru" and entry.path.suffix == ".mat":
        for name, samples in loadmat(entry.path).items():
            if name.endswith(("FE_time", "BA_time")):
                yield replace(Trial.of(entry), name=name.removesuffix("_time"), samples=samples.ravel())


def along_ramp(trial: Trial, start: float, end: float) -> Trial:
    """Resampled as if the speed went between these shares of the recorded one."""
    count, shaft_hz = len(trial.samples) - 1, float(np.mean(trial.rpm or 0)) / 60
    speed = Speed(np.array([0, count / trial.rate]), shaft_hz * np.array([start, end]), "tachometer")
    samples = along_speed(trial.samples, trial.rate, shaft_hz, speed, count)
    return replace(trial, samples=samples, rpm=60 * speed.at(np.arange(count) / trial.rate))


def drifting(trial: Trial) -> Trial:
    """Its first 3 s, speeding up by 6% while the rpm given stays the same."""
    start = replace(trial, samples=trial.samples[: round(3 * trial.rate)])
    return replace(along_ramp(start, 0.97, 1.03), rpm=trial.rpm)


def on_cheap_mems(trial: Trial) -> Trial:
    """A band of 1 kHz, and 12 bits over four times the original's peak: not all the recordings have a unit."""
    step = 8 * np.abs(trial.samples).max() / 2**12
    return replace(
        trial, samples=np.rint(resample(trial.samples, trial.rate, _MEMS_RATE) / step) * step, rate=_MEMS_RATE
    )


CHANGES: dict[str, Callable[[Trial], Trial]] = {
    "run-up from 60% to 130%, speed given": lambda trial: along_ramp(trial, 0.6, 1.3),
    "rpm given 3% high": lambda trial: replace(trial, rpm=1.03 * np.mean(trial.rpm or 0)),
    "rpm given 3% low": lambda trial: replace(trial, rpm=0.97 * np.mean(trial.rpm or 0)),
    "rpm given 13% low": lambda trial: replace(trial, rpm=0.87 * np.mean(trial.rpm or 0)),
    "scaled by 100": lambda trial: replace(trial, samples=trial.samples * 100),
    "scaled by 0.01": lambda trial: replace(trial, samples=trial.samples * 0.01),
    "first second only": lambda trial: replace(trial, samples=trial.samples[: round(trial.rate)]),
    "drift of 6% in 3 s, not reported": drifting,
    "cheap MEMS sensor": on_cheap_mems,
    "no bearing given": lambda trial: replace(trial, bearing=None),
    "neither bearing nor speed given": lambda trial: replace(trial, bearing=None, rpm=None),
}
