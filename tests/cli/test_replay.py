import time

import numpy as np
import pytest
from paho.mqtt.client import CallbackAPIVersion, Client

from monitor.records import Message
from monitor.settings.loading import load_settings
from monitor.streams.feed import Feed
from monitor.streams.speed_source import SpeedSource
from tests.servers import Mosquitto, free_port
from tests.support import cli, wait_for

CONFIG = """
mqtt: {host: 127.0.0.1, port: PORT}
state_dir: state
machines:
  pump:
    speed: {topic: plant/tach}
    sensors:
      stream: {topic: plant/stream, rate: 12000, ratio: 2}
      bursts: {topic: plant/bursts, rate: 12000, mode: burst, payload: {format: binary, burst_samples: 48000}}
"""
NEW_YEAR = 1767225600


def configure(folder, port):
    (folder / "config.yaml").write_text(CONFIG.replace("PORT", str(port)))
    return folder / "config.yaml"


@pytest.fixture
def replay(broker, tmp_path):
    """Replays a file, and gives the spans that the daemon's own feed makes of what the broker delivered."""
    config, messages, subscribed = configure(tmp_path, broker.port), [], []
    client = Client(CallbackAPIVersion.VERSION2)
    client.on_message = lambda _, __, message: messages.append(Message(message.topic, message.payload, time.time()))
    client.on_subscribe = lambda *_: subscribed.append(True)
    client.connect("127.0.0.1", broker.port)
    client.subscribe("plant/#", qos=1)
    client.loop_start()
    wait_for(lambda: subscribed)

    def replay(path, sensor, *options):
        count = int(
            cli("replay", path, "-c", config, "--sensor", f"pump/{sensor}", *options)
            .stderr.split("Published")[1]
            .split()[0]
        )
        wait_for(lambda: len(messages) == count)
        machine = load_settings(config).machines["pump"]
        speed = SpeedSource(machine.speed)
        feed, spans = Feed(machine.sensors[sensor], speed), []
        for message in messages:
            spans += (speed if message.topic == "plant/tach" else feed).receive(message) or []
        return spans + feed.flush(), messages

    yield replay
    client.disconnect()
    client.loop_stop()


def test_stream_arrives_whole_paced_and_with_its_speed(data, replay):
    spans, messages = replay(
        data / "cwru/105.npy", "stream", "--rpm", 1797, "--speed", 10, "--start", "2026-01-01T00:00:00Z"
    )
    assert [span.time - NEW_YEAR for span in spans] == pytest.approx([0, 3, 6])
    assert np.array_equal(np.concatenate([span.samples[0] for span in spans]), np.load(data / "cwru/105.npy")[:108000])
    assert [span.speed.mean_hz(3) * 60 for span in spans] == pytest.approx([1797] * 3)
    assert messages[0].payload == b'{"t":1767225600.0,"rpm":898.5}'
    assert messages[-1].received - messages[0].received > 0.5


def test_recording_is_cut_into_the_sensors_bursts(data, replay):
    spans, _ = replay(data / "cwru/105.npy", "bursts", "--speed", 0)
    assert np.array_equal([span.samples[0] for span in spans], np.load(data / "cwru/105.npy")[:96000].reshape(2, -1))


def test_absent_broker_and_bad_start_are_told_apart(data, tmp_path):
    arguments = ("replay", data / "cwru/105.npy", "-c", configure(tmp_path, free_port()), "--sensor", "pump/stream")
    assert "--start" in cli(*arguments, "--start", "soon", status=2).stderr
    assert "127.0.0.1" in cli(*arguments, status=1).stderr


def test_refused_messages_are_not_reported_as_published(data, tmp_path):
    (tmp_path / "acl").write_text("topic read #\n")
    with Mosquitto(tmp_path / "mosquitto", f"allow_anonymous true\nacl_file {tmp_path / 'acl'}") as broker:
        options = ("-c", configure(tmp_path, broker.port), "--sensor", "pump/stream", "--speed", 0)
        assert "Not authorized" in cli("replay", data / "cwru/105.npy", *options, status=1).stderr
