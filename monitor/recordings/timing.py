"""When a recording's samples were taken: its rate, its start, and the stretches without a gap."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from monitor.errors import BadInput
from monitor.recordings.channels import find_clock, is_named_time, title_of, unit_of
from monitor.recordings.contents import CHUNK_SAMPLES, Channel, Contents
from monitor.recordings.options import ReadOptions
from monitor.sampling.dates import DAY_S, unix_unit
from monitor.sampling.rates import checked_rate, same_rate
from monitor.sampling.time_column import TimeColumn, read_time_column
from monitor.sampling.units import SECONDS_PER_UNIT

MAX_GAPS = 100_000
_MOST_OFF_NOMINAL = 0.1  # of a MEMS sensor's own oscillator
_MATLAB_DAY_OF_1970 = 719529


class Stretch(NamedTuple):
    start: int
    stop: int
    offset_s: float  # from the recording's first sample


@dataclass(frozen=True, eq=False)
class Timing:
    rate: float
    time: float | None
    stretches: tuple[Stretch, ...]
    spaced: bool  # false for snapshots that have no times, which lie end to end
    notes: tuple[str, ...]
    origin_s: float  # what the time column reads at the first sample
    snapshot_offsets_s: np.ndarray


def read_timing(contents: Contents, axes: Sequence[Channel], options: ReadOptions, tach: Channel | None) -> Timing:
    length, size = min(axis.length for axis in axes), axes[0].snapshot_length
    others = [channel for channel in contents.channels if channel not in axes and channel is not tach]
    column = find_clock(others, size or length)
    broken = [channel.problem for channel in others if channel.problem and is_named_time(channel)]
    if broken and not options.rate and not (column and is_named_time(column) and not column.problem):
        raise BadInput(broken[0])
    clock, title, named = TimeColumn({}, False, None, ()), "", False
    if column:
        title, named = title_of(column, contents.channels), is_named_time(column)
        chunks = (column.read(start, start + CHUNK_SAMPLES) for start in range(0, column.length, CHUNK_SAMPLES))
        clock = read_time_column(chunks, float(column.head[0]), named, unit_of(column))
    rate, notes = _rate(axes[0].rate or contents.facts.rate, clock, title, named, options)
    if (longest := max(axis.length for axis in axes)) > length:
        notes.append(f"One axis ends after {length} of {longest} samples, and the others are cut there.")
    time = clock.time or axes[0].time or contents.facts.time
    spaced = True
    if size:
        starts = np.arange(0, length, size)
        stamps = _snapshot_times(others, len(starts))
        spaced = stamps is not None
        offsets_s = starts / rate if stamps is None else stamps - stamps[0]
        time = float(stamps[0]) if stamps is not None and unix_unit(stamps[0]) else time
    else:
        starts = np.array([0, *(index for index, _ in clock.gaps)])
        offsets_s = (starts + np.cumsum([0, *(lost for _, lost in clock.gaps)])) / rate
    stretches = _split_at_missing(axes, length, starts, offsets_s, rate)
    if not stretches:
        raise BadInput("it holds no vibration samples.")
    if (gaps := len(stretches) - (len(starts) if size else 1)) > 0:
        first = next(
            a
            for a, b in pairwise([*stretches, stretches[0]])
            if not size or a.stop % size or b.start % size or b.start > a.stop
        )
        notes.append(
            f"Samples are missing in {gaps} place{'s' * (gaps > 1)}, first after sample {first.stop}. "
            "Nothing is joined across a gap."
        )
    origin_s = float(column.head[0]) * SECONDS_PER_UNIT[next(iter(clock.rates))] if column and clock.rates else 0.0
    return Timing(rate, time, stretches, spaced, tuple(notes), origin_s, offsets_s if size else np.empty(0))


def _rate(
    stated: float | None, clock: TimeColumn, title: str, named: bool, options: ReadOptions
) -> tuple[float, list[str]]:
    notes = []
    measured = list(clock.rates.values())
    choices = " or ".join(f"{rate:g} Hz if it is in {unit}" for unit, rate in clock.rates.items())
    sure = None if clock.guessed or not measured else measured[0]
    if rate := options.rate:
        if (own := stated or sure) and not same_rate(own, rate):
            notes.append(f"The rate is taken as {rate:g} Hz, although the file says {own:g} Hz.")
    elif rate := stated:
        # A time with no unit may be in s, ms, us or ns.
        own = sure or (measured[0] * 1000 ** round(math.log(rate / measured[0], 1000)) if measured and named else rate)
        if abs(own / rate - 1) > _MOST_OFF_NOMINAL:
            raise BadInput(f"it states {rate:g} Hz, but {title} gives {own:g} Hz. Say which is right with --rate.")
        if not same_rate(own, rate):
            notes.append(f"The rate is taken as {own:g} Hz from {title}, although the file states {rate:g} Hz.")
            rate = own
    elif len(measured) == 1:
        rate = measured[0]
        if clock.guessed and "s" not in clock.rates:
            notes.append(
                f"The time in {title} has no unit. It is read as {next(iter(clock.rates))}, which gives {rate:g} Hz."
            )
    elif not (rate := options.fallback_rate):
        cause = (
            f"the time in {title} has no unit: the rate is {choices}" if measured else "it does not say its sample rate"
        )
        raise BadInput(f"{cause}. Give it in Hz with --rate.")
    return checked_rate(float(rate)), notes


def _snapshot_times(channels: Sequence[Channel], count: int) -> np.ndarray | None:
    channel = next((c for c in channels if c.length == count and is_named_time(c)), None)
    if channel is None:
        return None
    stamps = channel.read(0, count)
    if not (np.diff(stamps) > 0).all():
        raise BadInput(f"the snapshots' times in {channel.name} do not all increase. Sort the snapshots by time.")
    if not unit_of(channel) and 0 < stamps[0] - _MATLAB_DAY_OF_1970 < 50_000:
        return (stamps - _MATLAB_DAY_OF_1970) * DAY_S
    unit = unit_of(channel) if unit_of(channel) in SECONDS_PER_UNIT else unix_unit(stamps[0])
    return stamps * SECONDS_PER_UNIT[unit] if unit else None


def _split_at_missing(
    axes: Sequence[Channel], length: int, starts: np.ndarray, offsets_s: np.ndarray, rate: float
) -> tuple[Stretch, ...]:
    edges: list[int] = []  # where the samples begin and end, in turn
    for start in range(0, length, CHUNK_SAMPLES):
        stop = min(start + CHUNK_SAMPLES, length)
        present = np.all([np.abs(axis.read(start, stop)) < np.finfo(np.float32).max for axis in axes], axis=0)
        edges += (start + np.flatnonzero(np.diff(present, prepend=bool(len(edges) % 2)))).tolist()
        if len(edges) // 2 + (0 if axes[0].snapshot_length else len(starts)) > MAX_GAPS:
            raise BadInput(f"its samples have more than {MAX_GAPS} gaps, so they are no waveform.")
    cuts = np.array(sorted({*edges, length, *starts[starts < length].tolist()}))
    inside = np.searchsorted(edges, cuts[:-1], side="right") % 2 == 1
    first, last = cuts[:-1][inside], cuts[1:][inside]
    run = np.searchsorted(starts, first, side="right") - 1
    return tuple(map(Stretch, first.tolist(), last.tolist(), (offsets_s[run] + (first - starts[run]) / rate).tolist()))
