import numpy as np
import pytest

import monitor
from monitor.bearings.catalogue import look_up
from monitor.diagnosis.setup import Setup
from monitor.errors import BadInput
from monitor.machine.parts import SensorParts
from monitor.recordings.simulator import Damage, Machine, simulate
from monitor.records import Speed, Verdict
from monitor.report.analysis import write_analysis_report
from monitor.report.marks import marks_of
from monitor.report.page import check_destination
from tests.report.reading import Page, levels_in
from tests.support import cli

EVIDENCE = ["Acceleration over time", "Envelope spectrum", "Velocity spectrum", "Acceleration spectrum"]
NOISE = np.random.default_rng(0).normal(0, 0.1, (3, 12000))


def report(folder, *arguments, **options):
    write_analysis_report(monitor.diagnose(*arguments, **options), folder / "report.html")
    return Page(folder / "report.html")


def height_at(waveform, hz):
    """The envelope's highest line within 1.5%."""
    spectrum = waveform["axes"][0]["envelope"]
    first, last = (round(share * hz / spectrum["step_hz"]) for share in (0.985, 1.015))
    return levels_in(spectrum["levels"])[first - 1 : last].max()


def test_a_run_to_failure_leads_with_the_alarm_that_its_stop_would_hide(data, tmp_path):
    halves = [np.load(path) for path in sorted(data.glob("ims/bearing1_*.npz"))]
    path = tmp_path / """Помпа "1", <script>&amp; $x^{$ 泵.npz"""
    np.savez(path, **{name: np.concatenate([half[name] for half in halves])[7::8] for name in ("milli_g", "time")})
    options = "--rate", 20480, "--rpm", 2000, "--bearing", "ZA-2115", "--workers", 1
    lines = cli("analyze", path, *options, "--report", tmp_path / "new/report.html").stdout.splitlines()
    assert (lines[0], lines[4]) == ("DANGER: outer race (the alarm stands)", "STOPPED")
    page = Page(tmp_path / "new/report.html")
    assert page.within("h1") == [path.name]
    assert page.within("h2")[:3] == ["Alarm stands. Danger: outer race damage", "Stopped", "History"]
    assert {"State", "Velocity", "Events", *EVIDENCE} <= set(page.within("h3"))
    shown, baseline, *_ = page.data[0]["evidence"]["waveforms"]
    assert baseline["title"].startswith("2004-02-12") and baseline["title"].endswith("Baseline")
    assert height_at(shown, 236) > 10 * height_at(baseline, 236)
    assert page.fact("Last reading while running").startswith("2004-02-19")
    assert "Replace the bearing" in page.text


def test_a_healthy_recording(data, tmp_path):
    x = np.load(data / "cwru/100.npy")[:144000]
    page = report(tmp_path, x, 48000, rpm=1725, bearing="6205")
    assert (page.within("h2")[0], page.within("h3")) == ("Healthy", [*EVIDENCE, "Intrinsic mode functions"])
    assert page.fact("Acceleration") == f"{x.std():.3g} g"


def test_a_run_up_shows_its_frft_pieces(tmp_path):
    speed = Speed(np.array([0, 6.0]), np.array([15.0, 25.0]), "tachometer")
    x = simulate(Machine(seed=3, rpm=1750), 6, 12000, speed=speed, damage=Damage("inner_race", 6))
    page = report(tmp_path, x, 12000, rpm=60 * speed.at(np.arange(len(x)) / 12000), bearing="6205")
    assert "Varying speed: FRFT pieces" in page.within("h3")
    assert page.fact("Speed") == "1050 to 1350 rpm"
    assert page.data[0]["charts"][1]["marks"][0]["label"].startswith("p = 1.0")
    shown = page.data[0]["evidence"]["waveforms"][0]
    assert height_at(shown, 5.415 * shown["shaft_hz"]) > 4 * height_at(shown, 5.1 * shown["shaft_hz"])  # not smeared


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
    assert page.within("h3")[0] == "Acceleration over time"


def test_marks_are_in_turns_of_the_sensors_own_shaft():
    bearing = monitor.Bearing.from_orders(bpfo=3.585, bpfi=5.415, bsf=2.357, ftf=0.398)
    faster = SensorParts("input", 1.0, (bearing,), (), (23,), ())
    setup = Setup((bearing,), line_hz=50, sensor="output", ratio=0.25, neighbours=(faster,))
    marks = {(mark["beside"], mark["label"]): mark for mark in marks_of(setup, Verdict("warning", "inner_race", ""))}
    wanted = {
        ("", "BPFI"): (5.415, 1),
        ("", "2×BSF"): (4.714, 0.398),
        ("input", "BPFI"): (21.66, 4),
        ("input", "GMF"): (92, 4),
    }
    for name, orders in wanted.items():
        assert (marks[name]["order"], marks[name]["sideband"]) == pytest.approx(orders)
    assert [name for name, mark in marks.items() if mark["on"]] == [("", "BPFI")]
    assert marks["", "2×LF"]["hz"] == 100


@pytest.mark.parametrize("name", ["pump.csv", "", "pump.csv/report.html"])
def test_a_report_never_replaces_another_kind_of_file(tmp_path, name):
    (tmp_path / "pump.csv").touch()
    with pytest.raises(BadInput, match="cannot be the report"):
        check_destination(tmp_path / name)


def test_only_the_blamed_bearing_is_marked_and_with_the_elements_that_the_verdict_found():
    setup = Setup((look_up("7308 B"), look_up("NU 308")))
    guess = setup.bearings[1].alternatives[0]
    marks = marks_of(setup, Verdict("warning", "inner_race", "", fault_order=guess.bpfi))
    assert [(mark["order"], mark["name"][:6]) for mark in marks if mark["on"]] == [(guess.bpfi, "NU 308")]
