import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from monitor.records import SiteVerdict
from tests.condition.readings import CLIPPED, SOUND, STOPPED, TOO_SHORT, Watch, damage

HOUR = 3600.0
OUTER = (("bearing", "warning", "outer_race"),)
OUTER_DANGER = (("bearing", "danger", "outer_race"),)
VIBRATION = (("vibration", "warning", None),)
CLEAR = damage(probability=0.999, prominence_db=30)
FAINT = damage(probability=0.99, prominence_db=15)


def site(model_class, fault=None):
    return SiteVerdict(model_class, fault, {}, 1.0, f"Site model: {model_class}.")


def test_one_odd_span_raises_nothing():
    watch = Watch()
    watch.send(5)
    odd = watch.send(evidence=CLEAR, gain=50)
    watch.send(5)
    assert (odd.instant.fault, odd.verdict.state, odd.verdict.fault) == ("outer_race", "healthy", None)
    assert watch.story() == [()]


def test_a_sensor_that_has_only_shown_damage_is_never_healthy():
    watch = Watch()
    watch.send(3, evidence=damage())
    assert [state.verdict.state for state in watch.states] == ["unknown", "unknown", "warning"]


@pytest.mark.parametrize(
    ("step_s", "evidence", "readings"),
    [
        (3, CLEAR, 2),
        (3, damage(), 3),
        (3, damage(probability=0.7), 20),
        (3, FAINT, 30),
        (HOUR, FAINT, 10),
        (HOUR, CLEAR, 1),
        (HOUR, damage(), 3),
        (HOUR, damage(probability=0.7), 5),
    ],
)
def test_the_on_delay_follows_the_evidence_and_the_pace(step_s, evidence, readings):
    watch = Watch(step_s)
    watch.send(readings, evidence=evidence)
    assert [bool(state.concerns) for state in watch.states] == [False] * (readings - 1) + [True]


def test_one_burst_in_zone_d_alarms():
    assert Watch(HOUR).send(levels={"velocity_mm_s": 15.0}).verdict.state == "danger"


def test_a_configured_on_delay_holds_back_even_clear_evidence():
    watch = Watch(on_delay="1m")
    assert not watch.send(19, evidence=CLEAR).concerns
    assert watch.send(evidence=CLEAR).concerns


def test_a_fault_that_shows_in_every_other_span_is_raised():
    watch = Watch()
    for _ in range(8):
        watch.send(evidence=damage())
        watch.send()
    assert watch.story() == [(), OUTER]


def test_faint_lines_that_came_and_went_from_the_first_day_alarm_only_once_they_grow():
    watch, usual = Watch(HOUR), {"levels": {"outer_race_g": 0.001}}
    for _ in range(10):
        watch.send(evidence=FAINT, **usual)
        watch.send(2, **usual)
    assert watch.send(50, evidence=FAINT, **usual).verdict.state == "healthy"
    assert watch.send(3, evidence=FAINT, levels={"outer_race_g": 0.003}).verdict.fault == "outer_race"


@pytest.mark.parametrize("step_s", [3, HOUR])
def test_mild_signs_off_the_races_that_were_always_there_alarm_only_once_they_grow(step_s):
    watch, mild = Watch(step_s), replace(FAINT, fault="rolling_element", kurtosis=4.0)
    assert watch.send(15, evidence=mild).verdict.state == "unknown"
    assert watch.send(200, evidence=mild).verdict.state == "healthy"
    assert watch.story() == [()]
    assert watch.send(3, evidence=mild, gain=3.5).verdict.fault == "rolling_element"


def test_hard_blows_of_a_rolling_element_alarm_from_the_first_day_with_no_lines():
    hard = replace(FAINT, fault="rolling_element", kurtosis=11.0)
    assert Watch().send(3, evidence=hard).verdict.fault == "rolling_element"


def test_faint_lines_that_are_new_alarm_without_growth():
    watch = Watch(HOUR)
    watch.send(48)
    assert watch.send(10, evidence=FAINT).verdict.fault == "outer_race"


