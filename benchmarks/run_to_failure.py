"""When each alarm comes on real run-to-failure tests, beside a plain RMS threshold.

python -m benchmarks.run_to_failure
"""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from benchmarks.data_folder import DATA
from monitor.bearings.catalogue import look_up
from monitor.diagnosis.analysis import analyse
from monitor.diagnosis.setup import Setup
from monitor.engine import Engine
from monitor.records import Alarm, Reading, SensorId, Span, Speed, State
from monitor.settings.condition import ConditionSettings

IMS = Setup(bearings=(look_up("ZA-2115"),))
FEMTO = Setup()
IMS_BEARING_1 = ("bearing1_000-491", "bearing1_492-983")
IMS_BEARING_3 = ("bearing3_every4th",)


def _span(time: float, rate: float, milli_g: np.ndarray, rpm: float) -> Span:
    return Span(float(time), rate, (milli_g[None] / 1000).astype(np.float32), Speed.constant(rpm))


def ims_spans(data: Path, names: Sequence[str]) -> list[Span]:
    files = [np.load(data / "ims" / f"{name}.npz") for name in names]
    times = np.concatenate([file["time"] for file in files]).astype("datetime64[s]").astype(float)
    snapshots = np.concatenate([file["milli_g"] for file in files])
    return [_span(time, 20480.0, milli_g, 2000) for time, milli_g in zip(times, snapshots, strict=True)]


def femto_spans(data: Path) -> list[Span]:
    snapshots = np.load(data / "femto" / "bearing2_2.npz")["milli_g"]
    return [_span(10 * index, 25600.0, milli_g, 1650) for index, milli_g in enumerate(snapshots)]


def follow(readings: Iterable[Reading], burst: bool = True) -> tuple[list[State], list[tuple[int, Alarm]]]:
    """The states, and each alarm event with the index of its reading, under the default settings."""
    engine, sensor = Engine(), SensorId("rig", "bearing")
    engine.watch(sensor, ConditionSettings(), burst)
    outcomes = [engine.apply(sensor, reading) for reading in readings]
    events = [(index, alarm) for index, outcome in enumerate(outcomes) for alarm in outcome.alarms]
    return [outcome.state for outcome in outcomes], events


def rms_alarm(readings: Sequence[Reading]) -> int | None:
    """The usual rule: three times running over mean + 4 sigma of the first fifth."""
    rms_g = np.array([reading.levels["rms_g"] for reading in readings])
    first = rms_g[: max(len(rms_g) // 5, 3)]
    over = np.convolve(rms_g > first.mean() + 4 * first.std(), np.ones(3))[: len(rms_g)] == 3
    return int(over.argmax()) if over.any() else None


def report(title: str, readings: Sequence[Reading], snapshots: range) -> None:
    states, events = follow(readings)
    plain = rms_alarm(readings)
    print(f"{title} (RMS rule: {'never' if plain is None else snapshots[plain]})")
    for index, alarm in events:
        print(f"    {snapshots[index]:4d} {alarm.kind} {alarm.event}: {alarm.severity}, {alarm.fault}. {alarm.reason}")
    names = [(state.verdict.state, state.verdict.fault) for state in states]
    changes = [index for index, name in enumerate(names) if index == 0 or name != names[index - 1]]
    print("    states:", "; ".join(f"{snapshots[i]} {' '.join(filter(None, names[i]))}" for i in changes))


def main() -> None:
    first = [analyse(span, IMS) for span in ims_spans(DATA, IMS_BEARING_1)]
    report("IMS bearing 1", first, range(984))
    report("IMS bearing 1 from snapshot 700", first[700:], range(700, 984))
    report("IMS bearing 1, one snapshot in eight hours", first[::48], range(0, 984, 48))
    report("IMS bearing 3", [analyse(span, IMS) for span in ims_spans(DATA, IMS_BEARING_3)], range(0, 984, 4))
    report("FEMTO Bearing2_2", [analyse(span, FEMTO) for span in femto_spans(DATA)], range(797))


if __name__ == "__main__":
    main()
