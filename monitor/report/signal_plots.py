"""One span as an analyst first looks at it: waveform, spectrum and modes."""

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray

from monitor.diagnosis.general.modes import WINDOW
from monitor.dsp.eemd import eemd
from monitor.dsp.velocity import MM_S2_PER_G, PowerSpectrum, iso_band_hz
from monitor.report.drawing import MUTED, SIGNAL, WASH, canvas, draw_dense, legend_above, svg_of, use_log_scale
from monitor.report.page import Picture

_CLOSE_UP_TURNS = 4
_CLOSE_UP_S = 0.15  # when the speed is unknown
_VELOCITY_ORDERS = 10.5
_HANN_NOISE_BINS = 1.5  # a tone's power is its tallest bin's times this
_SPECTRUM_COLUMNS = 700  # each shows its tallest line
_IMFS = 5


def waveform_picture(samples: NDArray[np.float32], rate: float, shaft_hz: float | None, unit: str) -> Picture:
    times_s = np.arange(len(samples)) / rate
    size = max(min(round(rate * (_CLOSE_UP_TURNS / shaft_hz if shaft_hz else _CLOSE_UP_S)), len(samples) // 2), 1)
    start = int(np.clip(np.abs(samples).argmax() - size // 2, 0, len(samples) - size))
    near = slice(start, start + size)
    with canvas(2.3) as figure:
        whole, close = figure.subplots(1, 2, sharey=True)
        draw_dense(whole, times_s, samples, 450)
        whole.axvspan(times_s[near][0], times_s[near][-1], color=SIGNAL, alpha=0.16, linewidth=0)
        whole.set(title="The whole span", xlabel="Time (s)", ylabel=f"Acceleration ({unit})")
        draw_dense(close, times_s[near], samples[near], 600)
        turns = f", {size / rate * shaft_hz:.2g} turns" if shaft_hz else ""
        close.set(title=f"Around the highest peak{turns}", xlabel="Time (s)")
        caption = "Advanced damage shows as sharp, evenly spaced blows. Early damage is usually hidden in the noise."
        return Picture("Waveform", caption, svg_of(figure))


def spectrum_picture(
    samples: NDArray[np.float32], rate: float, shaft_hz: float | None, band_hz: tuple[float, float] | None, unit: str
) -> Picture:
    """Velocity is drawn only for samples in g."""
    spectrum = PowerSpectrum.of(samples, rate)
    hz = spectrum.bin_hz * np.arange(len(spectrum.power))
    rms = np.sqrt(spectrum.power * _HANN_NOISE_BINS * spectrum.resolution_hz / spectrum.bin_hz)
    low_hz, high_hz = iso_band_hz(shaft_hz and 60 * shaft_hz)
    low = spectrum.bins(low_hz, min(high_hz, _VELOCITY_ORDERS * shaft_hz) if shaft_hz else high_hz)
    with_velocity = unit == "g" and low.stop - low.start > 1
    caption = "Each line is a tone's RMS. Blows on a bearing ring resonances, which show as humps at high frequencies."
    with canvas(2.6) as figure:
        axes, *others = figure.subplots(1, 1 + with_velocity, squeeze=False)[0]
        starts = np.arange(0, len(hz), max(len(hz) // _SPECTRUM_COLUMNS, 1))
        axes.plot(hz[starts], np.maximum.reduceat(rms, starts), color=SIGNAL, linewidth=0.6)
        if band_hz:
            axes.axvspan(*band_hz, color=WASH, zorder=0, label="envelope's band")
        use_log_scale(axes, max(float(np.quantile(rms, 0.2)), rms.max() / 1e5), 2 * rms.max())
        axes.set(title="Acceleration", xlabel="Frequency (Hz)", ylabel=f"{unit} RMS")
        legend_above(axes)
        for velocity in others:
            _velocity(velocity, hz[low], MM_S2_PER_G * rms[low] / (2 * np.pi * hz[low]), shaft_hz)
            caption += " In velocity, a tall 1× points to imbalance, 2× to misalignment, and many to looseness."
        return Picture("Spectrum", caption, svg_of(figure))


def _velocity(axes: Axes, hz: NDArray, mm_s: NDArray, shaft_hz: float | None) -> None:
    draw_dense(axes, hz, mm_s, 500)
    for order in (1, 2, 3):
        if shaft_hz and order * shaft_hz < hz[-1]:
            axes.axvline(order * shaft_hz, color=MUTED, linestyle=":", linewidth=0.8, zorder=1)
            axes.text(order * shaft_hz, 0.98, f" {order}×", transform=axes.get_xaxis_transform(), va="top")
    axes.set(title="Velocity", xlabel="Frequency (Hz)", ylabel="mm/s RMS", xlim=(0, None), ylim=(0, 1.2 * mm_s.max()))


def modes_picture(samples: NDArray[np.float32], rate: float, unit: str) -> Picture:
    start = max(0, (len(samples) - WINDOW) // 2)
    rows = eemd(samples[start : start + WINDOW], imfs=_IMFS)
    times_s = (start + np.arange(rows.shape[1])) / rate
    with canvas(4.0) as figure:
        panels = figure.subplots(len(rows), sharex=True)
        for number, (axes, row) in enumerate(zip(panels, rows, strict=True), 1):
            draw_dense(axes, times_s, row, 700)
            mean_hz = np.count_nonzero(np.diff(row > row.mean())) * rate / (2 * len(row))
            name = f"IMF {number}" if number <= _IMFS else "The rest"
            axes.set_ylabel(name, rotation=0, ha="right", va="center", fontweight="bold")
            facts = f"{row.std():.2g} {unit} RMS\nabout {float(f'{mean_hz:.2g}'):.0f} Hz"
            axes.text(1.01, 0.5, facts, transform=axes.transAxes, va="center", color=MUTED)
            axes.set_yticks([])
        panels[-1].set_xlabel("Time (s)")
        caption = (
            "EEMD splits the middle of the span into modes, fastest first, each drawn to its own scale. "
            "A bearing's blows gather in the first few."
        )
        return Picture("Intrinsic mode functions", caption, svg_of(figure))