def test_lines_that_outgrow_the_envelope_alarm_before_the_model_is_sure():
    watch, unsure = Watch(HOUR), replace(SOUND, probability=0.5, probabilities={"inner_race": 0.45})
    watch.send(48, levels={"inner_race_g": 0.001})
    assert not watch.send(20, evidence=unsure, gain=1.9, levels={"inner_race_g": 0.003}).concerns
    assert watch.send(5, evidence=unsure, levels={"inner_race_g": 0.003}).verdict.fault == "inner_race"


def test_a_bearing_concern_outlasts_a_stop_a_silence_a_broken_sensor_and_a_restart():
    watch = Watch()
    watch.send(3, evidence=damage())
    stopped = watch.send(2000, check=STOPPED, evidence=None)
    assert stopped.verdict.state == "stopped"
    assert "bearing warning still stands" in stopped.verdict.reason
    assert [concern.kind for concern in watch.condition.silent(1e6, "Silent.").concerns] == ["bearing", "sensor"]
    watch.restart()
    assert len(watch.condition.concerns) == 2
    assert watch.send(100, check=CLIPPED, evidence=None).verdict.state == "sensor_fault"
    assert watch.send(100, evidence=TOO_SHORT).verdict.fault == "outer_race"
    assert watch.story()[-1] == OUTER


def test_a_passing_concern_clears_after_the_off_delay():
    watch = Watch()
    watch.send(3, evidence=damage())
    assert watch.send(19).concerns
    assert watch.send().verdict.state == "healthy"


def test_a_fault_that_comes_and_goes_with_the_load_does_not_flap():
    watch = Watch()
    for _ in range(30):
        watch.send(40, evidence=damage())
        watch.send(100)
    assert watch.story() == [(), OUTER, (), OUTER]


def test_a_name_changes_only_when_it_is_outvoted():
    watch = Watch()
    watch.send(3, evidence=damage("unlocated"))
    watch.send(3, evidence=damage())
    for fault in ("inner_race", "unlocated", "outer_race", "inner_race") * 20:
        watch.send(evidence=damage(fault))
    assert [concerns[0][2] for concerns in watch.story()[1:]] == ["unlocated", "outer_race"]
    assert watch.send(40, evidence=damage("inner_race")).verdict.fault == "inner_race"


def test_growth_turns_damage_into_danger_and_a_quiet_spell_does_not_undo_it():
    watch = Watch(HOUR)
    watch.send(48)
    for gain in (1.5, 3.5, 4.5, 2.0):
        watch.send(10, evidence=damage(), gain=gain)
    assert watch.story() == [(), OUTER, OUTER_DANGER]
    assert "2.0x baseline" in watch.states[-1].verdict.reason


def test_lines_that_have_grown_sixteenfold_are_danger_once_the_envelope_has_doubled():
    watch = Watch(HOUR)
    watch.send(48, levels={"outer_race_g": 0.001})
    assert watch.send(9, evidence=damage(), gain=1.5, levels={"outer_race_g": 0.02}).verdict.state == "warning"
    assert watch.send(3, evidence=damage(), gain=2.1, levels={"outer_race_g": 0.02}).verdict.state == "danger"


def test_a_bearing_damaged_from_the_first_day_can_still_reach_danger():
    watch = Watch(HOUR)
    assert watch.send(100, evidence=damage()).baseline_progress == 0
    watch.send(3, evidence=damage(), gain=4.2)
    assert watch.story() == [(), OUTER, OUTER_DANGER]


def test_damage_that_shakes_the_machine_is_one_problem():
    watch = Watch()
    watch.send(200)
    watch.send(50, evidence=damage(), gain=30)
    assert watch.story() == [(), OUTER_DANGER]


def test_imbalance_beside_damage_is_a_second_problem():
    state = Watch().send(3, evidence=damage(), levels={"velocity_mm_s": 12.0, "velocity_1x_mm_s": 11.5})
    assert [(c.kind, c.severity) for c in state.concerns] == [("bearing", "warning"), ("vibration", "danger")]
    assert (state.verdict.state, state.verdict.fault) == ("danger", "outer_race")
    assert "imbalance" in state.verdict.reason


