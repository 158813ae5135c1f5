import numpy as np
import pytest

from monitor.errors import BadInput
from monitor.records import Block, Speed
from monitor.settings.machine import SensorSettings
from monitor.settings.speed import SpeedSettings
from monitor.streams.encoding import SampleEncoder, SpeedEncoder


def encode(axes=1, topic="a", **payload):
    encoder = SampleEncoder(SensorSettings(topic=topic, rate=1000, payload=payload))
    return encoder.messages(Block(5.0, 2000, np.full((axes, 2), 0.5, np.float32)))


def test_the_default_message_goes_to_a_topic_that_the_filter_matches():
    assert encode(topic="a/+/#") == [("a/replay/replay", b'{"t":5.0,"rate":2000.0,"samples":[0.5,0.5]}')]


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"format": "binary"}, "2000 Hz"),
        ({"axes": 3, "samples": ["x", "y"]}, "3 channels"),
        ({"burst_samples": 9}, "shorter"),
    ],
)
def test_what_the_daemon_would_misread_is_not_sent(keys, cause):
    with pytest.raises(BadInput, match=cause):
        encode(**keys)


def test_speed_is_sent_for_the_tachometers_shaft_and_once_for_each_time():
    encoder = SpeedEncoder(SpeedSettings(topic="tach", kind="hz"))
    sent = [payload for time in (0.0, 1.0) for _, payload in encoder.messages(time, 1, Speed.constant(1200), 2)]
    assert sent == [b'{"t":%d.0,"hz":10.0}' % time for time in range(3)]
