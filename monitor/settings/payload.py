"""How a sensor's messages are laid out."""

from typing import Literal

from monitor.settings.base import Section


class PayloadSettings(Section):
    format: Literal["json", "binary"] = "json"
    dtype: str = "float32"
