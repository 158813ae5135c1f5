"""A sensor's history for the page: its states, and its levels against their baselines and limits."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np
from numpy.typing import ArrayLike, NDArray

from monitor.messages import STATES_BY_URGENCY
from monitor.records import Cause, Outlook
from monitor.report.packing import Json, extremes, pack, pack_levels
from monitor.report.words import (
    CAUSE_LEVELS,
    DAMAGE_LEVELS,
    FAULT_COLOURS,
    MUTED,
    SIGNAL,
    STATE_COLOURS,
    TimeFormat,
    spoken,
    unit_of,
)
from monitor.store.trend import TrendPoint

_LEAST_POINTS = 4
_MOST_POINTS = 6000  # more than the store keeps
_DOTTED_UP_TO = 150  # points
_GAP_INTERVALS = 12  # the store thins its points tenfold from one age to the next
_GAP_SHARE = 0.01  # of the plot's width
_STEADY_SHARE = 0.02  # a speed that varies less is not worth a plot
_OUTLOOK_SHARE = 0.5  # of the history: how far the plot reaches into the future


@dataclass(frozen=True)
class Flag:
    time: float
    label: str
    colour: str


def trend_data(
    points: Sequence[TrendPoint],
    flags: Sequence[Flag],
    outlook: Outlook,
    causes: Iterable[Cause],
    clock: TimeFormat,
    unit: str,
) -> Json | None:
    if len(points) < _LEAST_POINTS or points[-1].time <= points[0].time:
        return None
    series = _Series(points)
    axis = _TimeAxis(clock, points[-1].time)
    edges = [points[0].time, points[-1].time, *(flag.time for flag in flags)]
    start, end = min(edges), max(edges)
    ahead = None
    if outlook.danger_in_s:
        in_s = np.array([outlook.danger_in_low_s or 0.0, outlook.danger_in_s, outlook.danger_in_high_s or np.inf])
        horizon = end + _OUTLOOK_SHARE * (end - start)
        times = np.minimum(points[-1].time + in_s, 2 * horizon - start)
        ahead = dict(zip(("earliest", "likely", "latest"), axis.place(times).tolist(), strict=True))
        ahead |= {"label": "danger expected", "colour": STATE_COLOURS["danger"]}
        end = max(end, min(times[-1], horizon))
    margin = (end - start) / 100
    x = axis.place(series.times)
    shown = {point.state for point in points}
    return {
        "dated": clock.dated,
        "unit": axis.unit[0],
        "label": f"Time ({clock.moment(end):%Z})" if clock.dated else f"Time from the start ({axis.unit[0]})",
        "extent": axis.place([start - margin, end + margin]).tolist(),
        "times": pack(x[series.drawn], "<f8"),
        "spells": _spells(series, x),
        "states": [
            {"label": spoken(state), "colour": colour, "look": "block"}
            for state, colour in STATE_COLOURS.items()
            if state in shown
        ],
        "flags": [{"x": axis.place([flag.time]).item(), "label": flag.label, "colour": flag.colour} for flag in flags],
        "outlook": ahead,
        "panels": list(_panels(series, causes, unit)),
    }


@dataclass(frozen=True)
class _TimeAxis:
    clock: TimeFormat
    end: float

    @property
    def unit(self) -> tuple[str, float]:
        units = (("days", 86400), ("hours", 3600), ("minutes", 60))
        return next(((name, size) for name, size in units if self.end > 3 * size), ("seconds", 1))

    def place(self, times: ArrayLike) -> NDArray[np.float64]:
        """For rising times. A date is in milliseconds by the clock on the wall, which the plots show as it is."""
        times = np.asarray(times, float)
        if not self.clock.dated:
            return times / self.unit[1]
        hours, which = np.unique(times // 3600, return_inverse=True)
        offsets_s = np.array([self.clock.offset_s(3600 * hour) for hour in hours])
        return 1000 * np.maximum.accumulate(times + offsets_s[which])


class _Series:
    def __init__(self, points: Sequence[TrendPoint]) -> None:
        self.points = points
        self.times = np.array([point.time for point in points])
        self.gap_after = _gaps(self.times)
        self._values: dict[str, NDArray[np.float64]] = {}
        kept = np.arange(len(points))
        if len(points) > _MOST_POINTS:
            names = (*DAMAGE_LEVELS, "velocity_mm_s", "rpm", *(f"{part}_g" for part in FAULT_COLOURS))
            columns = _MOST_POINTS // (2 * len(names))
            peaks = [extremes(np.nan_to_num(self.values(name)), columns) for name in names]
            kept = np.unique(np.concatenate([*peaks, np.flatnonzero(self.gap_after)]))
        # The point before a gap is there twice, and its second value breaks the line.
        self.drawn = np.sort(np.r_[kept, kept[self.gap_after[kept]]])

    def values(self, name: str) -> NDArray[np.float64]:
        """Levels are left out during a stop: they read decades lower, and would flatten all the rest."""
        if name not in self._values:
            found = (
                p.rpm if name == "rpm" else None if p.state == "stopped" else p.levels.get(name, p.references.get(name))
                for p in self.points
            )
            self._values[name] = np.array(list(found), float)
        return self._values[name]

    def has(self, name: str) -> bool:
        return bool((self.values(name) > 0).any())

    def line(self, name: str, colour: str, **more: str) -> Json:
        values = np.where(np.r_[False, np.diff(self.drawn) == 0], np.nan, self.values(name)[self.drawn])
        beside = np.pad(np.isnan(values), 1, constant_values=True)
        lonely = (beside[:-2] & beside[2:] & ~beside[1:-1]).any()  # no line would show it
        dots = 0 if "look" in more else 4 if len(values) <= _DOTTED_UP_TO else 2 * bool(lonely)
        return {"levels": pack_levels(values), "colour": colour, "dots": dots, **more}


def _gaps(times: NDArray[np.float64]) -> NDArray[np.bool_]:
    """For each point, whether the next one comes so late that nothing is known of the time between."""
    steps = np.diff(times)
    around = np.pad(steps, 1)
    usual = np.maximum(around[:-2], around[2:])
    return np.r_[(usual > 0) & (steps > np.maximum(_GAP_INTERVALS * usual, _GAP_SHARE * np.ptp(times))), True]


def _spells(series: _Series, x: NDArray[np.float64]) -> list[tuple[float, float, str, str]]:
    """Each stretch of one state. The worst come last, so that they are drawn on top."""
    stretches = np.cumsum(np.r_[False, series.gap_after[:-1]])
    spells = []
    for (state, _), run in groupby(range(len(x)), lambda index: (series.points[index].state, stretches[index])):
        indices = list(run)
        spells.append((state, x[indices[0]], x[indices[-1] + (not series.gap_after[indices[-1]])]))
    spells.sort(key=lambda spell: -STATES_BY_URGENCY.index(spell[0]))
    return [(float(start), float(end), STATE_COLOURS[state], spoken(state)) for state, start, end in spells]


def _panels(series: _Series, causes: Iterable[Cause], unit: str) -> Iterator[Json]:
    if level := next(filter(series.has, DAMAGE_LEVELS), None):
        yield _levels(series, {level: ("level", SIGNAL)}, DAMAGE_LEVELS[level], f"{unit} RMS")
    parts = {f"{part}_g": (spoken(part), colour) for part, colour in FAULT_COLOURS.items() if series.has(f"{part}_g")}
    if parts:
        yield _levels(series, parts, "Envelope peaks of each bearing part (one defect lifts the others too)", unit)
    for name, title in (each for cause in causes for each in CAUSE_LEVELS[cause].items() if series.has(each[0])):
        yield _levels(series, {name: ("level", SIGNAL)}, title, f"{unit_of(name, unit)} RMS")
    if series.has("velocity_mm_s"):
        yield _velocity(series)
    if series.has("rpm") and np.nanmin(rpm := series.values("rpm")) < (1 - _STEADY_SHARE) * np.nanmax(rpm):
        yield _panel("Speed", "rpm", [series.line("rpm", SIGNAL)], digits=4)


def _panel(title: str, unit: str, lines: Sequence[Json], **more: object) -> Json:
    plain = {"log": False, "legend": [], "zones": [], "least_top": 0, "digits": 3}
    return {"title": title, "unit": unit, "lines": lines, **plain, **more}


def _levels(series: _Series, looks: Mapping[str, tuple[str, str]], title: str, unit: str) -> Json:
    tallest_last = sorted(looks, key=lambda name: np.nanmax(series.values(name)))
    lines = [series.line(name, looks[name][1], label=looks[name][0]) for name in tallest_last]
    learnt = [name for name in looks if series.has(f"baseline_{name}")]
    baselines = [series.line(f"baseline_{name}", looks[name][1], look="dashed") for name in learnt]
    legend = [{"label": label, "colour": colour} for label, colour in looks.values()]
    legend += [{"label": "baseline", "colour": MUTED, "look": "dashed"}] * bool(baselines)
    return _panel(title, unit, baselines + lines, log=True, legend=legend)


def _velocity(series: _Series) -> Json:
    lines = [series.line("velocity_mm_s", SIGNAL)]
    if not series.has("velocity_danger_mm_s"):
        return _panel("Velocity", "mm/s RMS", lines)
    limits = (series.values(f"velocity_{state}_mm_s") for state in ("warning", "danger"))
    warning, danger = (float(values[np.isfinite(values)][-1]) for values in limits)
    zones = [
        {"bottom": warning, "top": danger, "colour": STATE_COLOURS["warning"]},
        {"bottom": danger, "colour": STATE_COLOURS["danger"]},
    ]
    legend = [
        {"label": f"{state} from {limit:g}", "colour": STATE_COLOURS[state], "look": "band"}
        for state, limit in (("warning", warning), ("danger", danger))
    ]
    return _panel("Velocity", "mm/s RMS", lines, zones=zones, legend=legend, least_top=danger)
