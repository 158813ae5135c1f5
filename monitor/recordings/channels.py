"""Which of a file's channels are vibration, which is the clock, and which one a user means."""

import re
from collections.abc import Sequence

import numpy as np

from monitor.errors import BadInput
from monitor.recordings.contents import Channel
from monitor.recordings.units import SECONDS_PER_UNIT, standard_unit, unit_in
from monitor.settings.payload import MOST_AXES
from monitor.tables import key_of

_TIME = re.compile(
    r"(x_)?(t|ts|(unix|epoch|elapsed|rel|relative)?_?time_?(stamp)?s?|date_?time|zeit|temps|tiempo)(_.*)?"
)
_NOT_VIBRATION = re.compile(
    r"(?<![a-z])(tach|rpm|speed|encoder|keyphasor|trigger|temp|gyro|magnet|mag_|batt|rssi|date)"
)
_AXIS = re.compile(
    r"(?<![a-z])(?:a|acc|accel|acceleration|vib|raw|axis)?([xyz])(?:acc|accel|axis)?(?![a-z])"
    r"|(horiz|vert|axial|radial|tangential)"
)
_MOST_LISTED = 20


def unit_of(channel: Channel) -> str:
    return standard_unit(channel.unit) or channel.unit.strip() or unit_in(channel.name)


def is_named_time(channel: Channel) -> bool:
    return bool(_TIME.fullmatch(key_of(channel.name.rpartition(".")[2]))) or unit_of(channel) in SECONDS_PER_UNIT


def runs_one_way(channel: Channel) -> bool:
    """True of times, counters and pulse times, even with jitter or wrapping; never of vibration."""
    steps = np.diff(channel.head)
    ups, downs = np.count_nonzero(steps > 0), np.count_nonzero(steps < 0)
    if is_named_time(channel):
        return bool(abs(ups - downs) > (ups + downs) / 2)
    return bool(ups + downs >= 4 and min(ups, downs) <= 0.02 * (ups + downs))


def is_speed(channel: Channel) -> bool:
    return unit_of(channel) == "rpm" or key_of(channel.name).endswith("rpm")


def title_of(channel: Channel, channels: Sequence[Channel]) -> str:
    return channel.name or f"column {channels.index(channel) + 1}"


def listing(shown: Sequence[Channel], channels: Sequence[Channel]) -> str:
    items = [f"{channels.index(c) + 1}" + (f" ({c.name})" if c.name else "") for c in shown[:_MOST_LISTED]]
    return ", ".join(items) + (f" and {len(shown) - _MOST_LISTED} more" if len(shown) > _MOST_LISTED else "")


def matching(wanted: str, channels: Sequence[Channel]) -> list[Channel]:
    """The channels that a name or column number fits best: a part of a name, like `DE`, will do."""
    key = key_of(wanted)
    return (
        [c for c in channels if c.name == wanted and not wanted.isdecimal()]
        or [c for number, c in enumerate(channels, 1) if str(number) == wanted.strip()]
        or [c for c in channels if key and key_of(c.name) == key]
        or [c for c in channels if key and not key.isdecimal() and f"_{key}_" in f"_{key_of(c.name)}_"]
    )


def find(wanted: str, channels: Sequence[Channel], option: str) -> Channel:
    found = matching(wanted, channels)
    if len(found) != 1:
        problem = "several channels fit" if found else "it has no channel"
        raise BadInput(f'{problem} "{wanted}". Give {option} one of: {listing(found or channels, channels)}.')
    return found[0]


def choose_axes(channels: Sequence[Channel], wanted: Sequence[str], tach: Channel | None = None) -> list[Channel]:
    """The one to three channels to analyse."""
    names = [
        part
        for name in wanted
        for part in ([name] if "," not in name or any(c.name == name for c in channels) else name.split(","))
    ]
    axes = [find(name, channels, "--channel") for name in names] or _obvious_axes(channels, tach)
    for axis in axes:
        if axis.problem:
            raise BadInput(axis.problem)
        if runs_one_way(axis) or axis is tach:
            what = "the tachometer" if axis is tach else "a time or a counter"
            raise BadInput(f"{title_of(axis, channels)} is {what}, not vibration. Choose another with --channel.")
    if len(axes) > MOST_AXES or len(set(axes)) < len(axes):
        raise BadInput(f"--channel takes up to {MOST_AXES} different channels: the axes of one sensor.")
    if len({(axis.rate, axis.snapshot_length) for axis in axes}) > 1:
        raise BadInput(f"channels {listing(axes, channels)} were not sampled together. Choose one with --channel.")
    return axes


def _obvious_axes(channels: Sequence[Channel], tach: Channel | None) -> list[Channel]:
    signals = [
        channel
        for channel in channels
        if channel is not tach
        and (channel.head.size or channel.problem)
        and not (runs_one_way(channel) or is_named_time(channel) or is_speed(channel))
        and not _NOT_VIBRATION.search(key_of(channel.name))
    ]
    longest = max((channel.length for channel in signals), default=0)
    signals = [channel for channel in signals if channel.length * 100 > longest or channel.problem]
    directions = {c: match[1] or match[2] for c in signals if (match := _AXIS.search(key_of(c.name)))}
    if 2 <= len(directions) == len(set(directions.values())) <= MOST_AXES:
        return list(directions)
    if len(signals) == MOST_AXES and len({re.sub(r"\[\d\]$", "", channel.name) for channel in signals}) == 1:
        return signals
    signals = [channel for channel in signals if channel.head.size and np.ptp(channel.head)] or signals
    if not signals:
        found = f" Its channels are {listing(channels, channels)}." if channels else ""
        raise BadInput(f"it holds no vibration samples.{found}")
    if len(signals) > 1:
        raise BadInput(
            f"it has {len(signals)} channels that could be the vibration: {listing(signals, channels)}. "
            f"Choose with --channel, by name or number; up to {MOST_AXES} are taken as the axes of one sensor."
        )
    return signals


def find_clock(channels: Sequence[Channel], length: int) -> Channel | None:
    """The channel that gives a time for each of `length` samples; failing that, one that counts them."""
    clocks = [c for c in channels if abs(c.length - length) <= length // 50 and not is_speed(c) and runs_one_way(c)]
    clocks = [c for c in clocks if not _NOT_VIBRATION.search(key_of(c.name)) or is_named_time(c)]
    return max(clocks, key=lambda c: (is_named_time(c), np.median(np.diff(c.head)) != 1), default=None)
