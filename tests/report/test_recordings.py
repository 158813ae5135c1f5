import numpy as np
import pytest

import monitor
from monitor.errors import BadInput
from monitor.recordings.simulator import Damage, Machine, simulate
from monitor.records import Speed
from monitor.report.analysis import write_analysis_report
from monitor.report.envelope_plot import families
from monitor.report.page import check_destination
from tests.report.reading import Page
from tests.support import cli

EVIDENCE = ["Waveform", "Spectrum", "Envelope order spectrum", "Intrinsic mode functions"]
NOISE = np.random.default_rng(0).normal(0, 0.1, (3, 12000))


def report(folder, *arguments, **options):
    write_analysis_report(monitor.diagnose(*arguments, **options), folder / "report.html")
    return Page(folder / "report.html")


def test_a_run_to_failure_leads_with_the_alarm_that_its_stop_would_hide(data, tmp_path):
    halves = [np.load(path) for path in sorted(data.glob("ims/bearing1_*.npz"))]
    path = tmp_path / """Помпа "1", <script>&amp; $x^{$ 泵.npz"""
    np.savez(path, **{name: np.concatenate([half[name] for half in halves])[7::8] for name in ("milli_g", "time")})
    options = "--rate", 20480, "--rpm", 2000, "--bearing", "ZA-2115", "--workers", 1
    lines = cli("analyze", path, *options, "--report", tmp_path / "new/report.html").stdout.splitlines()
    assert (lines[0], lines[4]) == ("DANGER: outer race (the alarm stands)", "STOPPED")
    page = Page(tmp_path / "new/report.html")
    assert page.within("h1") == [path.name]
    assert page.within("h2") == ["Alarm stands. Danger: outer race damage", "Stopped", "History", "Evidence"]
    assert page.within("h3") == ["Trend", "Events", *EVIDENCE]
    assert {"outer race 7.09×", "16 Feb", "baseline", "mm/s RMS"} <= set(page.within("text"))
    assert page.fact("Last reading while running").startswith("2004-02-19")
    assert "Replace the bearing" in page.text


def test_a_healthy_recording(data, tmp_path):
    x = np.load(data / "cwru/100.npy")[:144000]
    page = report(tmp_path, x, 48000, rpm=1725, bearing="6205")
    assert (page.within("h2"), page.within("h3")) == (["Healthy", "Evidence"], EVIDENCE)
    assert page.fact("Acceleration") == f"{x.std():.3g} g RMS"


def test_a_run_up_shows_its_frft_pieces(tmp_path):
    speed = Speed(np.array([0, 6.0]), np.array([15.0, 25.0]), "tachometer")
    x = simulate(Machine(seed=3, rpm=1750), 6, 12000, speed=speed, damage=Damage("inner_race", 6))
    page = report(tmp_path, x, 12000, rpm=60 * speed.at(np.arange(len(x)) / 12000), bearing="6205")
    assert page.within("h3") == [*EVIDENCE, "Varying speed: FRFT pieces"]
    assert page.fact("Speed") == "1050 to 1350 rpm"
    assert any(text.startswith("p = 1.0") for text in page.within("text"))


@pytest.mark.parametrize(
    ("x", "options", "said"),
    [
        (NOISE, {}, "Give the speed and the bearing"),
        (NOISE[0], {"rpm": 1500}, "Give the bearing"),
        (NOISE[0, :600], {"rpm": 1500}, "too short"),
        (NOISE[0] / 100, {}, "Stopped"),
        (0 * NOISE[0], {}, "Flat signal"),
        (np.rint(1000 * NOISE[0]), {"rpm": 1500, "bearing": ["6205", "ZA-2115"], "vanes": [7]}, "ZA-2115 outer race"),
    ],
    ids=["no speed", "no bearing", "short", "stopped", "flat", "counts"],
)
def test_a_poor_recording_still_gets_its_page(tmp_path, x, options, said):
    page = report(tmp_path, x, 12000, **options)
    assert said in page.text
    assert page.within("h3")[0] == "Waveform"


def test_sidebands_follow_the_shaft_or_the_cage():
    bearing = monitor.Bearing.from_orders(bpfo=3.585, bpfi=5.415, bsf=2.357, ftf=0.398)
    marked = {part.label: (part.order, part.sideband, part.blamed) for part in families([bearing], "inner_race", None)}
    assert marked == {
        "outer race": (3.585, 0, False),
        "inner race": (5.415, 1, True),
        "rolling element": (4.714, 0.398, False),
        "cage": (0.398, 0, False),
    }


@pytest.mark.parametrize("name", ["pump.csv", "", "pump.csv/report.html"])
def test_a_report_never_replaces_another_kind_of_file(tmp_path, name):
    (tmp_path / "pump.csv").touch()
    with pytest.raises(BadInput, match="cannot be the report"):
        check_destination(tmp_path / name)
