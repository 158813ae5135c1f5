"""A sensor's history: its state, and its levels against their baselines and limits."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np
from matplotlib import dates
from matplotlib.axes import Axes
from matplotlib.patches import Patch
from numpy.typing import NDArray

from monitor.messages import STATE_CODES
from monitor.records import StateName
from monitor.report.drawing import INK, MUTED, SIGNAL, canvas, extremes, legend_above, svg_of, use_log_scale
from monitor.report.page import Picture
from monitor.report.words import FAULT_COLOURS, STATE_COLOURS, Clock, spoken
from monitor.store.trend import TrendPoint

_COLUMNS = 350
_DOTTED_UP_TO = 80  # points
_GAP_INTERVALS = 12  # the store thins its points tenfold from one age to the next
_GAP_SHARE = 0.01  # of the plot's width
_LABEL_SHARE = 0.022
_STEADY_SHARE = 0.02  # a speed that varies less is not worth a plot
_DATE_FORMS = ["%Y", "%b", "%d %b", "%H:%M", "%H:%M", "%H:%M:%S"]  # for ticks a year to a second apart
_DATE_STARTS = ["", "%Y", "%d %b", "%d %b", "%H:%M", "%H:%M:%S"]
_DATE_CORNERS = ["", "%Y", "%Y", "%Y-%m-%d", "%Y-%m-%d", "%Y-%m-%d"]


@dataclass(frozen=True)
class Flag:
    time: float
    label: str
    colour: str


def trend_picture(points: Sequence[TrendPoint], flags: Sequence[Flag], clock: Clock, unit: str) -> Picture:
    times = np.array([point.time for point in points])
    start, end = min([times[0], *(flag.time for flag in flags)]), max([times[-1], *(flag.time for flag in flags)])
    axis = _TimeAxis(clock, start, end)
    series = _Series(points, axis.place(times), _gaps(times))
    level, level_name = ("envelope_g", "Envelope level") if series.has("envelope_g") else ("rms_g", "Acceleration")
    families = {f"{fault}_g": (spoken(fault), colour) for fault, colour in FAULT_COLOURS.items()}
    panels = {
        level: lambda axes: _levels(axes, series, {level: ("level", SIGNAL)}, level_name, f"{unit} RMS"),
        "outer_race_g": lambda axes: _levels(axes, series, families, "Fault lines in the envelope", unit),
        "velocity_mm_s": lambda axes: _velocity(axes, series),
        "rpm": lambda axes: _speed(axes, series),
    }
    heights = {name: 0.7 if name == "rpm" else 1.3 for name in panels if series.has(name)}
    if "rpm" in heights and np.nanmin(rpm := series.values("rpm")) > (1 - _STEADY_SHARE) * np.nanmax(rpm):
        del heights["rpm"]
    with canvas(1.0 + sum(height + 0.3 for height in heights.values())) as figure:
        rows = figure.subplots(1 + len(heights), squeeze=False, sharex=True, height_ratios=[0.2, *heights.values()])
        strip, *others = rows[:, 0]
        _states(strip, series)
        for axes, name in zip(others, heights, strict=True):
            panels[name](axes)
        _flags(strip, others, flags, axis)
        axis.label(rows[-1, 0])
        caption = "The envelope level rises as damage grows." * (level == "envelope_g")
        caption += " The fault lines say which part it is." * ("outer_race_g" in heights)
        caption += " Dashed lines are what the sensor learnt as normal." * series.has(f"baseline_{level}")
        return Picture("Trend", caption + " Numbers refer to the events below." * bool(flags), svg_of(figure))


@dataclass(frozen=True)
class _TimeAxis:
    clock: Clock
    start: float
    end: float

    @property
    def unit(self) -> tuple[str, float]:
        units = (("days", 86400), ("hours", 3600), ("minutes", 60))
        return next(((name, size) for name, size in units if self.end > 3 * size), ("seconds", 1))

    def place(self, times: NDArray[np.float64]) -> NDArray[np.float64]:
        return times / (86400 if self.clock.dated else self.unit[1])

    def label(self, axes: Axes) -> None:
        margin = max(self.end - self.start, 1) / 100
        axes.set_xlim(*self.place(np.array([self.start - margin, self.end + margin])))
        if not self.clock.dated:
            axes.set_xlabel(f"Time from the start ({self.unit[0]})")
            return
        zone = self.clock.moment(self.end).tzinfo
        locator = dates.AutoDateLocator(zone, minticks=4, maxticks=10)
        axes.xaxis.set_major_locator(locator)
        axes.xaxis.set_major_formatter(
            dates.ConciseDateFormatter(locator, zone, _DATE_FORMS, _DATE_CORNERS, _DATE_STARTS)
        )
        axes.set_xlabel(f"Time ({self.clock.moment(self.end):%Z})")


@dataclass(frozen=True, eq=False)
class _Series:
    points: Sequence[TrendPoint]
    x: NDArray[np.float64]
    gap_after: NDArray[np.bool_]

    def values(self, name: str) -> NDArray[np.float64]:
        """Levels are left out during a stop: they read decades lower, and would flatten all the rest."""
        if name == "rpm":
            return np.array([point.rpm for point in self.points], float)
        found = (None if p.state == "stopped" else p.levels.get(name, p.references.get(name)) for p in self.points)
        return np.array(list(found), float)

    def has(self, name: str) -> bool:
        return bool((self.values(name) > 0).any())

    def line(self, name: str) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """Thinned without losing a peak, and broken where nothing was measured."""
        y = self.values(name)
        known = np.flatnonzero(np.isfinite(y))
        stretch = np.cumsum(np.r_[False, self.gap_after[:-1]] | np.isnan(y))
        kept = known[np.union1d(extremes(y[known], _COLUMNS), [0, len(known) - 1])]
        breaks = np.flatnonzero(np.diff(stretch[kept])) + 1
        return np.insert(self.x[kept], breaks, self.x[kept][breaks]), np.insert(y[kept], breaks, np.nan)

    def draw(self, axes: Axes, name: str, colour: str, label: str = "", zorder: float = 2) -> None:
        x, y = self.line(name)
        beside = np.pad(np.isnan(y), 1, constant_values=True)
        dotted = (beside[:-2] & beside[2:]) | (len(y) <= _DOTTED_UP_TO)
        axes.plot(x, y, ".-", color=colour, label=label, markersize=3.5, markevery=dotted.tolist(), zorder=zorder)


def _gaps(times: NDArray[np.float64]) -> NDArray[np.bool_]:
    """For each point, whether the next one comes so late that nothing is known of the time between."""
    steps = np.diff(times)
    around = np.pad(steps, 1)
    usual = np.maximum(around[:-2], around[2:])
    return np.r_[(usual > 0) & (steps > np.maximum(_GAP_INTERVALS * usual, _GAP_SHARE * np.ptp(times))), True]


def _states(axes: Axes, series: _Series) -> None:
    """Each column shows the worst state in it, so that a short alarm stays visible over a year."""
    x, width = series.x, (np.ptp(series.x) or 1e-6) / _COLUMNS
    codes = np.full(_COLUMNS + 1, -1)
    firsts = ((x - x[0]) / width).astype(int)
    lasts = np.maximum(np.where(series.gap_after, 0, np.roll(firsts, -1)), firsts + 1)
    for point, first, last in zip(series.points, firsts, lasts, strict=True):
        codes[first:last] = np.maximum(codes[first:last], STATE_CODES[point.state])
    runs = [(code, [column for column, _ in run]) for code, run in groupby(enumerate(codes), lambda pair: pair[1])]
    shown: list[StateName] = [state for state in STATE_COLOURS if STATE_CODES[state] in codes]
    for state in shown:
        bars = [(x[0] + run[0] * width, len(run) * width) for code, run in runs if code == STATE_CODES[state]]
        axes.broken_barh(bars, (0, 1), color=STATE_COLOURS[state], linewidth=0)
    axes.set_ylim(0, 1)
    axes.set_axis_off()
    axes.set_title("State")
    legend_above(axes, [Patch(color=STATE_COLOURS[state], label=spoken(state)) for state in shown])


def _levels(axes: Axes, series: _Series, lines: Mapping[str, tuple[str, str]], title: str, unit: str) -> None:
    drawn = [name for name in lines if series.has(name)]
    tallest = max(drawn, key=lambda name: np.nanmax(series.values(name)))
    for name in drawn:
        label, colour = lines[name]
        series.draw(axes, name, colour, label, 3 if name == tallest else 2)
    baselines = {f"baseline_{name}": lines[name][1] for name in drawn if series.has(f"baseline_{name}")}
    for name, colour in baselines.items():
        axes.plot(*series.line(name), "--", color=colour, linewidth=0.8)
    if baselines:
        axes.plot([], [], "--", color=MUTED, label="baseline")
    values = np.concatenate([series.values(name) for name in (*drawn, *baselines)])
    values = values[values > 0]
    low, high = max(values.min() / 1.5, float(np.median(values)) / 20), 1.5 * values.max()
    widening = max(np.sqrt(10 * low / high), 1)  # to a decade, so that scatter does not look like change
    use_log_scale(axes, low / widening, high * widening)
    axes.set(title=title, ylabel=unit)
    legend_above(axes)


def _velocity(axes: Axes, series: _Series) -> None:
    series.draw(axes, "velocity_mm_s", SIGNAL)
    top = 1.15 * np.nanmax(series.values("velocity_mm_s"))
    if series.has("velocity_danger_mm_s"):
        warning, danger = (series.line(f"velocity_{limit}_mm_s")[1][-1] for limit in ("warning", "danger"))
        top = max(top, 1.2 * danger)
        for state, low, high in (("warning", warning, danger), ("danger", danger, top)):
            label = f"{state} from {low:g}"
            axes.axhspan(low, high, color=STATE_COLOURS[state], alpha=0.16, linewidth=0, label=label)  # type: ignore[index]
    axes.set(title="Velocity", ylabel="mm/s RMS", ylim=(0, top))
    legend_above(axes)


def _speed(axes: Axes, series: _Series) -> None:
    series.draw(axes, "rpm", SIGNAL)
    axes.set(title="Speed", ylabel="rpm", ylim=(0, 1.2 * np.nanmax(series.values("rpm"))))


def _flags(strip: Axes, others: Sequence[Axes], flags: Sequence[Flag], axis: _TimeAxis) -> None:
    """Flags too close to be labelled share the first one's label."""
    clusters: list[list[Flag]] = []
    for flag in flags:
        for axes in others:
            axes.axvline(axis.place(np.array(flag.time)).item(), color=flag.colour, linewidth=0.9, zorder=1)
        if clusters and flag.time - clusters[-1][0].time <= _LABEL_SHARE * (axis.end - axis.start):
            clusters[-1].append(flag)
        else:
            clusters.append([flag])
    for first, *rest in clusters:
        strip.annotate(
            first.label + "+" * bool(rest),
            (axis.place(np.array(first.time)).item(), 0.47),
            ha="center",
            va="center",
            fontsize=7,
            fontweight="bold",
            bbox={"boxstyle": "round,pad=0.2", "facecolor": "white", "edgecolor": INK, "linewidth": 0.6},
        )
