"""Silence, clocks, repairs and changed settings, over pretended hours and days."""

import random
from dataclasses import replace

import numpy as np
import pytest

from monitor.daemon.backlog import Job
from monitor.records import Span
from monitor.store import outbox, quota
from monitor.store.alarms import load_events
from monitor.store.commands import Command
from tests.condition.readings import damage, reading

BURST = {"mode": "burst"}
HOUR, DAY = 3600, 86400
PLAIN = damage(log_odds=8.0)


@pytest.mark.parametrize(
    ("intervals_s", "timeout_s"),
    [
        ([], 26 * HOUR),
        ([10] * 20, 600),
        ([3] * 250, 750),  # back to back
        ([3, 3, HOUR, 3, 3] * 3, 2.5 * (HOUR + 12)),  # each in three parts
        ([HOUR] * 8 + [0.001] * 20, 2.5 * HOUR),  # an undated backlog
        ([30 * DAY, HOUR, HOUR], 26 * HOUR),
        ([10] * 8 + [HOUR], 2.5 * HOUR),
        ([7 * DAY] * 2, 17.5 * DAY),
    ],
)
def test_a_burst_sensor_is_missed_at_its_own_pace(bench, intervals_s, timeout_s):
    bench.start({"p/a": BURST}).read("p/a")
    for interval_s in intervals_s:
        bench.wait(interval_s, interval_s)
        bench.read("p/a")
    bench.wait(0.99 * timeout_s, 0.99 * timeout_s)
    assert bench.state("p/a")["state"] == "healthy"
    bench.wait(0.02 * timeout_s, 0.02 * timeout_s)
    assert bench.state("p/a")["state"] == "no_data"


@pytest.mark.parametrize(("action", "details"), [("ack", {}), ("shelve", {"for_s": 30 * DAY})])
def test_a_dead_sensor_does_not_hide_in_an_alarm_that_has_been_dealt_with(bench, action, details):
    bench.start({"p/a": {}, "fan/b": BURST | {"silent_after": "2h"}}).read("fan/b")
    bench.wait(60)
    bench.command(action, "p/a", **details)
    bench.wait(3 * HOUR, 5)
    assert [name for name, event in bench.events() if event == "raised"] == ["p/a", "fan/b"]


def test_a_gateway_that_keeps_dropping_out_does_not_flood(bench):
    bench.start({"p/a": {}, "fan/b": {}})
    for _ in range(12):
        bench.stream(6, p_a={})
        bench.stream(210, p_a={}, fan_b={})
        bench.wait(45)
    bench.stream(HOUR, p_a={}, fan_b={})
    events = [event for _, event in bench.events() if event != "updated"]
    assert events == ["raised", "cleared"] * 2 and not bench.alarms()[-1]["active"]


@pytest.mark.parametrize(("own", "every_s"), [({}, 3), (BURST, 600)])
def test_a_sensor_whose_every_span_fails_is_one_alarm_that_says_why(bench, own, every_s):
    bench.start({"p/a": own})
    for number in range(150):
        bench.wait(every_s, 3)
        bench.read("p/a", error=ValueError("no memory") if number > 5 else None)
    (alarm,) = bench.alarms()
    assert (alarm["kind"], alarm["active"]) == ("sensor", True) and "no memory" in alarm["reason"]
    assert "no memory" in bench.health.summary()


@pytest.mark.parametrize("step_s", [-HOUR, 50 * 365 * DAY])
def test_setting_the_clock_neither_raises_nor_hides_silence(bench, step_s):
    bench.start({"p/a": {}}).stream(60, p_a={})
    before = bench.state("p/a")["valid_until"]
    bench.now += step_s
    bench.wait(20)
    assert bench.state("p/a")["state"] == "healthy" and not bench.alarms()
    assert (bench.state("p/a")["valid_until"] > before) == (step_s > 0)
    bench.wait(20)
    assert bench.events() == [("p/a", "raised")]


@pytest.mark.parametrize("changed", [BURST, {"silent_after": "2h"}])
def test_a_longer_timeout_takes_effect_at_once(bench, changed):
    bench.start({"p/a": {}}).stream(60, p_a={})
    bench.start({"p/a": changed}).wait(HOUR, 5)
    assert bench.state("p/a")["state"] == "healthy" and not bench.alarms()


def test_other_axes_start_the_baseline_anew_and_mark_the_trend(bench):
    bench.start({"p/a": {}}).stream(600, p_a={})
    bench.start({"p/a": {"silent_after": "1h"}}).stream(3, p_a={})
    assert bench.state("p/a")["baseline_rms_g"] == pytest.approx(0.1)
    bench.start({"p/a": {"payload": {"samples": "z"}}}).stream(600, p_a={"gain": 0.5})
    assert bench.state("p/a")["baseline_rms_g"] == pytest.approx(0.05)
    assert [mark.by for mark in load_events(bench.db, bench.settings.sensor("p/a"))] == ["configuration"]


