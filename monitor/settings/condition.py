"""How readings become states: delays, the baseline and velocity limits."""

from monitor.settings.base import Section


class ConditionSettings(Section):
    """Given for the whole file, a machine or a sensor; the nearest wins, key by key."""
