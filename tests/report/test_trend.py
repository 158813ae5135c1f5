from datetime import UTC

import numpy as np

from monitor.diagnosis.setup import Setup
from monitor.records import Verdict
from monitor.report.drawing import extremes
from monitor.report.page import write_page
from monitor.report.sensor import Dossier, banners_of, sensor_chapter
from monitor.report.words import Clock
from monitor.store.trend import TrendPoint
from tests.report.reading import Page

LEVELS = ("rms_g", "envelope_g", "outer_race_g", "inner_race_g", "rolling_element_g", "cage_g", "velocity_mm_s")


def page_of(trend, path):
    banners = banners_of(Verdict(trend[-1].state, None, "Why."), [])
    write_page(
        path, "Report", "a/b", [sensor_chapter(Dossier("a/b", Setup(), Clock(True, UTC), banners, trend, [], None))]
    )
    return Page(path)


def test_thinning_keeps_every_peak():
    values = np.zeros(100_003)
    values[[17, 50_000, 100_002]] = 1, -1, 1
    kept = extremes(values)
    assert {17, 50_000, 100_002} <= set(kept) and len(kept) < 2000


def test_a_year_of_starts_and_stops_stays_small_and_shows_its_one_bad_reading(tmp_path):
    chance = np.random.default_rng(0)
    states = ["danger" if hour == 4000 else "stopped" if hour % 24 > 15 else "healthy" for hour in range(8760)]
    trend = [
        TrendPoint(
            1.7e9 + 3600 * hour,
            state,
            None,
            1500.0 * (state != "stopped"),
            dict(zip(LEVELS, chance.uniform(1, 2, 7), strict=True)),
            {},
        )
        for hour, state in enumerate(states)
    ]
    assert {"danger", "stopped", "Speed", "2024"} <= set(page_of(trend, tmp_path / "year.html").within("text"))
    assert (tmp_path / "year.html").stat().st_size < 300_000


def test_a_machine_that_never_ran_has_a_trend_of_states_alone(tmp_path):
    trend = [TrendPoint(1.7e9 + 60 * minute, "stopped", None, 0.0, {"rms_g": 0.001}, {}) for minute in range(9)]
    labels = page_of(trend, tmp_path / "idle.html").within("text")
    assert "stopped" in labels and "g RMS" not in labels
