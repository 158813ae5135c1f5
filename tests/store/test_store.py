import sqlite3
from collections import namedtuple

import numpy as np
import pytest

from monitor.errors import BadInput
from monitor.records import SensorId, Span, Speed
from monitor.store import inbox, outbox, quota, trend
from monitor.store.captures import Captures, file_name, list_captures
from monitor.store.database import FILE_NAME, FORMAT_VERSION, open_store

SENSOR = SensorId("pump", "drive-end")
noise = np.random.default_rng(0).bytes  # does not compress


def span(time=0.0, n=25_000):
    samples = np.random.default_rng(0).normal(size=(2, n)).astype(np.float32)
    return Span(time, 12000.0, samples, Speed(np.array([0.0, 2.0]), np.array([20.0, 21.0]), "tachometer"))


def fill_outbox(db):
    for n in range(300):
        outbox.add(db, "mqtt", "events", noise(500), "topic")
        outbox.add(db, "influx", "events", noise(500))
        for _ in range(20):
            outbox.add(db, "influx", "trend", f"{n:03}".encode() + noise(900))


def test_a_newer_store_is_refused_and_left_alone(tmp_path):
    with sqlite3.connect(tmp_path / FILE_NAME) as db:
        db.execute(f"PRAGMA user_version = {FORMAT_VERSION + 1}")
    before = (tmp_path / FILE_NAME).read_bytes()
    with pytest.raises(BadInput, match="Upgrade"):
        open_store(tmp_path)
    assert (tmp_path / FILE_NAME).read_bytes() == before


def test_a_burst_comes_back_from_the_inbox_whole(tmp_path):
    db = open_store(tmp_path)
    stored = inbox.load_burst(db, inbox.add_burst(db, SENSOR, span(5.0)))
    assert np.array_equal(stored.samples, span().samples)
    assert (stored.time, stored.rate, stored.speed.mean_hz(2), stored.speed.source) == (5, 12000, 20.5, "tachometer")


def test_at_the_cap_the_oldest_trend_points_go_first_and_alarms_last(tmp_path):
    db = open_store(tmp_path)
    fill_outbox(db)
    inbox.add_burst(db, SENSOR, span())
    lost = quota.enforce(db, tmp_path, 3)
    assert lost.keys() == {"points_dropped"} and quota.usage(db)[0] <= 3e6
    left = outbox.batch(db, "influx", "trend", 10**6)
    assert len(left) == 6000 - lost["points_dropped"] and left[-1].payload.startswith(b"299")
    assert quota.enforce(db, tmp_path, 0.6).keys() == {"points_dropped", "bursts_dropped"}
    assert outbox.sizes(db) == {"mqtt": 300, "influx": 300}


def test_a_full_disk_makes_room_inside_the_file(tmp_path, monkeypatch):
    db = open_store(tmp_path)
    fill_outbox(db)
    monkeypatch.setattr("shutil.disk_usage", lambda _: namedtuple("Usage", "free")(0))
    size = quota.usage(db)[1]
    for _ in range(20):
        quota.enforce(db, tmp_path, 2000)
        for _ in range(300):
            outbox.add(db, "influx", "trend", noise(900))
    assert quota.usage(db)[1] == size and outbox.sizes(db)["mqtt"] == 300


def test_the_trend_thins_with_age_but_keeps_its_span_and_its_recent_points(tmp_path):
    db = open_store(tmp_path)
    for n in range(30_000):
        trend.add_point(db, SENSOR, n, trend.TrendPoint(n, "healthy", None, None, {}, {}))
    times = [point.time for point in trend.load_trend(db, SENSOR)]
    assert times == [*range(0, 20_000, 100), *range(20_000, 29_000, 10), *range(29_000, 30_000)]


def test_the_cap_on_captures_takes_daily_samples_before_alarms(tmp_path):
    Captures(tmp_path, 0.7).save(SENSOR, span(1), "alarm")
    captures = Captures(tmp_path, 0.7)
    for day in range(1, 9):
        captures.save(SENSOR, span(day * 86400), "daily")
    kept = [(capture.time, capture.occasion) for capture in list_captures(tmp_path, SENSOR)]
    assert kept == [(1, "alarm"), (7 * 86400, "daily"), (8 * 86400, "daily")]


def test_names_stay_distinct_and_inside_their_folder():
    names = ["..", ".", "a b", "a_b", 'a"b', "-rf", "насос", "<script>", "語" * 100]
    safe = [file_name(name) for name in names]
    assert len(set(safe)) == len(names) and "насос" in safe
    assert all(name[0] not in ".-" and len(name.encode()) < 255 and not set(name) & set('<>" ') for name in safe)
