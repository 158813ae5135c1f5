"""Which implementation decomposes a window."""

from typing import Literal

from monitor.settings.base import Section

EemdEngine = Literal["numba", "pyemd"]


class EemdSettings(Section):
    engine: EemdEngine = "numba"