@pytest.mark.parametrize("sound_s", [0, 600])
def test_a_corrected_unit_changes_no_alarm(bench, sound_s):
    bench.start({"p/a": {"payload": {"unit": "m/s2"}}}).stream(sound_s, p_a={"scale": 1 / 9.81})
    bench.stream(60, p_a={"evidence": PLAIN, "gain": 2, "scale": 1 / 9.81})
    corrected = {"evidence": PLAIN, "gain": 2 * 9.81, "levels": {"velocity_mm_s": 2.0}}
    bench.start({"p/a": {"payload": {"unit": "g"}}}).stream(60, p_a=corrected)
    assert (bench.events(), bench.state("p/a")["state"]) == ([("p/a", "raised")], "warning")


def test_a_repair_also_ends_what_a_neighbour_only_felt(bench):
    bench.start({"p/de": {}, "p/nde": {}})
    bench.stream(HOUR, p_nde={"evidence": PLAIN}, p_de={"evidence": PLAIN, "gain": 4})
    assert "feels the damaged bearing at de" in bench.state("p/nde")["reason"]
    bench.command("repaired", "p/de")
    bench.start({"p/de": {}, "p/nde": {}}).stream(60, p_nde={}, p_de={})
    assert bench.events() == [("p/de", "raised"), ("p/de", "cleared")]
    assert bench.alarms()[0]["sensors"] == ["p/de", "p/nde"]


def test_bursts_from_before_a_repair_do_not_raise_the_alarm_again(bench):
    bench.start({"p/a": BURST}).read("p/a", evidence=PLAIN)
    bench.wait(3 * HOUR, HOUR)
    bench.command("repaired", "p")
    for age_s in (2 * HOUR, HOUR):
        bench.read("p/a", age_s, evidence=PLAIN)
    assert [event for _, event in bench.events()] == ["raised", "cleared"]
    bench.wait(60)
    bench.read("p/a", evidence=PLAIN)
    assert bench.events()[-1] == ("p/a", "raised")


def test_an_alarm_dated_in_the_future_does_not_date_the_next(bench):
    bench.start({"p/a": BURST}).read("p/a", -200 * 365 * DAY, evidence=PLAIN)
    bench.command("repaired", "p")
    bench.read("p/a", evidence=PLAIN)
    assert [alarm["time"][:4] for alarm in bench.alarms()] == ["2223", "2023", "2023"]


def test_accepting_a_period_changes_every_sensor_of_the_machine_or_none(bench):
    bench.start({"p/a": {}, "p/b": BURST}).stream(60, p_a={})
    bench.command("baseline_accept", "p", period=(0, bench.now))
    assert not load_events(bench.db, bench.settings.sensor("p/a"))


def test_points_for_a_database_that_was_removed_go_before_the_local_trend(bench):
    bench.start({"p/a": {}}).stream(600, p_a={})
    noise = random.Random(0)
    for _ in range(2000):
        outbox.add(bench.db, "influx", "trend", noise.randbytes(1000))
    bench.start({"p/a": {}})
    assert quota.enforce(bench.db, bench.folder, cap_mb=1).keys() == {"points_dropped"}


@pytest.mark.parametrize(("own", "every_s"), [({}, 3), (BURST, 600)])
def test_live_data_is_judged_after_a_repair_during_which_its_clock_stood_still(bench, own, every_s):
    bench.start({"p/a": own}).read("p/a")
    bench.wait(3 * DAY, HOUR)
    bench.command("repaired", "p")
    for _ in range(2):
        bench.wait(every_s, every_s)
        bench.read("p/a", age_s=3 * DAY + 3)
    assert bench.state("p/a")["state"] == "healthy"


def test_a_slow_shaft_is_not_missed_between_its_long_spans(bench):
    bench.start({"p/a": {}})
    sensor = bench.settings.sensor("p/a")
    for _ in range(4):
        long = replace(reading(bench.now - 48), duration_s=48)
        bench.watch.apply(Job(sensor, Span(long.time, 10, np.ones((1, 480), np.float32))), long, bench.now)
        bench.wait(48)
        assert bench.state("p/a")["rms_g"]


def test_a_repair_at_the_wrong_sensor_says_that_the_alarm_stands(bench):
    bench.start({"p/de": {}, "p/nde": {}}).stream(60, p_nde={}, p_de={"evidence": PLAIN})
    said = bench.operator._carry_out(Command("repaired", "p/nde", "operator", bench.now), bench.now)
    assert "it had no alarm" in said and "The bearing alarm at de is still open." in said
