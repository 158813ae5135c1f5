import json
import threading
import time

import numpy as np
import pytest
import yaml

from monitor.records import Message
from monitor.settings.machine import SensorSettings
from monitor.settings.speed import SpeedSettings
from monitor.streams.inspection.needs import judge_needs
from monitor.streams.inspection.sensor import inspect_sensor
from monitor.streams.inspection.speed import inspect_speed
from tests.daemon.harness import Peer
from tests.servers import free_port
from tests.streams import makers
from tests.streams.sending import NOW
from tests.streams.shapes import three_axes
from tests.support import cli

GRAVITY = np.array([[0], [0], [1]])
INT16 = {"format": "binary", "dtype": "int16", "scale": 1 / 4096}


@pytest.fixture(scope="module")
def recording(data):
    return three_axes(data).astype(float)


def as_json(**fields):
    return json.dumps(fields, default=np.ndarray.tolist).encode()


def inspect(recording, write, **sensor):
    """`write` makes a payload of a tenth of a second and its time."""
    parts = enumerate(np.split(recording, 30, axis=1))
    messages = [Message("a", write(part, NOW + index / 10), NOW + index / 10 + 0.1) for index, part in parts]
    return inspect_sensor(SensorSettings(**{"topic": "a", "rate": 12000} | sensor), messages, 0.007).findings


def test_a_sound_sensor_is_described_and_nothing_else(recording):
    (finding,) = inspect(recording, lambda x, t: as_json(t=t, samples=x[0]))
    assert "1 axis of 1200 samples, with times; 12000 Hz stated, 12000 Hz measured; 0.31" in finding.text


@pytest.mark.parametrize(
    ("write", "payload"),
    [
        (lambda x, t: x[0].astype("<f4").tobytes(), {}),
        (lambda x, t: x[0].astype(">f4").tobytes(), {"format": "binary"}),
        (lambda x, t: x[0].astype("<f8").tobytes(), {"format": "binary"}),
        (lambda x, t: x[0].astype("<f4").tobytes(), INT16),
        (lambda x, t: b"\xff" * 6 + x[0].astype("<f4").tobytes(), {"format": "binary"}),
        (lambda x, t: (4096 * x[0]).astype(">i2").tobytes(), INT16),
        (lambda x, t: (4096 * (x + 2 * GRAVITY)).T.astype("<i2").tobytes(), INT16),
        (lambda x, t: (4096 * (x + GRAVITY))[::-1].T.astype(">i2").tobytes(), {"format": "binary", "axes": 3}),
        (lambda x, t: as_json(t=t, samples=9.81 * (x + GRAVITY)), {}),
        (lambda x, t: as_json(t=t, samples=1000 * x[0]), {}),
        (lambda x, t: as_json(t=t, samples=np.rint(256 * (x + GRAVITY))), {}),
        (lambda x, t: as_json(id="a", ts=1000 * t, acc={"fs": 12000, "ax": x[0], "ay": x[1]}), {}),
        (lambda x, t: as_json(timestamp=t, samples=x[0]), {}),
        (lambda x, t: as_json(points=[{"v": value, "ok": True} for value in x[0]]), {}),
        (lambda x, t: as_json(t=t, samples=x[0]), {"format": "binary"}),
        (lambda x, t: ("x;y\n" + "\n".join(f"{a:.4f};{b:.4f}" for a, b, _ in x.T)).replace(".", ",").encode(), {}),
        (lambda x, t: makers.ncd(x, 12000), {}),
    ],
)
def test_following_the_suggestions_ends_at_the_true_level(recording, write, payload):
    fixes = 0
    while suggested := [each.fix for each in inspect(recording, write, payload=payload) if "payload" in each.fix]:
        payload, fixes = suggested[0]["payload"], fixes + 1
        assert fixes <= 3
    (finding,) = inspect(recording, write, payload=payload)
    assert fixes and finding.level == "ok"
    assert f"{recording[0].std():.2f}" in [
        f"{float(word.strip(',')):.2f}" for word in finding.text.split(";")[-1].split()[:-2]
    ]


