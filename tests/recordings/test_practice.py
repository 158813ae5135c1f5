import json

import pytest
import yaml

from monitor.demo import practice
from monitor.recordings.recording import open_recording
from monitor.settings.machine import MachineSettings
from tests.support import cli

PUMP_SET = {
    "speed": {"rpm": 2950},
    "sensors": {
        "motor": {"topic": "a", "mode": "burst", "bearing": "6310-2Z/C3"},
        "pump": {"topic": "b", "mode": "burst", "bearing": "NU 308 ECP + 7308 BECBP", "vanes": 6},
    },
}


def test_the_practice_files_state_their_unit_and_the_sensors_rate(tmp_path, monkeypatch):
    monkeypatch.setattr(practice, "_BURSTS", 1)
    fan = MachineSettings(speed={"rpm": 300}, sensors={"a": {"topic": "a", "rate": 8000}})
    practice.write_recordings(tmp_path, fan)
    recordings = [open_recording(path) for path in tmp_path.glob("*/*")]
    assert len(recordings) == 4
    assert {(each.rate, each.duration_s, each.calibrated, each.notes) for each in recordings} == {(8000, 6, True, ())}


def test_the_week_fits_the_users_own_machine(tmp_path):
    (tmp_path / "config.yaml").write_text(yaml.safe_dump({"machines": {"CW-7": PUMP_SET}}))
    assert (
        "replay week/pump -c config.yaml --sensor CW-7/pump"
        in cli("practice", "week", "-c", "config.yaml", cwd=tmp_path).stdout
    )

    def verdict(folder, sensor):
        return json.loads(
            cli("analyze", folder, "-c", "config.yaml", "--sensor", sensor, "--json", cwd=tmp_path).stdout
        )

    worn = verdict("week/pump", "CW-7/pump")
    assert worn["fault"] == "inner_race" and "NU 308" in worn["reason"]
    assert worn["fault_order"] == pytest.approx(7.26, rel=0.02)
    assert (
        verdict("week/motor", "CW-7/motor")["state"] == verdict("week/pump-repaired", "CW-7/pump")["state"] == "healthy"
    )
