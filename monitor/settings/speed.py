"""Where a machine's shaft speed comes from."""

from pydantic import PositiveFloat

from monitor.settings.base import Section, Topic


class SpeedSettings(Section):
    rpm: PositiveFloat | None = None
    topic: Topic | None = None
    range_rpm: tuple[PositiveFloat, PositiveFloat] | None = None  # to estimate the speed from the vibration
