"""The look that all plots share, and the way from a figure to a small SVG."""

import io
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullLocator
from numpy.typing import NDArray

INK, MUTED, SIGNAL, WASH = "#1c2733", "#66727f", "#27496d", "#e8eef5"

_WIDTH_IN = 10.0
_COLUMNS = 900  # about the pixels across a plot
_STYLE: dict[str, Any] = {
    "text.parse_math": False,  # a name with two $ is not a formula
    "svg.fonttype": "none",  # the browser sets the text, in whatever script it is
    "svg.hashsalt": "report",
    "font.sans-serif": ["DejaVu Sans", "Verdana"],
    "figure.constrained_layout.h_pad": 0.06,
    "figure.constrained_layout.w_pad": 0.08,  # the browser's font may be a little larger
    "font.size": 8.5,
    "text.color": INK,
    "axes.labelcolor": INK,
    "axes.edgecolor": "#aab3bd",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.titlelocation": "left",
    "axes.titlesize": 9,
    "axes.titleweight": "bold",
    "axes.xmargin": 0,
    "axes.formatter.useoffset": False,
    "grid.color": "#e6eaee",
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "lines.linewidth": 1.0,
    "legend.frameon": False,
    "legend.handlelength": 1.4,
    "legend.columnspacing": 1.2,
}


@contextmanager
def canvas(height_in: float) -> Iterator[Figure]:
    with matplotlib.style.context(_STYLE, after_reset=True), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield Figure((_WIDTH_IN, height_in), layout="constrained")


def svg_of(figure: Figure) -> str:
    """Call it inside `canvas`."""
    text = io.StringIO()
    figure.savefig(text, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    svg = text.getvalue()
    return re.sub(r'<path d="[^"]{500,}"', _shortened, svg[svg.index("<svg") :])


def _shortened(path: re.Match[str]) -> str:
    """A tenth of a point is finer than any printer, and halves the file."""
    return re.sub(r"(\.\d)\d+", r"\1", path[0]).replace(" \nL ", " ")


def extremes(values: NDArray, columns: int = _COLUMNS) -> NDArray[np.intp]:
    """The indices of each column's lowest and highest value: a line through them loses no peak."""
    width = -(-len(values) // columns)
    if width <= 2:
        return np.arange(len(values))
    grid = np.pad(values, (0, -len(values) % width), "edge").reshape(-1, width)
    starts = width * np.arange(len(grid))
    return np.unique([starts + grid.argmin(axis=1), starts + grid.argmax(axis=1)])


def draw_dense(axes: Axes, x: NDArray, y: NDArray, columns: int = _COLUMNS) -> None:
    kept = extremes(y, columns)
    axes.plot(x[kept], y[kept], color=SIGNAL, linewidth=0.6)


def use_log_scale(axes: Axes, low: float, high: float) -> None:
    axes.set_yscale("log")
    axes.set_ylim(low, high)
    axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 200 * low else (1,)))
    axes.yaxis.set_major_formatter(lambda value, _: np.format_float_positional(value, 8, trim="-"))
    axes.yaxis.set_minor_locator(NullLocator())


def legend_above(axes: Axes, handles: Sequence[Any] | None = None) -> None:
    """On the title's line, where it hides no data."""
    if handles := handles or axes.get_legend_handles_labels()[0]:
        axes.legend(handles=handles, loc="lower right", bbox_to_anchor=(1, 1), ncols=len(handles), borderaxespad=0.1)
