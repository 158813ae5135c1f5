"""Short forms of the run-to-failure and healthy-fleet benchmarks."""

from dataclasses import replace

import pytest

from monitor.diagnosis.setup import Setup
from tests import rigs
from tests.fleet import Plant
from tests.following import Followed

IMS, FEMTO, UESTC = Setup((rigs.IMS,)), Setup((rigs.FEMTO,)), Setup((rigs.UESTC,))


@pytest.fixture(scope="module")
def bearing_1(data):
    return rigs.ims_bearing(data, 1)


def test_ims_bearing_1_warns_early_reaches_danger_and_stops(bearing_1):
    numbers = [*range(0, 500, 8), *range(500, 550), *range(550, 950, 50), *range(965, 984)]
    followed = Followed(IMS).take(bearing_1[number] for number in numbers)
    assert followed.story() == [("bearing", "raised", "warning"), ("bearing", "escalated", "danger")]
    index, alarm = followed.events[0]
    assert (alarm.fault, 525 <= numbers[index] <= 541) == ("outer_race", True)
    assert followed.verdict.state == "stopped"


@pytest.mark.parametrize("numbers", [range(700, 710), range(0, 984, 48)])
def test_ims_bearing_1_alarms_with_little_or_no_baseline(bearing_1, numbers):
    index, alarm = Followed(IMS).take(bearing_1[number] for number in numbers).events[0]
    assert (alarm.kind, alarm.fault, numbers[index] >= 500) == ("bearing", "outer_race", True)


def test_real_sound_bearings_with_tall_peaks_raise_nothing(data):
    assert Followed(IMS).take(rigs.ims_bearing(data, 3)[:100]).events == []
    assert Followed(IMS).take(rigs.new_ims(data, "b4y")).events == []
    assert Followed(UESTC, burst=False).take(rigs.uestc_minute(data, 1000)).events == []


@pytest.mark.parametrize("dated", [True, False])
def test_bursts_of_a_tenth_of_a_second_reach_danger_and_stay_there(data, dated):
    spans = rigs.femto(data, "3_1")[200:]
    followed = Followed(FEMTO).take(span if dated else replace(span, time=0.1 * n) for n, span in enumerate(spans))
    assert {kind for kind, _, _ in followed.story()} == {"bearing"}
    assert followed.events[0][0] > 280 and followed.verdict.state == "danger"


@pytest.mark.parametrize("number", range(4))
def test_a_simulated_healthy_machine_raises_no_bearing_alarm(number):
    plant = Plant.numbered(number)
    for spans, burst in ((plant.bursts(days=1), True), (plant.stream(minutes=2), False)):
        followed = Followed(plant.setup, burst).take(spans)
        assert [alarm.reason for _, alarm in followed.events if alarm.kind != "vibration"] == []
        assert {state.verdict.state for state in followed.states} & {"healthy", "stopped"}


def test_a_speed_that_locks_on_to_a_neighbouring_machine_does_not_make_old_peaks_new():
    plant = Plant.numbered(31)
    followed = Followed(plant.setup).take(plant.bursts(days=3.5))
    assert max(state.reading.rpm or 0 for state in followed.states) > 1.025 * plant.machine.rpm
    assert followed.story() == []
