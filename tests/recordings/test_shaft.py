import numpy as np
import pytest
from scipy.io import savemat

from monitor.errors import BadInput
from monitor.recordings.cutting import spans_of
from monitor.recordings.options import ReadOptions
from monitor.recordings.recording import open_recording
from monitor.recordings.series import place

RATE = 2000
T = np.arange(9 * RATE) / RATE
X = np.random.default_rng(0).normal(0, 0.1, len(T))


def shaft_hz(t):
    return 12.5 + 1.5 * t


def turns(t):
    return 12.5 * t + 0.75 * t**2


def train(t, per_turn):
    return 5.0 * (turns(t) * per_turn % 1 < 0.5)


def spans(path, **options):
    return list(spans_of(place(open_recording(path, ReadOptions(**options)), 0), "stream"))


def assert_follows_the_run_up(found):
    assert found
    for span in found:
        offsets_s = np.linspace(0.1, 0.9, 9) * span.duration_s
        assert span.speed.source == "tachometer"
        assert span.speed.at(offsets_s) == pytest.approx(shaft_hz(span.time + offsets_s), rel=0.02)


def save(path, header, *columns):
    np.savetxt(path, np.column_stack(columns), "%.6f", ",", header=header, comments="")
    return path


@pytest.mark.parametrize("per_turn", [1024, None])
def test_ottawa_layout(tmp_path, per_turn):
    t = np.arange(600_000) / 200_000
    savemat(tmp_path / "I-A-1.mat", {"Channel_1": np.resize(X, (len(t), 1)), "Channel_2": train(t, 1024)[:, None]})
    assert_follows_the_run_up(spans(tmp_path / "I-A-1.mat", rate=200_000, tach="Channel_2", pulses_per_turn=per_turn))


@pytest.mark.parametrize(
    ("name", "values", "options"),
    [
        ("RPM", 60 * shaft_hz(T), {}),
        ("speed (Hz)", shaft_hz(T), {"tach": "speed"}),
        ("motor", 30 * shaft_hz(T), {"tach": "3", "tach_ratio": 2}),
        ("keyphasor", train(T, 4), {"tach": "keyphasor", "pulses_per_turn": 4}),
        ("rpm", np.where(np.arange(len(T)) % 100, np.nan, 60 * shaft_hz(T)), {}),
    ],
)
def test_tachometer_column_stays_aligned_across_a_gap(tmp_path, name, values, options):
    kept = (T < 3) | (T >= 5)
    found = spans(save(tmp_path / "a.csv", f"time,accel,{name}", T[kept], X[kept], values[kept]), **options)
    assert [span.time for span in found] == pytest.approx([0, 5])
    assert_follows_the_run_up(found)


LOG_S = np.arange(0, 9.1, 0.5)
PULSES_S = np.interp(np.arange(int(turns(9))), turns(T), T)


@pytest.mark.parametrize(
    ("header", "columns"),
    [
        ("time_s,rpm", (LOG_S, 60 * shaft_hz(LOG_S))),
        ("", (LOG_S, 60 * shaft_hz(LOG_S))),
        ("timestamp,speed_hz", (LOG_S + 1767225600, shaft_hz(LOG_S))),
        ("rpm", (60 * shaft_hz(T),)),
        ("pulses", (np.delete(PULSES_S, 40),)),
        ("time (ms)", (PULSES_S * 1000,)),
        ("n,time", (np.arange(len(PULSES_S)), PULSES_S)),
        ("t,volts", (T, train(T, 1))),
    ],
)
def test_tachometer_file(tmp_path, header, columns):
    vibration = save(tmp_path / "2026-01-01T00-00-00.csv", "accel", X)
    assert_follows_the_run_up(spans(vibration, rate=RATE, tach=str(save(tmp_path / "tach.csv", header, *columns))))


def test_measured_run_up_is_followed(data, tmp_path):
    (span, _) = spans(save(tmp_path / "a.csv", "accel", X), rate=RATE, tach=str(data / "speed/run_up_and_down.csv"))
    times_s, rpm = np.loadtxt(data / "speed/run_up_and_down.csv", delimiter=",", skiprows=1).T
    assert span.speed.at(np.array([4.5])) * 60 == pytest.approx(np.interp(4.5, times_s, rpm))


@pytest.mark.parametrize("rpm", [None, 900])
def test_dead_tachometer_is_not_held(tmp_path, rpm):
    path = save(tmp_path / "a.csv", "accel,tach", X, train(T, 1) * (T < 4))
    alive, dying, dead = spans(path, rate=RATE, tach="tach", pulses_per_turn=1, rpm=rpm)
    assert_follows_the_run_up([alive])
    for span in (dying, dead):
        assert (span.speed and span.speed.source) == (rpm and "nameplate")
        assert "tachometer" in span.notes[0]


def test_unusable_tachometer_says_why(tmp_path):
    path = save(tmp_path / "a.csv", "accel,tach", X, train(T, 20))
    with pytest.raises(BadInput, match=r"--tach a file, or one of: 1 \(accel\), 2 \(tach\)"):
        spans(path, rate=RATE, tach="absent.csv")
    with pytest.raises(BadInput, match="--pulses-per-turn"):
        spans(path, rate=100 * RATE, tach="tach")
    with pytest.raises(BadInput, match="rpm or Hz"):
        spans(path, rate=RATE, tach=str(save(tmp_path / "log.csv", "time,speed", LOG_S, shaft_hz(LOG_S))))
