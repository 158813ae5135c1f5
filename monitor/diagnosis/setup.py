"""What the analysis of a span needs to know of its sensor."""

from dataclasses import dataclass
from pathlib import Path

from monitor.bearings import Bearing
from monitor.settings.condition import STOPPED_G
from monitor.settings.eemd import EemdEngine
from monitor.shipped import MODEL_SUFFIX, MODELS


@dataclass(frozen=True)
class Setup:
    """Speeds and counts are those of the sensor's own shaft."""

    bearings: tuple[Bearing, ...] = ()
    vanes: tuple[int, ...] = ()
    gear_teeth: tuple[int, ...] = ()
    line_hz: float | None = None
    range_rpm: tuple[float, float] | None = None
    site_model: Path | None = None
    window_share: float = 1.0
    eemd_engine: EemdEngine = "numba"
    general_model: Path = MODELS / f"general{MODEL_SUFFIX}"
    stopped_g: float = STOPPED_G
