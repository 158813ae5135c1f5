import struct

import numpy as np
import pytest

from monitor.errors import BadInput
from tests.daemon.harness import Daemon
from tests.streams import makers
from tests.streams.makers import BIRTH, SENSEMORE, SPARKPLUG, metric, sparkplug
from tests.streams.sending import PAST, Rig
from tests.streams.shapes import three_axes
from tests.support import wait_for

SAMPLES = np.random.default_rng(0).uniform(-2, 2, (3, 700))
FLOATS = bytes.fromhex("A4709D3F98AEB242")
PRESETS = {
    "ncd": {"topic": "ncd/1", "payload": {"format": "ncd"}},
    "sensemore": {"topic": SENSEMORE, "payload": {"format": "sensemore", "range_g": 8}},
    "sparkplug": {"topic": SPARKPLUG, "mode": "burst", "payload": {"format": "sparkplug", "samples": "Vibration/X"}},
}


def preset(name, messages=()):
    rig = Rig(rate=None, **PRESETS[name])
    for topic, payload in messages:
        rig.send(payload, topic)
    return rig


def test_ncd_arrays():
    (span,) = preset("ncd", [("ncd/1", makers.ncd(SAMPLES, 25600)), ("ncd/1", b'{"rms": 1}')]).spans
    assert (span.rate, span.samples) == (25600, pytest.approx(SAMPLES, abs=1e-5))


def test_older_ncd_types_are_read_by_sample_number_and_never_closed_up():
    rig = preset("ncd")
    data = {str(number): {"x": number, "y": 0.5, "z": 1} for number in (10, 9, 11)}
    rig.send({"sensor_data": {"odr": 3200, "data": data}})
    assert rig.spans[0].samples.tolist() == [[9, 10, 11], [0.5] * 3, [1] * 3]
    del data["10"]
    with pytest.raises(BadInput, match="missing"):
        rig.send({"odr": 3200, "data": data})


def test_a_spliced_ncd_burst_is_refused():
    with pytest.raises(BadInput, match=r"98\.5%"):
        preset("ncd").send(makers.ncd(SAMPLES, 25600, "98.50%"))


@pytest.mark.parametrize("order", [[0, 1, 2, 3, 4, 5], [5, 4, 3, 2, 1, 0], [0, 2, 2, 1, 3, 5, 4, 5], [*range(6)] * 2])
def test_sensemore_chunks_in_any_order_make_one_burst_at_the_calibrated_rate(order):
    messages = makers.sensemore(SAMPLES, 13327, PAST)
    rig = preset("sensemore", [messages[index] for index in order])
    (span,) = rig.spans
    assert (span.time, span.rate, span.samples) == (PAST, 13327, pytest.approx(SAMPLES, abs=2e-4))
    assert (rig.feed.topics, rig.feed.held_since) == ((f"{SENSEMORE}/measure/#",), None)


@pytest.mark.parametrize("lost", range(6))
@pytest.mark.parametrize("next_name", ["m1", "m2"])
def test_a_sensemore_burst_with_a_message_lost_is_refused(lost, next_name):
    messages = makers.sensemore(SAMPLES, 13327, PAST)
    rig = preset("sensemore", messages[:lost] + messages[lost + 1 :])
    assert rig.feed.held_since is not None
    rig.wait(200)
    for topic, payload in makers.sensemore(-SAMPLES, 13327, PAST + 200, next_name):
        rig.send(payload, topic)
    assert [span.time for span in rig.spans] == [PAST + 200]
    assert (rig.counters["incomplete_bursts"], rig.feed.held_since) == (1, None)


@pytest.mark.parametrize(
    ("datatype", "array", "values"),
    [(30, FLOATS, [1.23, 89.341]), (23, struct.pack("<2h", -3, 7), [-3, 7]), (31, struct.pack("<d", 0.1), [0.1])],
)
def test_sparkplug_arrays_by_alias(datatype, array, values):
    data = sparkplug(PAST, metric(alias=3, integer=1), metric(alias=7, array=array))
    (span,) = preset("sparkplug", [(BIRTH, makers.birth(PAST, 12000, 7, datatype)), (SPARKPLUG, data)]).spans
    assert (span.time, span.rate, span.samples[0]) == (PAST, 12000, pytest.approx(values))


def test_a_new_birth_replaces_the_aliases():
    births = [(BIRTH, makers.birth(PAST, 12000, alias)) for alias in (7, 8)]
    assert not preset("sparkplug", [*births, (SPARKPLUG, sparkplug(PAST, metric(alias=7, array=FLOATS)))]).spans


def test_unknown_aliases_are_refused_and_a_birth_is_asked_for_once_a_minute():
    rig, asked = preset("sparkplug"), []
    for _ in range(10):
        with pytest.raises(BadInput, match="birth"):
            rig.send(sparkplug(PAST, metric(alias=7, array=FLOATS)))
        asked += rig.feed.requests()
        rig.wait(10)
    assert [topic for topic, _ in asked] == ["spBv1.0/plant/NCMD/edge"] * 2
    assert makers.field(1, b"Node Control/Rebirth") + makers.field(4, 11) + makers.field(14, 1) in asked[0][1]


def test_each_preset_passes_through_mosquitto_and_the_daemon(data, broker, tmp_path):
    samples = three_axes(data)
    machines = {
        name: {"speed": {"rpm": 1721}, "sensors": {"s": sensor | {"bearing": 6205}}} for name, sensor in PRESETS.items()
    }
    with Daemon(tmp_path, broker, machines) as daemon:
        peer, commands = daemon.peer, []
        peer.client.message_callback_add("spBv1.0/+/NCMD/+", lambda *arguments: commands.append(arguments[-1]))
        peer.client.subscribe("spBv1.0/+/NCMD/+")
        by_alias = sparkplug(PAST, metric(alias=7, array=samples[0].astype("<f4").tobytes()))
        peer.publish(SPARKPLUG, by_alias)
        wait_for(lambda: commands)
        peer.publish(BIRTH, makers.birth(PAST, 12000))
        peer.publish(SPARKPLUG, by_alias)
        peer.publish("ncd/1", makers.ncd(samples, 12000))
        for topic, payload in makers.sensemore(samples, 12000, PAST, chunk_bytes=20000):
            peer.publish(topic, payload)
        for name in PRESETS:
            state = wait_for(lambda: [each for each in peer.states(f"{name}/s") if each.get("rms_g")])[0]  # noqa: B023
            assert (state["rms_g"], state["fault"]) == (pytest.approx(samples[0].std(), rel=0.02), "inner_race")
        assert [(alarm["machine"], alarm["event"]) for alarm in peer.alarms("ncd")] == [("ncd", "raised")]
