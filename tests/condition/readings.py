"""Readings made up to order, so that a week of running takes no signal processing."""

import itertools
import json

from monitor.condition.sensor import SensorCondition
from monitor.records import Evidence, Reading, SignalCheck
from monitor.settings.condition import ConditionSettings

SOUND = Evidence(True, None, 0.01, "No fault lines.")
TOO_SHORT = Evidence(False, None, 0.0, "The span is too short.")
STOPPED = SignalCheck("stopped", "Stopped.")
CLIPPED = SignalCheck("sensor_fault", "Clipped.")


def damage(fault="outer_race", probability=0.95, prominence_db=22.0):
    return Evidence(True, fault, probability, f"Lines of {fault}.", prominence_db=prominence_db)


def reading(time=0.0, *, gain=1.0, evidence=SOUND, levels=None, rpm=1500.0, rate=12000.0, **fields):
    usual = {"rms_g": 0.1, "envelope_g": 0.05, "floor_g": 0.04, "velocity_mm_s": 0.5}
    levels = {name: value * gain for name, value in usual.items()} | {"kurtosis": 3.0} | (levels or {})
    return Reading(time, 3.0, rate, levels, rpm, evidence=evidence, **{"speed_source": "nameplate", **fields})


class Watch:
    """A sensor that sends every `step_s`, and every state that it has been in."""

    def __init__(self, step_s=3.0, **settings):
        self._arguments = ConditionSettings(**settings), step_s > 3
        self._times = itertools.count(0.0, step_s)
        self.condition = SensorCondition(*self._arguments)
        self.states = []

    def send(self, count=1, **fields):
        self.states += [self.condition.update(reading(next(self._times), **fields)) for _ in range(count)]
        return self.states[-1]

    def restart(self):
        self.condition = SensorCondition(*self._arguments, json.loads(json.dumps(self.condition.saved())))

    def story(self):
        """The concerns in order, without repeats."""
        seen = (tuple((c.kind, c.severity, c.fault) for c in state.concerns) for state in self.states)
        return [concerns for concerns, _ in itertools.groupby(seen)]
