"""A span whose speed varied: the straight pieces that the FRFT follows, and the impacts per turn that it finds."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from monitor.diagnosis.coefficient import Trace
from monitor.dsp.segmentation import Piece
from monitor.records import Speed
from monitor.report.drawing import MUTED, SIGNAL, WASH, canvas, draw_dense, legend_above, svg_of
from monitor.report.envelope_plot import Family
from monitor.report.page import Picture

_PIECE_COLOUR = "#d55e00"


def frft_picture(speed: Speed, duration_s: float, trace: Trace | None, parts: Sequence[Family]) -> Picture:
    offsets_s = np.linspace(0, duration_s, 200)
    shaft_hz = speed.at(offsets_s)
    with canvas(2.9 if trace else 1.9) as figure:
        if trace is None:
            axes = figure.subplots()
            axes.plot(offsets_s, 60 * shaft_hz, color=SIGNAL)
            axes.set(xlabel="Time (s)", ylabel="Speed (rpm)")
            caption = "The speed varied, and no train of impacts stood out that the FRFT could follow along it."
            return Picture("Varying speed", caption, svg_of(figure))
        left, right = figure.subplots(1, 2, width_ratios=[3, 2])
        left.plot(offsets_s, trace.measured * shaft_hz, color=MUTED, alpha=0.35, linewidth=5, label="from the speed")
        _pieces(left, trace.pieces)
        _coefficient(right, trace, parts)
        caption = (
            f"The speed ran between {60 * shaft_hz.min():.0f} and {60 * shaft_hz.max():.0f} rpm. The impact rate is "
            "cut into straight pieces, and a fractional Fourier transform of order p picks each out of the noise. "
            f"What is left strikes {trace.measured:.2f} times a turn, measured without the bearing's geometry."
        )
        return Picture("Varying speed: FRFT pieces", caption, svg_of(figure))


def _pieces(axes: Axes, pieces: Sequence[Piece]) -> None:
    for number, piece in enumerate(pieces):
        ends_s = np.array(piece.offsets_s)
        label = "" if number else "pieces"
        axes.plot(ends_s, piece.line_hz(ends_s), "o-", color=_PIECE_COLOUR, markersize=3, label=label)
        if number % 2:
            axes.axvspan(*ends_s, color=WASH, zorder=0)
        where, turned = axes.get_xaxis_transform(), 90 * (len(pieces) > 4)
        axes.text(
            ends_s.mean(), 0.97, f"p = {piece.order:.3f}", transform=where, ha="center", va="top", rotation=turned
        )
    low, high = axes.get_ylim()
    axes.set(title="Impact rate", xlabel="Time (s)", ylabel="Hz", ylim=(low, high + 0.45 * (high - low)))
    axes.grid(axis="x", visible=False)
    legend_above(axes)


def _coefficient(axes: Axes, trace: Trace, parts: Sequence[Family]) -> None:
    draw_dense(axes, trace.orders, trace.teager, 400)
    if parts:
        nearest = min(parts, key=lambda part: abs(part.order - trace.measured))
        label = f"{nearest.label} {nearest.order:.2f}×"
        axes.axvline(nearest.order, color=nearest.colour, alpha=0.25, linewidth=5, zorder=1, label=label)
        axes.legend(loc="upper right")
    axes.annotate(f"  {trace.measured:.2f}×", (trace.measured, 1), fontweight="bold")
    axes.set(title="1.5-dimensional Teager spectrum", xlabel="Order", ylabel="Share of the peak", ylim=(0, 1.25))
