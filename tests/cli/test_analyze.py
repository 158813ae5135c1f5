import json

import numpy as np
import pytest
from scipy.io import loadmat

from monitor.dsp.resample import resample
from tests.support import cli

CONFIG = """
state_dir: state
machines:
  pump-1:
    speed: {rpm: 599}
    sensors:
      drive-end: {topic: plant/de, rate: 12000, bearing: 6205, ratio: 3, model: cwru-eemd-gbdbn}
"""


def test_history_gives_every_reading_and_one_alarm(data, tmp_path):
    healthy = resample(np.load(data / "cwru/100.npy"), 48000, 12000)
    damaged = loadmat(data / "cwru/108.mat")["X108_DE_time"].ravel()
    for number, x in enumerate([*healthy[:120000].reshape(5, -1), *damaged[:120000].reshape(5, -1)], 1):
        np.save(tmp_path / f"run{number}", x)
    options = ("--rate", 12000, "--rpm", 1725, "--bearing", 6205, "--interval", "1h")
    result = json.loads(cli("analyze", tmp_path, *options, "--json").stdout)
    assert (result["state"] in ("warning", "danger"), result["fault"]) == (True, "inner_race")
    assert [reading["fault"] for reading in result["readings"]] == [None] * 5 + ["inner_race"] * 5
    last = result["readings"][-1]
    assert (last["source"], last["time"]) == (str(tmp_path / "run10.npy"), "1970-01-01T09:00:00.000Z")
    assert last["rms_g"] == pytest.approx(damaged[96000:120000].std(), rel=0.01)
    (raised,) = (alarm for alarm in result["alarms"] if alarm["event"] == "raised")
    assert (raised["kind"], raised["fault"]) == ("bearing", "inner_race")
    assert raised["source"] in [reading["source"] for reading in result["readings"][5:8]]
    assert "raised     bearing" in cli("analyze", tmp_path, *options).stdout


def test_configured_sensor_supplies_rate_speed_bearing_and_model(data, tmp_path):
    (tmp_path / "config.yaml").write_text(CONFIG)
    text = cli("analyze", data / "cwru/105.npy", "-c", tmp_path / "config.yaml", "--sensor", "pump-1/drive-end").stdout
    assert text.splitlines()[0].endswith(": inner race")
    assert "12000 Hz; 179" in text
    assert "Site model:" in text


def test_notes_go_to_standard_error_and_a_name_cannot_steer_the_terminal(tmp_path):
    counts = np.random.default_rng(0).integers(-500, 500, 4000)
    (tmp_path / "a.csv").write_text("\x1b[2J[red]a\n" + "\n".join(map(str, counts)))
    done = cli("analyze", tmp_path / "a.csv", "--rate", 4000)
    assert "\\x1b[2J[red]a" in done.stdout
    assert "counts" in done.stderr


@pytest.mark.parametrize(
    ("options", "message"),
    [((), "--rate"), (("--rate", 12000, "--rpm", "1800-600"), "slowest speed"), (("--sensor", "a/b"), "go together")],
)
def test_bad_input_ends_with_status_2(data, options, message):
    done = cli("analyze", data / "cwru/105.npy", *options, "--json", status=2)
    assert (message in done.stderr, done.stdout) == (True, "")