def test_velocity_that_hovers_on_its_limit_does_not_flap():
    watch = Watch(machine_class="medium_rigid")
    for _ in range(10):
        watch.send(5, levels={"velocity_mm_s": 2.9})
        watch.send(200, levels={"velocity_mm_s": 2.7})
    assert watch.story() == [(), VIBRATION]
    assert watch.states[-1].references["velocity_danger_mm_s"] == 4.5


def test_a_run_up_through_a_resonance_raises_nothing():
    assert not Watch().send(6, levels={"velocity_mm_s": 15.0}, speed_variation=0.2).concerns


def test_a_rising_floor_alone_points_to_lubrication():
    watch = Watch(HOUR)
    watch.send(48)
    assert "lubrication" in watch.send(10, levels={"floor_g": 0.16}).verdict.reason
    assert watch.story() == [(), VIBRATION]


def test_extreme_growth_is_danger_even_with_no_fault_lines():
    watch = Watch(HOUR)
    watch.send(48)
    assert watch.send(gain=9).verdict.state == "danger"


def test_ambiguous_lines_count_as_damage_once_the_envelope_grows():
    watch, ambiguous = Watch(HOUR), replace(SOUND, ambiguous=True)
    assert not watch.send(48, evidence=ambiguous).concerns
    assert watch.send(5, evidence=ambiguous, gain=2.5).verdict.fault == "unlocated"


def test_what_no_model_could_assess_is_never_healthy_but_its_growth_alarms():
    watch = Watch(HOUR)
    watch.send(48, evidence=TOO_SHORT)
    assert {state.verdict.state for state in watch.states} == {"unknown"}
    assert watch.send(10, evidence=TOO_SHORT, gain=3).verdict.fault == "unlocated"


def test_a_site_model_adds_and_never_replaces():
    assert Watch().send(3, evidence=damage(), site=site("healthy")).verdict.fault == "outer_race"
    assert Watch().send(3, evidence=damage(), site=site("inner_007", "inner_race")).verdict.fault == "outer_race"
    assert Watch().send(3, site=site("inner_007", "inner_race")).verdict.fault == "inner_race"
    assert Watch().send(3, site=site("unknown")).verdict.state == "healthy"
    assert Watch().send(3, evidence=TOO_SHORT, site=site("unknown")).verdict.state == "unknown"


def test_a_sensor_that_speaks_again_ends_its_silence():
    watch = Watch()
    watch.send()
    assert watch.condition.silent(100.0, "Silent.").verdict.state == "no_data"
    assert not watch.send().concerns


def test_a_mended_sensor_is_believed_at_once_unless_it_keeps_failing():
    watch = Watch()
    watch.send(1000, check=CLIPPED)
    assert not watch.send(5).concerns
    watch.send(3, check=CLIPPED)
    assert watch.send(500).concerns


def test_a_sensor_that_feels_only_its_own_noise_is_not_healthy():
    assert Watch().send(gain=0.15, levels={"tallest_line_db": 10.0}).verdict.state == "unknown"


def test_a_repair_ends_concerns_and_the_baseline():
    watch = Watch(HOUR)
    watch.send(48)
    watch.send(5, evidence=damage())
    watch.condition.repaired()
    state = watch.send()
    assert (state.verdict.state, state.concerns) == ("healthy", ())
    assert state.baseline_progress < 0.1


@given(
    st.sampled_from([3.0, HOUR]),
    st.lists(
        st.fixed_dictionaries(
            {
                "count": st.integers(1, 30),
                "gain": st.sampled_from([0.1, 1, 3, 30]),
                "rpm": st.sampled_from([None, 900.0, 1500.0]),
                "evidence": st.sampled_from([SOUND, TOO_SHORT, CLEAR, damage("cage", 0.6), damage("unlocated")]),
                "check": st.sampled_from([None, None, None, STOPPED, CLIPPED]),
            }
        ),
        max_size=12,
    ),
)
def test_a_restart_at_any_moment_changes_nothing(step_s, stretches):
    steady, restarted = Watch(step_s), Watch(step_s)
    for stretch in stretches:
        before = steady.condition.saved()
        text = json.dumps(before, allow_nan=False)
        assert steady.send(**stretch) == restarted.send(**stretch)
        assert json.dumps(before) == text
        restarted.restart()
