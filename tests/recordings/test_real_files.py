"""Exports as their makers wrote them. The expected values were read from the files by other means."""

from datetime import datetime

import pytest

from monitor.errors import BadInput
from monitor.recordings.options import ReadOptions
from monitor.recordings.recording import open_recording

# File, options, rate, samples, each axis's first value, start, and whether the values are in g.
FILES = [
    ("174.mat", {"rate": 48000, "channels": ("DE",)}, 48000, 63788, [0.18195733], None, True),
    ("2004.02.17.07.12.39", {"rate": 20480, "channels": ("3",)}, 20480, 20480, [-0.059], "2004-02-17T07:12:39", True),
    ("crystal_stopped.txt", {}, 25600, 37888, [-2.41609624e-3], "2015-10-30T21:22:57", True),
    ("femto_comma.csv", {}, 25600, 2560, [0.038, 0.29], None, True),
    ("femto_semicolon.csv", {"channels": ("6",)}, 25600, 2560, [-0.058], None, True),
    ("helicopter_with_tach.csv", {"rate": 93750}, 93750, 187500, [45.69790649], None, True),
    ("icomox_clipped.txt", {}, pytest.approx(400, abs=0.1), 12288, [0.466, -2, 0.938], None, True),
    ("mems_fan_run_up.tsv", {"rate": 2600}, 2600, 38200, [2417, 2005, 2054], None, False),
    ("mems_fan_steady.tsv", {"rate": 2600, "scale": 0.002}, 2600, 38200, [4.944, 3.85, 4.086], None, True),
    ("microphone_58b.uff", {}, 65536, 79292, [-0.01475526], "2016-04-18T13:49:58", False),
    ("raw1.tdms", {"channels": ("second chan",)}, 50000, 2000, [1.03030488], "2016-12-15T22:35:21", False),
    ("../mfpt/OuterRaceFault_vload_1.mat", {}, 48828, 146484, [-0.06989686], None, True),
]


@pytest.mark.parametrize(("name", "options", "rate", "count", "first", "start", "in_g"), FILES)
def test_export_is_read_rightly(data, name, options, rate, count, first, start, in_g):
    recording = open_recording(data / "files" / name, ReadOptions(**options))
    assert recording.rate == rate
    assert recording.samples().shape == (len(first), count)
    assert recording.samples()[:, 0] == pytest.approx(first, rel=1e-6)
    assert recording.time == (start and datetime.fromisoformat(f"{start}Z").timestamp())
    assert recording.calibrated == in_g


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("174.mat", {}, r"1 \(X173_DE_time\), 2 \(X173_FE_time\).*--channel"),
        ("174.mat", {"channels": ("DE",)}, "sample rate.*--rate"),
        ("174.mat", {"channels": ("X174_DE_time",)}, "no channel.*X173_DE_time"),
        ("2004.02.17.07.12.39", {}, "1, 2, 3, 4.*--channel"),
        ("raw1.tdms", {}, "Seventh Cha.*--channel"),
        ("femto_comma.csv", {"channels": ("4",)}, "a time or a counter, not vibration"),
        ("icomox_clipped.txt", {"channels": ("t",)}, "a time or a counter, not vibration"),
        ("helicopter_with_tach.csv", {"channels": ("zct",), "rate": 93750}, "not vibration"),
    ],
)
def test_what_a_file_leaves_unsaid_is_asked_for(data, name, options, message):
    with pytest.raises(BadInput, match=message):
        open_recording(data / "files" / name, ReadOptions(**options))


@pytest.mark.parametrize(
    ("name", "options", "shaft_hz"),
    [
        ("files/174.mat", {"rate": 48000, "channels": ("1",)}, 1796 / 60),
        ("mfpt/InnerRaceFault_vload_1.mat", {}, 25),
        ("files/helicopter_with_tach.csv", {"rate": 93750, "tach": "zct"}, 105.17),
        ("files/helicopter_with_tach.csv", {"rate": 93750, "tach": "zct", "tach_ratio": 5.1}, 536.27),
        ("files/helicopter_with_tach.csv", {"rate": 93750, "tach": "zct", "rpm": 32176}, 536.27),
    ],
)
def test_speed_comes_from_the_file(data, name, options, shaft_hz):
    recording = open_recording(data / name, ReadOptions(**options))
    assert recording.speed.mean_hz(recording.duration_s) == pytest.approx(shaft_hz, rel=1e-3)


def test_rows_of_snapshots_keep_their_times_and_unit(data):
    recording = open_recording(data / "ims/bearing3_every4th.npz", ReadOptions(rate=20480))
    assert recording.time == datetime.fromisoformat("2004-02-12T10:32:39Z").timestamp()
    assert len(recording.stretches) == 246
    assert recording.stretches[1] == (20480, 40960, 2400)
    assert recording.read(0, 3)[0] == pytest.approx([-0.132, -0.007, 0.007])
