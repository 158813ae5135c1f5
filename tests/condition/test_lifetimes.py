"""Short forms of the run-to-failure and healthy-fleet benchmarks."""

import pytest

from benchmarks.fleet import Plant
from benchmarks.run_to_failure import FEMTO, IMS, IMS_BEARING_1, IMS_BEARING_3, femto_spans, follow, ims_spans
from monitor.diagnosis.analysis import analyse


def story(spans, setup, snapshots):
    """The states, and the alarm events by snapshot number, when only those snapshots are seen."""
    states, events = follow(analyse(spans[number], setup) for number in snapshots)
    return states, [(snapshots[index], alarm) for index, alarm in events]


@pytest.fixture(scope="module")
def bearing_1(data):
    return ims_spans(data, IMS_BEARING_1)


def test_ims_bearing_1_warns_early_reaches_danger_and_stops(bearing_1):
    states, events = story(bearing_1, IMS, [*range(0, 500, 8), *range(500, 550), *range(550, 950, 8), *range(950, 984)])
    assert [(alarm.kind, alarm.event, alarm.fault) for _, alarm in events] == [
        ("bearing", "raised", "outer_race"),
        ("bearing", "escalated", "outer_race"),
    ]
    assert 500 <= events[0][0] <= 545
    assert events[1][0] < 975
    assert states[-1].verdict.state == "stopped"


@pytest.mark.parametrize("snapshots", [range(700, 710), range(0, 984, 48)])
def test_ims_bearing_1_alarms_with_no_baseline(bearing_1, snapshots):
    number, alarm = story(bearing_1, IMS, snapshots)[1][0]
    assert number >= 500
    assert (alarm.kind, alarm.fault) == ("bearing", "outer_race")


def test_ims_bearing_3_is_quiet_while_its_neighbour_begins_to_fail(data):
    assert story(ims_spans(data, IMS_BEARING_3), IMS, range(175))[1] == []


def test_femto_alarms_on_growth_alone(data):
    [(number, alarm)] = story(femto_spans(data), FEMTO, range(251))[1]
    assert number >= 150
    assert (alarm.kind, alarm.fault) == ("bearing", "unlocated")


@pytest.mark.parametrize("number", range(4))
def test_a_simulated_healthy_machine_raises_no_bearing_alarm(number):
    plant = Plant.numbered(number)
    for spans, burst in ((plant.bursts(days=1), True), (plant.stream(minutes=2), False)):
        states, events = follow((analyse(span, plant.setup) for span in spans), burst)
        assert any(state.verdict.state == "healthy" for state in states)
        assert [alarm.reason for _, alarm in events if alarm.kind != "vibration"] == []
