"""Recordings as several sensors of a machine: each has its own channels, or its own files."""

import heapq
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from monitor.errors import BadInput
from monitor.recordings.channels import choose_axes, listing
from monitor.recordings.contents import Contents
from monitor.recordings.cutting import Cut, spans_of
from monitor.recordings.folders import recordings_in
from monitor.recordings.formats import Reader, read_contents
from monitor.recordings.options import ReadOptions
from monitor.recordings.series import Series
from monitor.records import Span
from monitor.tables.table import key_of
from monitor.workers.pool import Pool

_MOST_STRAY_FILES = 5
_FILES_KEPT = 4  # so that a file is parsed once, while the sensors go through the files in step


def series_of_sensors(
    paths: Sequence[Path], sensors: Mapping[str, ReadOptions], interval_s: float | None = None, machine: str = ""
) -> dict[str, Series]:
    """Each sensor reads the folders or files that are named after it, or else its channels of all the files.

    A sensor with no channel in its options takes those of its own name, and is left out if there are none.
    `tach_ratio` is the sensor's shaft over the machine's, whose speed is the one that a shared file states.
    """
    own = _paths_named_after(sensors, paths, machine) if len(sensors) > 1 else {name: list(paths) for name in sensors}
    if len(own) < min(len(sensors), 2):
        return _sharing_files(paths, sensors, interval_s)
    taken = {folder for sources in own.values() for source in sources for folder in (source, *source.parents)}
    if unread := [path for path in paths if path not in taken]:
        raise BadInput(f"{unread[0]} is not named after any sensor ({', '.join(sensors)}). Rename it, or leave it out.")
    series = {
        name: Series(own[name], options if options.tach else replace(options, tach_ratio=None), interval_s)
        for name, options in sensors.items()
        if name in own
    }
    dated = {each.dated: name for name, each in series.items() if each.is_history}
    if len(dated) > 1:
        raise BadInput(
            f"The recordings of {dated[True]} have dates and those of {dated[False]} have none, so they cannot be "
            "put in one order. Put the date in each file's name, as in pump_20260131T0800.csv."
        )
    return series


def spans_in_step(
    series: Mapping[str, Series], cuts: Mapping[str, Cut], shortest_s: Mapping[str, float], readers: Pool | None = None
) -> Iterator[tuple[str, Span]]:
    """All the sensors' spans in the order of their times, as a daemon would get them.

    Single recordings go side by side from their starts, since one instrument may have taken them in turn.
    """
    history = any(each.is_history for each in series.values())
    starts = {name: 0.0 if history else each.first.time or 0.0 for name, each in series.items()}

    def spans(name: str) -> Iterator[tuple[str, Span]]:
        files = series[name].placed(readers)
        return ((name, span) for placed in files for span in spans_of(placed, cuts[name], shortest_s[name]))

    return heapq.merge(*map(spans, series), key=lambda item: item[1].time - starts[item[0]])


def _sharing_files(
    paths: Sequence[Path], sensors: Mapping[str, ReadOptions], interval_s: float | None
) -> dict[str, Series]:
    recent: dict[tuple[object, ...], Contents] = {}

    def read(path: Path, options: ReadOptions) -> Contents:
        key = (path, options.snapshots, bool(options.scale), options.channels_by_number)  # all that a format looks at
        contents = recent[key] = recent.pop(key) if key in recent else read_contents(path, options)
        if len(recent) > _FILES_KEPT:
            del recent[next(iter(recent))]
        if not (speed := contents.facts.speed):
            return contents
        geared = replace(speed, shaft_hz=speed.shaft_hz * (options.tach_ratio or 1))
        return replace(contents, facts=replace(contents.facts, speed=geared))

    series: dict[str, Series] = {}
    owners: dict[str, str] = {}
    for sensor, channels in _channels_of(sensors, paths, read).items():
        series[sensor] = Series(paths, replace(sensors[sensor], channels=channels), interval_s, read)
        for name in series[sensor].first.axis_names:
            if owners.setdefault(name, sensor) != sensor:
                raise BadInput(f"{owners[name]} and {sensor} both take the channel {name}. Give each its own.")
    return series


def _channels_of(sensors: Mapping[str, ReadOptions], paths: Sequence[Path], read: Reader) -> dict[str, tuple[str, ...]]:
    """Those that are given, or else those of the first readable file that are named after the sensor."""
    found = {name: options.channels for name, options in sensors.items()}
    if not (unsaid := [name for name in found if not found[name]]):
        return found
    files = [file for path in paths for file in (recordings_in(path) if path.is_dir() else [path])]
    problems = []
    for file in files[:_MOST_STRAY_FILES]:
        try:
            channels = read(file, sensors[unsaid[0]]).channels
            for name in unsaid:
                own = [channel for channel in channels if _named_in(channel.name, sensors) == name]
                found[name] = tuple(axis.name for axis in choose_axes(own, ())) if own else ()
        except BadInput as error:
            problems.append(f"{file}: {error}")
            continue
        if any(found.values()):
            return {name: names for name, names in found.items() if names}
        problems.append(
            f"{file}: no channel is named after a sensor ({', '.join(sensors)}). Say which sensor reads which, as in "
            f"--channel {unsaid[0]}=2, or name a folder or file after each. For one sensor alone, give --sensor "
            f"MACHINE/SENSOR. The channels are {listing(channels, channels)}."
        )
    raise BadInput(problems[0] if problems else f"{paths[0]}: there are no recordings in this folder.")


def _paths_named_after(sensors: Mapping[str, object], paths: Sequence[Path], machine: str) -> dict[str, list[Path]]:
    """A sensor's only file is one recording. Its folder is a history, in which a stray file does no harm."""
    by_key = {key_of(name): name for name in sensors}
    found: dict[str, dict[Path, Path]] = {}  # each sensor's files, and the path that is named after it
    for path in paths:
        for file in recordings_in(path) if path.is_dir() else [path]:
            inner = [folder for folder in file.parents if path in folder.parents]
            words = f"_{key_of(file.stem)}_".replace(f"_{key_of(machine)}_", "_", 1)
            named = [(by_key.get(key_of(folder.name)), folder) for folder in inner]
            named += [(by_key.get(key_of(file.stem)) or _named_in(words, sensors), file)]
            named += [
                (by_key.get(key_of(file.parent.name)), file) if path == file else (by_key.get(key_of(path.name)), path)
            ]
            if fitting := [(name, source) for name, source in named if name]:
                found.setdefault(fitting[0][0], {})[file] = fitting[0][1]
    return {name: list(dict.fromkeys(files.values() if len(files) > 1 else files)) for name, files in found.items()}


def _named_in(text: str, sensors: Iterable[str]) -> str | None:
    """The sensor whose name stands in the text as whole words. Of `motor` and `motor-nde`, the longer wins."""
    fitting = [name for name in sensors if key_of(name) and f"_{key_of(name)}_" in f"_{key_of(text)}_"]
    return max(fitting, key=len, default=None)
