"""Several files, or folders of them, as one sensor's history on one time line."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from monitor.errors import BadInput
from monitor.recordings.folders import in_name_order, recordings_in
from monitor.recordings.formats import FORMATS, SUFFIXES, Reader, read_contents
from monitor.recordings.options import ReadOptions
from monitor.recordings.recording import Recording, open_recording
from monitor.recordings.timing import Stretch
from monitor.sampling.dates import DAY_S, time_in
from monitor.workers.pool import Pool, map_in_batches

_STAMP_RESOLUTION_S = 1.0
_MOST_FIRST_FAILURES = 5  # so many before one success mean a missing option, not stray files
_KEPT_BYTES = 2**26
_SMALL_BYTES, _SMALL_SAMPLES, _BATCH_FILES = 2**20, 2**17, 16
_END_TO_END = "Recordings without times are laid end to end. --interval spaces them."


@dataclass(frozen=True, eq=False)
class Placed:
    """A recording, and the time at which each of its stretches starts."""

    recording: Recording
    times: tuple[float, ...]

    @property
    def parts(self) -> Iterator[tuple[Stretch, float]]:
        return zip(self.recording.stretches, self.times, strict=True)

    @property
    def end(self) -> float:
        last = self.recording.stretches[-1]
        return self.times[-1] + (last.stop - last.start) / self.recording.rate


def place(recording: Recording, time: float, interval_s: float | None = None) -> Placed:
    stretches, size = recording.stretches, recording.axes[0].snapshot_length
    if size and interval_s and not recording.spaced:
        if interval_s < size / recording.rate:
            raise BadInput(f"{recording.source}: --interval is shorter than a snapshot, {size / recording.rate:g} s.")
        return Placed(
            recording, tuple(time + s.start // size * interval_s + s.start % size / recording.rate for s in stretches)
        )
    return Placed(recording, tuple(time + stretch.offset_s for stretch in stretches))


class Series:
    """Opens one file at a time. Undated files go in name order from time 0: `interval_s` apart, as far apart as
    their time columns say, or end to end.

    A file that was named must be readable. One that was only found in a folder is left out with a note.
    """

    def __init__(
        self, paths: Sequence[Path], options: ReadOptions, interval_s: float | None = None, read: Reader = read_contents
    ) -> None:
        self._options, self._interval_s, self._read = options, interval_s, read
        self._kept: dict[Path, Recording] = {}
        self._named = {path for path in paths if not path.is_dir()}
        self._notes: dict[str, list[str]] = {}
        self._files = _files_of(paths)
        self._first_path, self.first = self._open_first()
        self.is_history = len(self._files) > 1 or self.first.snapshots or not self._named
        self.dated = self._sort_by_time()

    def __len__(self) -> int:
        return len(self._files)

    @property
    def notes(self) -> tuple[str, ...]:
        """What the reader has had to say so far, each thing once."""

        def where(sources: list[str]) -> str:
            more = f" and {len(sources) - 1} more" if len(sources) > 1 else ""
            return f"{sources[0]}{more}: " if len(self._files) > 1 and sources else ""

        return tuple(where(sources) + note for note, sources in self._notes.items())

    def __iter__(self) -> Iterator[Placed]:
        return self.placed(None)

    def placed(self, readers: Pool | None) -> Iterator[Placed]:
        """`readers` open small files ahead."""
        previous = None
        ahead: Iterable[Recording | None] = [None] * len(self._files)
        if readers and self._read is read_contents:
            unread = [None if path in self._kept else path for path in self._files]
            ahead = map_in_batches(readers, partial(_in_memory, self._options), unread, lambda _: 1 / _BATCH_FILES)
        for path, opened in zip(self._files, ahead, strict=True):
            if not (recording := opened or self._open(path)):
                continue
            if previous and self.dated and _is_copy(recording, previous.recording):
                self._notes[f"Left out {path}: it is a copy of {previous.recording.source}."] = []
                continue
            for note in recording.notes:
                self._notes.setdefault(note, []).append(recording.source)
            if not self._interval_s and not recording.spaced:
                self._notes[_END_TO_END] = []
            previous = place(recording, self._start_of(recording, previous), self._interval_s)
            yield previous

    def _start_of(self, recording: Recording, previous: Placed | None) -> float:
        if not previous:
            return recording.time if self.dated and recording.time else 0.0
        own = recording.time if self.dated else None
        date_only = own == previous.recording.time and (bool(self._interval_s) or not (own or 0) % DAY_S)
        if own and not date_only:
            if own < previous.end - _STAMP_RESOLUTION_S or own == previous.recording.time:
                raise BadInput(
                    f"{recording.source} starts before {previous.recording.source} ends, so they are not one "
                    "sensor's history. Give the files of one sensor at a time."
                )
            return max(own, previous.end)
        if not self.dated and not self._interval_s:
            # A time of day starts again at midnight. A step of over half a day is a clock that went back.
            step_s = (recording.origin_s - previous.recording.origin_s) % DAY_S
            if 0.9 * previous.recording.duration_s < step_s < DAY_S / 2:
                return max(previous.times[0] + step_s, previous.end)
            self._notes[_END_TO_END] = []
        last_start = previous.times[-1 if previous.recording.snapshots else 0]
        if self._interval_s and last_start + self._interval_s < previous.end:
            self._notes["Files that are longer than --interval are laid end to end."] = []
        return max(last_start + (self._interval_s or 0), previous.end)

    def _open_first(self) -> tuple[Path, Recording]:
        errors = []
        for path in self._files[:_MOST_FIRST_FAILURES]:
            try:
                return path, open_recording(path, self._options, self._read)
            except BadInput as error:
                if path in self._named:
                    raise
                errors.append(error)
        raise errors[0]

    def _open(self, path: Path) -> Recording | None:
        if path in self._kept:
            return self._kept.pop(path)
        try:
            return self.first if path == self._first_path else open_recording(path, self._options, self._read)
        except BadInput as error:
            if path in self._named:
                raise
            self._notes[f"Left out {error}"] = []
            return None

    def _sort_by_time(self) -> bool:
        if self.first.time is None:
            return False
        times = {path: time_in(path.name) for path in self._files}
        # Times in the names save reading every file twice.
        if None in times.values() or len(set(times.values())) < len(times):
            times = dict(self._times_in_the_files())
        if undated := [path for path, time in times.items() if time is None]:
            self._notes[f"{undated[0]} has no time, so all the files go in name order."] = []
            return False
        self._files = sorted(times, key=lambda path: times[path] or 0)
        return True

    def _times_in_the_files(self) -> Iterator[tuple[Path, float | None]]:
        """Keeps some small text files, which are slow to parse and hold nothing open."""
        room = _KEPT_BYTES
        for path in self._files:
            if recording := self._open(path):
                if path.suffix.lower() in FORMATS["text"] and (size := path.stat().st_size) < min(room, _SMALL_BYTES):
                    self._kept[path], room = recording, room - size
                yield path, recording.time


def _in_memory(options: ReadOptions, path: Path | None) -> Recording | None:
    """Of a small file, in a form that can go to another process. That one opens the others, and says what is wrong."""
    with suppress(BadInput, OSError):
        if path and path.stat().st_size < _SMALL_BYTES and not options.tach:
            recording = open_recording(path, options)
            if not recording.shaft.curve and sum(axis.length for axis in recording.axes) <= _SMALL_SAMPLES:
                return replace(recording, axes=tuple(axis.in_memory() for axis in recording.axes))
    return None


def _files_of(paths: Sequence[Path]) -> list[Path]:
    files: list[Path] = []
    for path in paths:
        found = recordings_in(path) if path.is_dir() else [path]
        if not found:
            raise BadInput(f"{path}: there are no recordings in this folder ({', '.join(SUFFIXES)}).")
        files += found
    return in_name_order(files)


def _is_copy(a: Recording, b: Recording) -> bool:
    alike = a.time == b.time and a.stretches == b.stretches and bool((a.time or 0) % DAY_S)
    return alike and all(np.array_equal(x.head, y.head) for x, y in zip(a.axes, b.axes, strict=False))
