"""Payload shapes. A new one is a module here with a class `Shape`, and its name in `settings.payload.Format`."""

from importlib import import_module

from monitor.settings.payload import Layout
from monitor.streams.payloads.base import BaseShape


def shape_for(settings: Layout, topic: str, rate: float | None) -> BaseShape:
    """A decoder and encoder for one sensor. `rate` serves for messages that state none."""
    return import_module(f"{__name__}.{settings.format}").Shape(settings, topic, rate)
