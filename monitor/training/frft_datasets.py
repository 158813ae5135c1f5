"""Windows for the FRFT paper's experiment: from the Ottawa files, or from one of two stand-ins for them."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal

import numpy as np

from monitor.bearings.catalogue import look_up
from monitor.diagnosis.frft_features import PIPELINE
from monitor.diagnosis.pipelines import Window
from monitor.dsp.order_tracking import along_speed
from monitor.dsp.resample import resample
from monitor.errors import BadInput
from monitor.recordings.manifest import Entry
from monitor.recordings.options import ReadOptions
from monitor.recordings.recording import Recording, open_recording
from monitor.recordings.simulator import Damage, Machine, simulate
from monitor.records import Fault, Speed

Side = Literal["training", "test"]
CLASSES: dict[str, Fault | None] = {"healthy": None, "inner_race": "inner_race", "outer_race": "outer_race"}
RUN_S = 10.0
SLOWEST_HZ, FASTEST_HZ = 12.5, 27.8

_WINDOW_S = PIPELINE.window / PIPELINE.rate
_CWRU: dict[tuple[str, Side], tuple[str, ...]] = {
    ("healthy", "training"): ("97",),
    ("healthy", "test"): ("100",),
    ("inner_race", "training"): ("105", "106", "209", "210"),
    ("inner_race", "test"): ("107", "108", "211", "212"),
    ("outer_race", "training"): ("130", "131", "234", "235"),
    ("outer_race", "test"): ("132", "133", "236", "237"),
}
_OTTAWA_NAME = re.compile(r"([HIO])-([A-D])-([1-3])\.mat", re.IGNORECASE)
_OTTAWA_OPTIONS = ReadOptions(rate=200_000, channels=("Channel_1",), tach="Channel_2", pulses_per_turn=1024)


@dataclass(frozen=True)
class Data:
    name: str
    about: str  # what it is, and what its test side holds out
    windows: Callable[[str, Side, int], Iterator[Window]]  # so many, of that class and side


def speed_curve(side: Side, chance: np.random.Generator) -> Speed:
    """Training runs go straight up or down. Test runs bend: up and then down, or down and then up."""
    ends_hz = chance.permutation([SLOWEST_HZ + chance.uniform(0, 3), FASTEST_HZ - chance.uniform(0, 3)])
    share = np.linspace(0, 1, 101)
    shape = share if side == "training" else np.sin(np.pi * share ** chance.uniform(1, 1.5))
    return Speed(share * RUN_S, ends_hz[0] + (ends_hz[1] - ends_hz[0]) * shape, "tachometer")


def simulated() -> Data:
    about = (
        "Stand-in: simulated ER16K bearings. Every window is of another machine, with resonances of its own; "
        "damage is 1 to 4 times the background. Trained on straight speed ramps, tested on bent ones."
    )
    return Data("Simulated ER16K", about, _simulated_windows)


def cwru(entries: Sequence[Entry]) -> Data:
    by_number = {entry.path.stem: entry for entry in entries}
    if missing := [number for numbers in _CWRU.values() for number in numbers if number not in by_number]:
        raise BadInput(f"--cwru: the manifest lacks the CWRU files {', '.join(missing)}, named like 105.mat.")
    about = (
        "Stand-in: steady CWRU recordings resampled along speed curves, so resonances move with the speed. Trained "
        "at 0 and 1 hp on straight ramps, tested at 2 and 3 hp on bent ones. The same bearings serve all loads."
    )
    return Data("CWRU, resampled along speed curves", about, partial(_cwru_windows, by_number))


def ottawa(folder: Path) -> Data:
    """Tests on speed profiles C and D; or, if a class lacks them or has nothing else, on each class's last file."""
    files: dict[str, dict[str, Path]] = {name: {} for name in CLASSES}
    for path in sorted(folder.rglob("*")):
        if _OTTAWA_NAME.fullmatch(path.name):
            files[dict(zip("HIO", CLASSES, strict=True))[path.name[0].upper()]].setdefault(path.stem.upper(), path)
    for name, own in files.items():
        if len(own) < 2:
            raise BadInput(
                f"{folder} holds {len(own)} of the {name} files, named like {name[0].upper()}-A-1.mat. "
                "It takes at least two: one to train on, and one to test."
            )
    by_profile = all(len({stem[2] in "CD" for stem in own}) == 2 for own in files.values())
    sides: dict[tuple[str, Side], list[Path]] = {}
    for name, own in files.items():
        for stem, path in own.items():
            tested = stem[2] in "CD" if by_profile else stem == max(own)
            sides.setdefault((name, "test" if tested else "training"), []).append(path)
    held_out = "speed profiles C and D" if by_profile else ", ".join(max(own) for own in files.values())
    about = f"The files in {folder}, resampled to 12 kHz. Tested on {held_out}, and trained on the others."
    return Data("Ottawa files", about, partial(_ottawa_windows, sides))


def _chance(name: str, side: Side) -> np.random.Generator:
    return np.random.default_rng([list(CLASSES).index(name), side == "test"])


def _part_of_run(side: Side, chance: np.random.Generator) -> Speed:
    return _from(speed_curve(side, chance), chance.uniform(0, RUN_S - _WINDOW_S))


def _from(speed: Speed, start_s: float) -> Speed:
    offsets_s = np.linspace(0, _WINDOW_S, 129)
    return Speed(offsets_s, speed.at(start_s + offsets_s), speed.source)


def _simulated_windows(name: str, side: Side, count: int) -> Iterator[Window]:
    chance, fault = _chance(name, side), CLASSES[name]
    for _ in range(count):
        machine, speed = Machine(int(chance.integers(2**62)), look_up("ER16K")), _part_of_run(side, chance)
        damage = Damage(fault, chance.uniform(1, 4)) if fault else None
        yield Window(simulate(machine, _WINDOW_S, PIPELINE.rate, speed=speed, damage=damage), PIPELINE.rate, speed)


def _read(recording: Recording) -> tuple[np.ndarray, Speed]:
    speed = recording.speed
    if speed is None or recording.duration_s < 2 * _WINDOW_S:
        raise BadInput(f"{recording.source}: the experiment needs its shaft speed, and {2 * _WINDOW_S:.1f} s of it.")
    return resample(recording.samples()[0], recording.rate, PIPELINE.rate), speed


def _cwru_windows(by_number: dict[str, Entry], name: str, side: Side, count: int) -> Iterator[Window]:
    chance = _chance(name, side)
    recordings = [_read(by_number[number].open()) for number in _CWRU[name, side]]
    for number in range(count):
        samples, steady = recordings[number % len(recordings)]
        speed, recorded_hz = _part_of_run(side, chance), steady.mean_hz(_WINDOW_S)
        start = chance.integers(len(samples) - int(PIPELINE.window * FASTEST_HZ / recorded_hz))
        played = along_speed(samples[start:], PIPELINE.rate, recorded_hz, speed, PIPELINE.window)
        yield Window(played, PIPELINE.rate, speed)


def _ottawa_windows(sides: dict[tuple[str, Side], list[Path]], name: str, side: Side, count: int) -> Iterator[Window]:
    paths = sides[name, side]
    for path, share in zip(paths, np.array_split(np.arange(count), len(paths)), strict=True):
        samples, speed = _read(open_recording(path, _OTTAWA_OPTIONS))
        for start in np.linspace(0, len(samples) - PIPELINE.window, len(share)).astype(int):
            yield Window(samples[start : start + PIPELINE.window], PIPELINE.rate, _from(speed, start / PIPELINE.rate))
