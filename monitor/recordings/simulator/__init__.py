"""Simulated vibration of a rotating machine, healthy or damaged."""

from monitor.recordings.simulator.damage import Damage
from monitor.recordings.simulator.impostors import COMMON_IMPOSTORS, RARE_IMPOSTORS
from monitor.recordings.simulator.machine import Machine
from monitor.recordings.simulator.vibration import simulate

__all__ = ["COMMON_IMPOSTORS", "RARE_IMPOSTORS", "Damage", "Machine", "simulate"]