@pytest.mark.parametrize(("rate", "level"), [(10000, "warning"), (25600, "warning"), (None, "mismatch")])
@pytest.mark.parametrize("stamped", [True, False])
def test_a_wrong_or_missing_rate_gets_the_measured_one(recording, rate, level, stamped):
    findings = inspect(recording, lambda x, t: as_json(t=t if stamped else None, samples=x[0]), rate=rate)
    assert (findings[1].level, findings[1].fix) == (level, {"rate": 12000})


def test_bursts_taken_for_a_stream_are_pointed_out(recording):
    findings = inspect(recording, lambda x, t: as_json(t=NOW + 600 * (t - NOW), samples=x[0]))
    assert {"mode": "burst"} in [finding.fix for finding in findings]


def test_a_clipped_signal_is_pointed_out(recording):
    assert "Clipped" in inspect(recording, lambda x, t: as_json(samples=x[0].clip(-0.5, 0.5)))[-1].text


def test_short_bursts_and_slow_sensors_are_told_what_is_needed():
    burst = SensorSettings(topic="a", mode="burst", bearing=6205)
    needed, obstacle = judge_needs(burst, 12000, 600, 0.2, 0)
    assert (needed.level, "12600 samples" in needed.text, "too short" in obstacle.text) == ("warning", True, True)
    assert [finding.level for finding in judge_needs(burst, 12000, 600, 3, 0)] == ["note"]
    assert "early damage" in judge_needs(burst, 2600, 600, 3, 0)[-1].text
    assert "too narrow" in judge_needs(burst, 400, 600, 3, 0)[-1].text


def test_a_speed_under_another_name_is_found():
    (finding,), rpm = inspect_speed(SpeedSettings(topic="a"), [Message("a", as_json(motor={"speed": 900}), NOW)])
    assert (finding.level, finding.fix, rpm) == ("mismatch", {"speed": {"topic": "a", "field": "motor.speed"}}, None)


def configure(folder, port, sensors, **top):
    machines = {"pump": {"speed": {"topic": "tach"}, "sensors": sensors}}
    path = folder / "config.yaml"
    path.write_text(yaml.safe_dump({"mqtt": {"host": "127.0.0.1", "port": port}, "machines": machines} | top))
    return path


def test_check_reports_on_real_servers(recording, broker, influx, tmp_path):
    good = {"topic": "good", "rate": 12000, "bearing": 6205}
    sensors = {"good": good, "quiet": good | {"topic": "quiet", "mode": "burst"}}
    database = {"url": influx.url, "database": influx.database}
    stop = threading.Event()

    def send(peer):
        for index in range(1200):
            part = recording[0, index % 30 * 1200 :][:1200]
            peer.client.publish("good", as_json(t=start + index / 10, samples=part))
            peer.client.publish("big", part.astype(">f4").tobytes())
            peer.client.publish("tach", "1721")
            if stop.wait(0.1):
                break

    with Peer(broker.port) as peer:
        start = time.time()
        sender = threading.Thread(target=send, args=(peer,))
        sender.start()
        try:
            report = cli("check", "-c", configure(tmp_path, broker.port, sensors, influxdb=database), "--listen", 1)
            for expected in ("takes writes", "pump: 1721 rpm", "12000 Hz measured", "No burst came", "at least 0.37 s"):
                assert expected in report.stdout
            sensors = {
                "big": good | {"topic": "big", "payload": {"format": "binary"}},
                "dead": good | {"topic": "dead"},
            }
            report = cli("check", "-c", configure(tmp_path, broker.port, sensors), "--listen", 1, status=2)
            assert "payload: {format: binary, dtype: float32, byte_order: big}" in report.stdout
            assert "failed    pump/dead: Nothing came on dead" in report.stdout
        finally:
            stop.set()
            sender.join()


def test_check_fails_without_a_broker_unless_offline(tmp_path):
    config = configure(tmp_path, free_port(), {"de": {"topic": "a", "rate": 400}})
    assert "Cannot reach the broker" in cli("check", "-c", config, status=1).stdout
    assert "too narrow" in cli("check", "-c", config, "--offline").stdout
    config.write_text(config.read_text().replace("rate", "rat"))
    assert "Did you mean rate" in cli("check", "-c", config, "--offline", status=2).stderr
