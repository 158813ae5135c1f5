"""From real and simulated samples to verdicts, with the default settings."""

from dataclasses import replace

import numpy as np
import pytest
import scipy.io

from monitor.bearings.catalogue import look_up
from monitor.condition.recording import weigh
from monitor.condition.sensor import SensorCondition
from monitor.diagnosis.analysis import analyse
from monitor.diagnosis.setup import Setup
from monitor.dsp.resample import resample
from monitor.recordings.simulator import Damage, Machine, simulate
from monitor.records import Span, Speed
from monitor.settings.condition import ConditionSettings
from monitor.shipped import find_model

SETUP = Setup(bearings=(look_up("6205"),))


def states_of(samples, rate, speed, setup=SETUP, **span_fields):
    samples, size = np.atleast_2d(samples).astype(np.float32), round(3 * rate)
    starts = range(0, max(samples.shape[1] - size, 0) + 1, size)
    spans = [Span(start / rate, rate, samples[:, start : start + size], speed, **span_fields) for start in starts]
    condition = SensorCondition(ConditionSettings(), burst=False, setup=setup)
    return [condition.update(analyse(span, setup)) for span in spans]


@pytest.mark.parametrize("mixed_s", [0.0, 0.3, 1.1, 2.9])
def test_an_inner_race_fault_after_healthy_running_is_one_concern_within_ten_seconds(data, mixed_s):
    healthy = resample(np.load(data / "cwru/100.npy"), 48000, 12000)[: round((9 - mixed_s) * 12000)]
    damaged = scipy.io.loadmat(data / "cwru/108.mat")["X108_DE_time"].ravel()[:120_000]
    setup = replace(SETUP, site_model=find_model("cwru-eemd-gbdbn"))
    states = states_of(np.r_[healthy, damaged], 12000, Speed.constant(1725), setup)
    assert [(state.verdict.state, state.reading.site.fault) for state in states[:2]] == [("healthy", None)] * 2
    assert {(c.kind, c.fault) for state in states for c in state.concerns} == {("bearing", "inner_race")}
    assert states[-1].reading.coefficient.reason in states[-1].verdict.reason


@pytest.mark.parametrize(
    ("path", "rate", "rpm"),
    [("cwru/100.npy", 48000, 1725), *((f"hit/Normal_{rpm}.npy", 51200, rpm) for rpm in (600, 900, 1200))],
)
def test_real_healthy_bearings_are_not_accused(data, path, rate, rpm):
    verdict = weigh(states_of(np.load(data / path), rate, Speed.constant(rpm)))
    assert verdict.state in (("healthy",) if "cwru" in path else ("healthy", "watch"))


@pytest.mark.parametrize("scale", [0.01, 100])
@pytest.mark.parametrize("source", ["nameplate", "tachometer"])
@pytest.mark.parametrize(
    ("path", "rate", "rpm", "fault"),
    [("cwru/105.npy", 12000, 1797, "inner_race"), ("hit/OR5_900.npy", 51200, 900, "outer_race")],
)
def test_a_fault_keeps_its_name_at_any_amplitude(data, path, rate, rpm, fault, source, scale):
    samples = scale * np.load(data / path)[: 3 * rate]
    assert weigh(states_of(samples, rate, Speed.constant(rpm, source))).fault == fault


@pytest.mark.parametrize(
    ("speed", "state"),
    [(None, "stopped"), (Speed.constant(1500), "stopped"), (Speed.constant(1500, "tachometer"), "sensor_fault")],
)
def test_a_real_machine_at_rest_is_not_healthy(data, speed, state):
    samples = np.loadtxt(data / "files/crystal_stopped.txt", skiprows=16, encoding="latin1")[:, 1]
    assert weigh(states_of(samples, 25600, speed)).state == state


@pytest.mark.parametrize("columns", [[1], [2], [1, 2, 3]])
def test_a_real_sensor_that_clips_now_and_then_is_a_sensor_fault(data, columns):
    samples = np.loadtxt(data / "files/icomox_clipped.txt", skiprows=1, delimiter=",")[:, columns].T
    verdict = weigh(states_of(samples, 400, None))
    assert verdict.state == "sensor_fault"
    assert "Clipped" in verdict.reason


@pytest.mark.parametrize("name", ["mems_fan_steady.tsv", "mems_fan_run_up.tsv"])
@pytest.mark.parametrize("speed", [None, Speed.constant(1140)])
def test_a_real_fan_on_a_cheap_sensor_raises_no_bearing_alarm(data, name, speed):
    states = states_of(np.loadtxt(data / "files" / name).T, 2600, speed, calibrated=False)
    assert not any(state.concerns for state in states)
    assert weigh(states).fault is None
    assert "velocity_mm_s" not in states[-1].reading.levels


@pytest.mark.parametrize(("kind", "word"), [("imbalance", "unbalance"), ("looseness", "looseness")])
def test_imbalance_and_looseness_are_vibration_and_not_the_bearing(kind, word):
    machine = Machine(seed=3, impostors={kind: 30})
    last = states_of(simulate(machine, 12), 12000, Speed.constant(machine.rpm))[-1]
    assert [concern.kind for concern in last.concerns] == ["vibration"]
    assert word in last.verdict.reason


def test_damage_on_one_axis_is_found_beside_a_sound_and_a_dead_one():
    machine = Machine()
    axes = [simulate(machine), np.zeros(36000), simulate(machine, damage=Damage("outer_race"), seed=1)]
    verdict = weigh(states_of(axes, 12000, Speed.constant(machine.rpm)))
    assert verdict.fault == "outer_race"
    assert "axis 3" in verdict.reason
    assert "Axis 2 is flat" in verdict.reason


def test_a_span_always_gives_the_same_reading():
    span = Span(0.0, 12000.0, simulate(Machine(), damage=Damage("inner_race"))[None], Speed.constant(1750))
    assert analyse(span, SETUP) == analyse(span, SETUP)


def test_hard_irregular_impacts_are_not_healthy_for_lack_of_a_bearing():
    machine, speed = Machine(seed=4), Speed.constant(1750)
    knocking = simulate(replace(machine, impostors={"knocks": 1.5}), 9)
    assert weigh(states_of(knocking, 12000, speed, Setup())).state == "watch"
    assert weigh(states_of(simulate(machine, 9), 12000, speed, Setup())).state == "healthy"
