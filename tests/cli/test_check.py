import json
import subprocess
import threading
import time
from contextlib import contextmanager

import numpy as np
import yaml

from tests.daemon.harness import Daemon, Peer
from tests.servers import Mosquitto, free_port, program
from tests.support import cli, wait_for

GOOD = {"topic": "good", "rate": 12000, "bearing": 6205}


def configure(folder, port, sensors, login=None, **top):
    machines = {"pump": {"speed": {"topic": "tach"}, "sensors": sensors}}
    path, mqtt = folder / "check.yaml", {"host": "127.0.0.1", "port": port} | (login or {})
    path.write_text(yaml.safe_dump({"mqtt": mqtt, "machines": machines} | top))
    return path


@contextmanager
def live_sensors(peer, data):
    """A real recording at its own pace: rightly on `good`, big-endian on `big`, and in mg on `milli`."""
    parts = np.load(data / "cwru/105.npy")[:120000].reshape(100, -1).astype(float)
    stop, start = threading.Event(), time.time()

    def send():
        for index in range(2400):
            part, stamp = parts[index % 100], start + index / 10
            peer.client.publish("good", json.dumps({"t": stamp, "samples": part.round(5).tolist()}))
            peer.client.publish("milli", json.dumps({"t": stamp, "samples": (1000 * part).round(2).tolist()}))
            peer.client.publish("big", part.astype(">f4").tobytes())
            peer.client.publish("tach", "1797")
            if stop.wait(0.1):
                break

    sender = threading.Thread(target=send)
    sender.start()
    try:
        yield
    finally:
        stop.set()
        sender.join()


def test_check_passes_a_sound_plant_and_leaves_its_daemon_alone(data, broker, influx, tmp_path):
    sensors = {"good": GOOD, "quiet": GOOD | {"topic": "quiet", "mode": "burst"}}
    machines = {"pump": {"speed": {"topic": "tach"}, "sensors": sensors}}
    with Daemon(tmp_path, broker, machines, influx) as daemon, live_sensors(daemon.peer, data):
        report = cli("check", "-c", daemon.config, "--listen", 2).stdout
        before = len(daemon.peer.states("pump/good"))
        wait_for(lambda: len(daemon.peer.states("pump/good")) > before)
        assert all(status["online"] for status in daemon.peer.messages("status/"))
        daemon.stop()
        wait_for(lambda: not daemon.peer.status()["online"])
        assert [daemon.peer.status()[name] for name in ("connections", "gaps", "duplicates")] == [1, 0, 0]
    for expected in ("takes writes", "pump: 1797 rpm", "12000 Hz measured", "No burst came", "at least 0.35 s"):
        assert expected in report
    assert "warning" not in report


def test_check_gives_the_line_that_mends_each_sensor(data, broker, tmp_path):
    sensors = {
        "big": GOOD | {"topic": "big", "payload": {"format": "binary"}},
        "dead": GOOD | {"topic": "dead"},
        "milli": GOOD | {"topic": "milli"},
        "slow": GOOD | {"rate": 25600},
    }
    with Peer(broker.port) as peer, live_sensors(peer, data):
        report = cli("check", "-c", configure(tmp_path, broker.port, sensors), "--listen", 2, status=2).stdout
    assert [line.strip() for line in report.splitlines() if line.startswith(" ")] == [
        "payload: {format: binary, dtype: float32, byte_order: big}",
        "payload: {unit: mg}",
        "rate: 12000",
    ]
    assert "failed    pump/dead: Nothing came on dead" in report


def test_a_refused_login_and_a_missing_database_fail_and_show_no_password(tmp_path):
    subprocess.run([program("mosquitto_passwd"), "-b", "-c", tmp_path / "logins", "me", "right"], check=True)
    (tmp_path / "password").write_text("mistaken")
    login = {"username": "me", "password_file": "password"}
    with Mosquitto(tmp_path / "broker", f"password_file {tmp_path / 'logins'}") as broker:
        database = {"url": f"http://127.0.0.1:{free_port()}", "database": "bearings"}
        done = cli("check", "-c", configure(tmp_path, broker.port, {"de": GOOD}, login, influxdb=database), status=1)
    assert "refused the login" in done.stdout
    assert "failed    InfluxDB: Cannot reach" in done.stdout
    assert "mistaken" not in done.stdout + done.stderr


def test_check_fails_without_a_broker_unless_offline(tmp_path):
    config = configure(tmp_path, free_port(), {"de": {"topic": "a", "rate": 400}})
    assert "Cannot reach the broker" in cli("check", "-c", config, status=1).stdout
    assert "too narrow" in cli("check", "-c", config, "--offline").stdout


def test_names_that_cannot_be_in_a_topic_are_refused(tmp_path):
    names = ("a/b", "a+", "#", "a\0", "a\\", " ")
    config = configure(tmp_path, free_port(), dict.fromkeys(names, GOOD))
    refusal = cli("check", "-c", config, status=2).stderr
    assert all(f"{name!r} cannot be part of an MQTT topic" in refusal for name in names)
