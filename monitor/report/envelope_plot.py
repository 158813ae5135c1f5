"""The envelope order spectrum, under a ruler that shows where each part of the bearing would draw its lines."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes

from monitor.bearings import Bearing
from monitor.diagnosis.general.picture import EnvelopeSpectrum
from monitor.records import Fault
from monitor.report.drawing import MUTED, canvas, draw_dense, svg_of
from monitor.report.page import Picture
from monitor.report.words import FAULT_COLOURS, spoken

_HARMONICS = 5
_SLIP = 0.006  # half the width of the band behind a blamed line
_LEAST_TOP_DB = 30  # so that noise looks like noise
_LONGEST_NAME = 16


@dataclass(frozen=True)
class Family:
    """Lines at the multiples of `order`, in turns of the sensor's shaft."""

    label: str
    order: float
    colour: str = MUTED
    sideband: float = 0.0  # their distance from each line, if it has any
    blamed: bool = False


def families(bearings: Sequence[Bearing], fault: Fault | None, blamed_bearing: str | None) -> list[Family]:
    # A defect's blows swell each time it passes through the load: with the shaft, or with the cage.
    return [
        Family(
            f"{bearing.name[:_LONGEST_NAME]} " * (len(bearings) > 1) + spoken(part),
            order * bearing.ratio,
            FAULT_COLOURS[part],
            bearing.ratio * {"inner_race": 1.0, "rolling_element": bearing.ftf}.get(part, 0.0),
            part == fault and blamed_bearing in (None, bearing.name),
        )
        for bearing in bearings
        for part, order in bearing.fault_orders.items()
    ]


def envelope_picture(spectrum: EnvelopeSpectrum, parts: Sequence[Family]) -> Picture:
    shaft_hz = spectrum.shaft_hz
    lanes = []
    if shaft_hz:
        others = [Family(m.label, m.hz / shaft_hz) for m in spectrum.marks if not m.fault and m.harmonic == 1]
        lanes = [*parts, *others, Family("shaft", 1.0)]
    x = spectrum.hz / (shaft_hz or 1)
    ruler_in = 0.19 * len(lanes)
    with canvas(2.9 + ruler_in) as figure:
        if lanes:
            ruler, axes = figure.subplots(2, sharex=True, height_ratios=[ruler_in, 2.4])
            _ruler(ruler, axes, lanes, x[-1])
        else:
            axes = figure.subplots()
        draw_dense(axes, x, np.maximum(spectrum.over_floor_db, -1))
        axes.set_xlim(0, x[-1])
        axes.set_ylim(0, max(_LEAST_TOP_DB, spectrum.over_floor_db.max() + 5))
        axes.set_ylabel("dB over the noise floor")
        axes.set_xlabel(f"Order (1× is {shaft_hz:.2f} Hz, {60 * shaft_hz:.0f} rpm)" if shaft_hz else "Frequency (Hz)")
        axes.grid(axis="x", visible=False)
        title = "Envelope order spectrum" if shaft_hz else "Envelope spectrum"
        return Picture(title, _caption(spectrum, bool(parts)), svg_of(figure))


def _ruler(ruler: Axes, axes: Axes, lanes: Sequence[Family], top_order: float) -> None:
    for row, lane in enumerate(lanes):
        orders = lane.order * np.arange(1, _HARMONICS + 1)
        orders = orders[orders < top_order]
        ruler.plot(orders, np.full(len(orders), row), "v", color=lane.colour, markersize=6.5 if lane.blamed else 5)
        sidebands = np.add.outer(orders, [-lane.sideband, lane.sideband]).ravel() if lane.sideband else np.empty(0)
        ruler.plot(sidebands, np.full(len(sidebands), row), "|", color=lane.colour, markersize=5)
        if lane.blamed:
            for harmonic, order in enumerate(orders, 1):
                axes.axvspan(
                    order * (1 - _SLIP), order * (1 + _SLIP), color=lane.colour, alpha=0.2, linewidth=4, zorder=1
                )
                where = axes.get_xaxis_transform()
                style = {"va": "top", "color": lane.colour, "weight": "bold"}
                axes.text(order * (1 + _SLIP), 0.98, f" {harmonic}", style, transform=where)
            for order in sidebands:
                axes.axvline(order, color=lane.colour, linestyle=":", linewidth=0.8, zorder=1)
    ruler.set_yticks(range(len(lanes)), [f"{lane.label} {lane.order:.2f}×" for lane in lanes])
    for label, lane in zip(ruler.get_yticklabels(), lanes, strict=True):
        label.set(color=lane.colour, fontweight="bold" if lane.blamed else "normal")
    ruler.set_ylim(len(lanes) - 0.5, -0.5)
    ruler.tick_params(length=0)
    ruler.grid(axis="x", visible=False)
    ruler.spines[:].set_visible(False)


def _caption(spectrum: EnvelopeSpectrum, has_bearing: bool) -> str:
    low_hz, high_hz = spectrum.band_hz
    text = f"How often blows repeat in {low_hz:.0f}–{high_hz:.0f} Hz. Noise alone reaches about 10 dB. "
    if not spectrum.shaft_hz:
        return text + "Give the speed and the bearing to see which part draws which line."
    if not has_bearing:
        return text + "Give the bearing to see which part draws which line."
    return text + (
        "A damaged part draws tall lines under its triangles (harmonics), often with lower ones under its ticks "
        "(sidebands). Slip moves them by up to 2%."
    )
