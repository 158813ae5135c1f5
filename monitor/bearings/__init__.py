"""Bearings: their fault orders, and the catalogue of designations."""

from monitor.bearings.bearing import Bearing

__all__ = ["Bearing"]
