"""A recording's shaft speed: given, stated in the file, or from a tachometer in a channel or a file of its own."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from monitor.errors import BadInput
from monitor.recordings.channels import find, is_named_time, is_speed, listing, matching, runs_one_way, unit_of
from monitor.recordings.clock import unix_unit
from monitor.recordings.contents import Channel, Contents
from monitor.recordings.formats import read_contents
from monitor.recordings.options import ReadOptions
from monitor.recordings.timing import Timing, read_timing
from monitor.recordings.units import SECONDS_PER_UNIT
from monitor.records import Speed
from monitor.streams.tachometer import pulse_times, section, speed_from_pulses

Curve = Callable[[float, float], Speed | None]  # from a start and a duration in seconds; None where it is not known

_LIKELY_RPM = 120_000  # above it, a pulse a turn is no fair guess
_CURVE_POINTS_PER_S = 200
_HELD_S = 3.0  # the least that a speed log is trusted beyond its ends
_LEAST_UNNAMED_RPM = 100  # values that stay below this could as well be hertz, or a pulse train's volts
_OTTAWA_ENCODER = ("Channel_2", 1024)


@dataclass(frozen=True)
class Shaft:
    curve: Curve | None = None
    steady: Speed | None = None  # stands in where the tachometer says nothing
    notes: tuple[str, ...] = ()

    def over(self, start_s: float, duration_s: float) -> tuple[Speed | None, tuple[str, ...]]:
        """The speed of a part of the recording, and a note if the tachometer failed there."""
        if self.curve and (speed := self.curve(start_s, duration_s)):
            return speed, ()
        notes = ("the tachometer gives no speed here",) if self.curve else ()
        return section(self.steady, start_s, duration_s) if self.steady else None, notes


def find_tach_channel(contents: Contents, options: ReadOptions) -> Channel | None:
    """The channel that `--tach` names, unless that is a file; by default one that holds rpm."""
    if options.tach is None:
        speeds = [
            channel for channel in contents.channels if is_speed(channel) and (channel.head.size or channel.problem)
        ]
        return speeds[0] if len(speeds) == 1 and options.rpm is None else None
    if not matching(options.tach, contents.channels) and Path(options.tach).is_file():
        return None
    return find(options.tach, contents.channels, "--tach a file, or")


def read_shaft(contents: Contents, tach: Channel | None, timing: Timing, options: ReadOptions) -> Shaft:
    steady = Speed.constant(options.rpm) if options.rpm is not None else contents.facts.speed
    steady = steady or (Speed.constant(options.fallback_rpm) if options.fallback_rpm else None)
    if tach:
        return _shaft(tach, contents, timing, timing, options, steady)
    if not options.tach:
        return Shaft(steady=steady)
    try:
        own = read_contents(Path(options.tach), ReadOptions())
        return _shaft(_only_channel(own), own, None, timing, options, steady)
    except BadInput as error:
        raise BadInput(f"--tach {options.tach}: {error}") from None


def _only_channel(contents: Contents) -> Channel:
    channels = [channel for channel in contents.channels if channel.head.size]
    rest = [channel for channel in channels if not is_named_time(channel)]
    if len(rest) == len(channels) == 2 and runs_one_way(rest[0]):
        rest = rest[1:]
    found = [channel for channel in channels if is_speed(channel)] or rest or channels
    if len(found) != 1:
        raise BadInput(f"the speed could be in any of {listing(found, contents.channels)}. Name its column rpm.")
    return found[0]


def _shaft(
    tach: Channel, contents: Contents, shared: Timing | None, timing: Timing, options: ReadOptions, steady: Speed | None
) -> Shaft:
    """`shared` is the timing of the vibration beside the tachometer, if they are in one file."""
    if tach.problem:
        raise BadInput(tach.problem)
    sampled = bool(shared and (tach.rate or tach.length > shared.stretches[-1].stop / 2))
    clock = next(
        (
            c
            for c in contents.channels
            if c is not tach and c.length == tach.length and (is_named_time(c) or runs_one_way(c))
        ),
        None,
    )
    named_speed = is_speed(tach) or unit_of(tach) == "Hz"
    if not named_speed and not sampled and runs_one_way(tach) and (shared or not clock):
        times_s = _offsets_s(tach, timing)
        return _from_pulses(
            lambda start_s, duration_s: _between(times_s, start_s, duration_s), tach, timing, options, steady
        )
    if not named_speed and (pulse_times(tach.head, 1).size > 3 or tach.head.max(initial=0) < _LEAST_UNNAMED_RPM):
        if not sampled and tach.length < _CURVE_POINTS_PER_S:
            raise BadInput("the tachometer's values could be rpm or Hz. Name their column rpm or hz.")
        window = _windows(tach, shared or _own_timing(tach, contents, timing))
        return _from_pulses(partial(_edges, window), tach, timing, options, steady)
    hz_per_value = (options.tach_ratio or 1) / (1 if unit_of(tach) == "Hz" else 60)
    if sampled or not (clock or shared or tach.length == 1):
        return Shaft(
            partial(_sampled, _windows(tach, shared or _own_timing(tach, contents, timing)), hz_per_value), steady
        )
    values = tach.read(0, tach.length)
    if shared and tach.length == len(shared.snapshot_offsets_s):
        return Shaft(partial(_of_snapshot, shared.snapshot_offsets_s, np.abs(values) * hz_per_value), steady)
    if clock:
        return Shaft(_logged(_offsets_s(clock, timing), np.abs(values) * hz_per_value), steady)
    if tach.head.size and np.ptp(tach.head) <= 0.01 * tach.head.mean():
        return Shaft(steady=Speed.constant(60 * hz_per_value * float(tach.head.mean())))
    raise BadInput(
        f"the {tach.length} speeds in {tach.name} have no times. Give --rpm, or --tach with a file of time and rpm."
    )


def _own_timing(tach: Channel, contents: Contents, timing: Timing) -> Timing:
    return read_timing(contents, [tach], ReadOptions(fallback_rate=timing.rate), None)


def _offsets_s(times: Channel, timing: Timing) -> NDArray[np.float64]:
    """Seconds from the first vibration sample."""
    stamps = times.read(0, times.length)
    dated = unix_unit(times.head[0])
    stamps *= SECONDS_PER_UNIT.get(dated or unit_of(times), 1.0)
    if dated:
        return stamps - (timing.time or np.nanmin(stamps))
    return stamps - (timing.origin_s if np.nanmax(stamps) > timing.origin_s else 0)


def _logged(times_s: NDArray[np.float64], shaft_hz: NDArray[np.float64]) -> Curve:
    known = np.flatnonzero(np.isfinite(times_s + shaft_hz))
    known = known[np.argsort(times_s[known], kind="stable")]
    if not known.size:
        raise BadInput("it has no row with both a time and a speed.")
    log = Speed(times_s[known], shaft_hz[known], "tachometer")
    held_s = max(_HELD_S, 2 * np.diff(log.offsets_s).max()) if known.size > 1 else np.inf

    def curve(start_s: float, duration_s: float) -> Speed | None:
        covered = log.offsets_s[0] - held_s <= start_s and start_s + duration_s <= log.offsets_s[-1] + held_s
        return section(log, start_s, duration_s) if covered else None

    return curve


def _of_snapshot(
    offsets_s: NDArray[np.float64], shaft_hz: NDArray[np.float64], start_s: float, _: float
) -> Speed | None:
    value = shaft_hz[np.searchsorted(offsets_s, start_s + 1e-6) - 1]
    return Speed.constant(60 * value, "tachometer") if np.isfinite(value) else None


Window = Callable[[float, float], tuple[NDArray[np.float64], float]]


def _windows(channel: Channel, timing: Timing) -> Window:
    """Reads the samples of a part of the recording, and gives their rate."""
    rate = channel.rate or timing.rate
    offsets_s = np.array([stretch.offset_s for stretch in timing.stretches])

    def window(start_s: float, duration_s: float) -> tuple[NDArray[np.float64], float]:
        stretch = timing.stretches[max(int(np.searchsorted(offsets_s, start_s + 0.5 / rate)) - 1, 0)]
        first = min(max(round((stretch.start / timing.rate + start_s - stretch.offset_s) * rate), 0), channel.length)
        return channel.read(first, first + max(round(duration_s * rate), 1)), rate

    return window


def _sampled(window: Window, hz_per_value: float, start_s: float, duration_s: float) -> Speed | None:
    values, rate = window(start_s, duration_s)
    known = np.flatnonzero(np.isfinite(values))
    if not known.size:
        return None
    firsts = np.flatnonzero(np.diff(known * _CURVE_POINTS_PER_S // rate, prepend=-1))
    indices, means = np.add.reduceat([known, np.abs(values[known])], firsts, axis=1) / np.diff(
        firsts, append=known.size
    )
    return Speed(indices / rate, means * hz_per_value, "tachometer")


def _edges(window: Window, start_s: float, duration_s: float) -> NDArray[np.float64]:
    values, rate = window(start_s, duration_s)
    return pulse_times(np.nan_to_num(values), rate)


def _between(times_s: NDArray[np.float64], start_s: float, duration_s: float) -> NDArray[np.float64]:
    first, last = np.searchsorted(times_s, [start_s, start_s + duration_s])
    return times_s[max(first - 1, 0) : last + 1] - start_s


def _from_pulses(
    pulses: Callable[[float, float], NDArray], tach: Channel, timing: Timing, options: ReadOptions, steady: Speed | None
) -> Shaft:
    per_turn, notes, exact = options.pulses_per_turn or 1.0, [], True
    opening = speed_from_pulses(pulses(0, min(_HELD_S, timing.stretches[0].stop / timing.rate)))
    pulses_per_min = 60 * float(np.median(opening.shaft_hz)) * (options.tach_ratio or 1) if opening else 0.0
    if not options.pulses_per_turn:
        if options.rpm and opening:
            per_turn = pulses_per_min / options.rpm
            if exact := abs(round(per_turn) / per_turn - 1) < 0.05 and per_turn < 8.5:
                per_turn = round(per_turn)
        elif tach.name == _OTTAWA_ENCODER[0] and pulses_per_min > _LIKELY_RPM:
            per_turn = _OTTAWA_ENCODER[1]
        notes.append(f"The tachometer's pulses a turn are taken as {per_turn:.5g}. --pulses-per-turn sets that.")
    if not options.pulses_per_turn and pulses_per_min / per_turn > _LIKELY_RPM:
        raise BadInput(f"the tachometer would mean {pulses_per_min / per_turn:.0f} rpm. Give its --pulses-per-turn.")

    def curve(start_s: float, duration_s: float) -> Speed | None:
        times_s = pulses(start_s, duration_s)
        speed = speed_from_pulses(times_s, per_turn)
        if not speed or max(times_s[0], duration_s - times_s[-1]) > max(0.1 * duration_s, 3 * np.diff(times_s).max()):
            return None
        return replace(
            section(speed, 0, duration_s, (options.tach_ratio or 1)), source="tachometer" if exact else "nameplate"
        )

    return Shaft(curve, steady, tuple(notes))
