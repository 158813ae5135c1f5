"""One damaged bearing is one alarm, at its own sensor. All signals are simulated."""

import json
import pickle
from dataclasses import replace
from itertools import permutations

import pytest

from monitor.bearings.catalogue import look_up
from monitor.condition.engine import Engine
from monitor.condition.sensor import BURST_WAIT_S, SensorCondition
from monitor.diagnosis.analysis import analyse
from monitor.recordings.simulator import Damage, Machine
from monitor.records import SensorId, Span, Speed
from monitor.settings.condition import ConditionSettings
from tests.machines import RATE, Train, accused

BEARINGS = {"motor": "6313", "fan-end": "6213", "pump": "NU 309", "thrust": "7309"}
PUMP_SET = Train(
    {name: Machine(50 + index, look_up(bearing), 1480) for index, (name, bearing) in enumerate(BEARINGS.items())},
    {"motor": Damage("inner_race", 8)},
    {},
).with_shares("motor", **{"fan-end": 0.4, "pump": 0.3, "thrust": 0.15})


@pytest.mark.parametrize("sound_rounds", [0, 3])
@pytest.mark.parametrize("order", list(permutations(BEARINGS))[::7])
def test_damage_that_the_whole_set_feels_is_one_alarm_in_any_order_of_bursts(order, sound_rounds):
    events, states = PUMP_SET.follow(sound_rounds, 3, order)
    assert [(alarm.sensor, alarm.kind, alarm.fault) for alarm in events if alarm.event == "raised"] == [
        ("motor", "bearing", "inner_race")
    ]
    assert {name for name, state in states.items() if state.verdict.state != "healthy"} == {"motor"}
    assert "feels the damaged bearing at motor" in states["fan-end"].verdict.reason
    assert "train/fan-end" in events[-1].sensors


def test_two_damaged_bearings_stay_two_alarms():
    shares = PUMP_SET.shares | {("thrust", name): 0.3 for name in ("motor", "fan-end", "pump")}
    train = replace(PUMP_SET, damages=PUMP_SET.damages | {"thrust": Damage("outer_race", 5)}, shares=shares)
    assert accused(train.follow(3, 6)[0]) == ["motor", "thrust"]


def test_an_alarm_does_not_wait_for_ever_for_a_sensor_that_sends_nothing():
    engine, train = (
        Engine(),
        replace(PUMP_SET, machines=dict.fromkeys(("motor", "pump"), PUMP_SET.machines["motor"])),
    )
    for name in train.machines:
        engine.watch(SensorId("train", name), SensorCondition(ConditionSettings(), True, setup=train.setup(name)))
    span, motor = (
        Span(0.0, RATE, train.signals(0, True)["motor"][None], Speed.constant(1480)),
        SensorId("train", "motor"),
    )
    waiting = engine.apply(motor, analyse(span, train.setup("motor")))
    assert (waiting.state.verdict.state, waiting.state.verdict.suspected, waiting.alarms) == ("watch", "inner_race", [])
    assert engine.tick(100.0) + engine.tick(BURST_WAIT_S) == []
    assert accused(engine.tick(BURST_WAIT_S + 200)) == ["motor"]
    assert engine.restated[motor].verdict.fault == "inner_race"


def test_an_alarm_goes_to_its_own_sensor_once_that_works_again():
    engine, events, train = (
        Engine(),
        [],
        replace(PUMP_SET, machines={n: PUMP_SET.machines[n] for n in ("motor", "pump")}),
    )
    for name in train.machines:
        engine.watch(SensorId("train", name), SensorCondition(ConditionSettings(), True, setup=train.setup(name)))
    for number in range(6):
        for name, samples in train.signals(number, True).items():
            span = Span(3600.0 * number, RATE, samples[None] * (name == "pump" or number > 2), Speed.constant(1480))
            events += engine.apply(SensorId("train", name), analyse(span, train.setup(name))).alarms
    active = [slot for slot, alarm in engine.book.latest.items() if alarm.active and alarm.kind == "bearing"]
    assert active == [(SensorId("train", "motor"), "bearing")]


@pytest.mark.parametrize("number", [1111, 1139, 1150])
def test_far_sidebands_of_a_felt_defect_accuse_no_bearing_whose_order_they_fit(number):
    train = Train.random(number)
    assert accused(train.follow(3, 8)[0]) == list(train.damages)


def test_first_day_damage_under_a_neighbours_stronger_peaks_is_not_called_healthy():
    _, states = Train.random(1001, faults=2).follow(0, 4)
    assert states["s0"].verdict.fault == "outer_race"
    assert (states["s1"].verdict.state, states["s1"].verdict.suspected) == ("watch", "outer_race")


def test_a_silent_sensors_sidebands_are_still_its_own_after_a_restart():
    train, settings, events = Train.random(1111), ConditionSettings(), []
    engine, ids = Engine(), {name: SensorId("train", name) for name in train.machines}
    for name, sensor in ids.items():
        engine.watch(sensor, SensorCondition(settings, True, setup=train.setup(name)))
    for number in range(11):
        before, engine = engine, Engine(engine.book.latest.values())
        for name, sensor in ids.items():
            saved, spectra = (
                json.loads(json.dumps(before.conditions[sensor].saved())),
                before.conditions[sensor].spectra,
            )
            condition = SensorCondition(settings, True, saved, train.setup(name), spectra.saved())
            engine.watch(sensor, condition, before.memory(sensor))
        for name, samples in train.signals(number, number >= 3).items():
            span = Span(3600.0 * number, RATE, samples[None], Speed.constant(train.machines[name].rpm))
            if number < 5 or name not in train.damages:
                events += engine.apply(ids[name], analyse(span, train.setup(name))).alarms
    assert accused(events) == list(train.damages)


def test_two_sensors_that_feel_each_others_damage_keep_no_earlier_readings():
    machines = {name: PUMP_SET.machines[name] for name in ("motor", "pump")}
    damages = {"motor": Damage("inner_race", 6), "pump": Damage("outer_race", 6)}
    train, engine, sizes = Train(machines, damages, dict.fromkeys(permutations(machines), 0.4)), Engine(), []
    signals, readings = train.signals(0, True), {}
    for name, machine in train.machines.items():
        engine.watch(SensorId("train", name), SensorCondition(ConditionSettings(), False, setup=train.setup(name)))
        readings[name] = analyse(Span(0, RATE, signals[name][None], Speed.constant(machine.rpm)), train.setup(name))
    for number in range(60):
        for name, reading in readings.items():
            engine.apply(SensorId("train", name), replace(reading, time=1.5 * number))
        sizes.append(len(pickle.dumps(engine.conditions)))
    assert all(condition.feels and condition.concerns for condition in engine.conditions.values())
    assert sizes[-1] - sizes[10] < reading.spectra.envelope.nbytes
