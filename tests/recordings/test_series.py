from pathlib import Path

import numpy as np
import pytest

from monitor.errors import BadInput
from monitor.recordings.options import ReadOptions
from monitor.recordings.series import Series
from monitor.workers.pool import LocalPool

NEW_YEAR = 1767225600
OPTIONS = ReadOptions(rate=100)


def write(folder, name, time=None, seed=None):
    x = np.random.default_rng(sum(name.encode()) if seed is None else seed).normal(size=200)
    (folder / name).write_text((f"Start time: {time}\n" if time else "") + "\n".join(map(str, ["a (g)", *x])))


def timeline(series):
    return [(Path(placed.recording.source).name, *placed.times) for placed in series]


def test_undated_files_go_in_natural_order(tmp_path):
    for name in ("run10.csv", "Run2.csv", "run1.csv", "README.txt", ".hidden.csv", "photo.jpg"):
        write(tmp_path, name)
    assert timeline(Series([tmp_path], OPTIONS, 600)) == [("run1.csv", 0), ("Run2.csv", 600), ("run10.csv", 1200)]
    series = Series([tmp_path / "run10.csv", tmp_path / "run1.csv"], OPTIONS)
    assert timeline(series) == [("run1.csv", 0), ("run10.csv", 2)]
    assert "--interval" in series.notes[0]


def test_times_in_names_and_in_files_win_over_name_order(tmp_path):
    write(tmp_path, "2026.01.01.00.10.00")
    write(tmp_path, "a_20260101T002000Z.csv")
    write(tmp_path, "b.csv", "2026-01-01 01:00:00+01:00")
    assert [time - NEW_YEAR for _, time in timeline(Series([tmp_path], OPTIONS))] == [0, 600, 1200]


def test_files_of_one_day_follow_each_other(tmp_path):
    for name in ("2026-01-01_b.csv", "2026-01-01_a.csv", "2026-01-01_c.csv", "2026-01-02_a.csv"):
        write(tmp_path, name)
    assert [time - NEW_YEAR for _, time in timeline(Series([tmp_path], OPTIONS, 60))] == [0, 60, 120, 86400]


def test_two_sensors_are_not_mixed_but_a_copy_is_left_out(tmp_path):
    for name in ("alarm.csv", "daily.csv"):
        write(tmp_path, name, "2026-01-01 08:00:00", seed=1)
    series = Series([tmp_path], OPTIONS)
    assert len(timeline(series)) == 1
    assert "a copy of" in series.notes[0]
    write(tmp_path, "other.csv", "2026-01-01 08:00:00")
    with pytest.raises(BadInput, match="not one sensor's history"):
        timeline(Series([tmp_path], OPTIONS))


def test_bad_file_in_a_folder_costs_only_itself_unless_it_was_named(tmp_path):
    write(tmp_path, "b.csv")
    for name in ("a.wav", "c.csv"):
        (tmp_path / name).write_text("interrupted")
    series = Series([tmp_path], OPTIONS)
    assert timeline(series) == [("b.csv", 0)]
    assert [note.startswith("Left out") for note in series.notes] == [True, True]
    with pytest.raises(BadInput, match=r"c\.csv"):
        timeline(Series([tmp_path / "b.csv", tmp_path / "c.csv"], OPTIONS))


def test_interval_spaces_undated_snapshots_across_files(tmp_path):
    for name in "ab":
        np.save(tmp_path / name, np.random.default_rng(0).normal(size=(20, 200)))
    assert [time for placed in Series([tmp_path], OPTIONS, 10) for time in placed.times] == list(range(0, 400, 10))


def test_files_that_hold_only_the_time_of_day_are_spaced_by_it(tmp_path):
    """Laid out as FEMTO's are: hour, minute, second, microsecond and two axes."""
    for number, start_s in enumerate([86380.5, 86390.5, 0.5, 20.5], 1):
        times = start_s + np.arange(256) / 25600
        clock = [times // 3600, times // 60 % 60, times // 1 % 60, np.rint(times % 1 * 1e6)]
        axes = np.random.default_rng(number).normal(size=(2, 256))
        np.savetxt(tmp_path / f"acc_{number:05}.csv", np.c_[(*clock, *axes)], "%.6g", ",")
    series = Series([tmp_path], ReadOptions())
    assert [time for _, time in timeline(series)] == pytest.approx([0, 10, 20, 40])
    assert not series.notes


def test_files_read_ahead_by_workers_give_the_same_history_and_notes(tmp_path):
    rng = np.random.default_rng(0)
    for number in range(40):
        samples = rng.normal(size=2**17 + 1 if number == 7 else 300)
        samples[100] = np.nan if number == 9 else 0
        np.save(tmp_path / f"{number}.npy", samples) if number % 2 else np.savetxt(tmp_path / f"{number}.csv", samples)
    (tmp_path / "20.csv").write_text("Nothing was recorded.")

    def history(readers):
        series = Series([tmp_path], OPTIONS)
        pieces = [(p.times, [x.tobytes() for x, _ in p.recording.pieces()]) for p in series.placed(readers)]
        return pieces, series.notes

    with LocalPool(2) as pool:
        pieces, notes = history(pool)
    assert (pieces, notes) == history(None)
    assert len(pieces) == 39 and any("20.csv" in note for note in notes)
