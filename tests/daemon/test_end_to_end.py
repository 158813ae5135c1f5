import json
import time
from datetime import datetime

import psutil
import pytest

from monitor.dsp.resample import resample
from monitor.recordings.options import ReadOptions
from monitor.recordings.recording import open_recording
from tests.daemon.harness import T0, TOPIC, Daemon, one_pump
from tests.support import cli, wait_for


def cwru(data, name, rate=12000, channel=None):
    options = ReadOptions(rate=rate, channels=(channel,) if channel else ())
    return resample(open_recording(data / "cwru" / name, options).samples()[0], rate, 12000)


def healthy_then_inner_race(daemon, influx, data):
    peer = daemon.peer
    onset = peer.send(cwru(data, "100.npy", 48000)[:108000])
    wait_for(lambda: len(peer.states()) == 3)
    assert {(state["state"], state["model_class"]) for state in peer.states()} == {("healthy", "healthy")}
    assert not peer.alarms()

    peer.send(cwru(data, "108.mat", channel="X108_DE_time")[:108000], onset)
    wait_for(lambda: len(peer.states()) == 6)
    (alarm,) = wait_for(peer.alarms)
    assert (alarm["event"], alarm["kind"], alarm["fault"]) == ("raised", "bearing", "inner_race")
    assert datetime.fromisoformat(alarm["time"]).timestamp() + 3 - onset <= 10
    assert peer.states()[-1]["model_class"] == "inner_race_007"

    wait_for(lambda: len(influx.rows("SELECT state FROM bearing_state")) == 6)
    states = influx.rows("SELECT state, fault, rms_g, rpm FROM bearing_state GROUP BY machine, sensor")
    assert [row["time"] for row in states] == [round(T0 + 3 * n) * 10**9 for n in range(6)]
    assert (states[0]["fault"], states[-1]["fault"], states[0]["machine"]) == ("none", "inner_race", "pump")
    assert states[-1]["rms_g"] == pytest.approx(0.31, abs=0.02)
    (row,) = influx.rows("SELECT * FROM bearing_alarm")
    assert (row["id"], row["fault"], row["kind"]) == (alarm["id"], "inner_race", "bearing")


def test_a_real_fault_raises_one_alarm_and_reaches_influxdb(tmp_path, broker, influx, data):
    with Daemon(tmp_path, broker, one_pump({"rpm": 1725}, model="cwru-eemd-gbdbn"), influx) as daemon:
        healthy_then_inner_race(daemon, influx, data)
        processes = [psutil.Process(daemon.process.pid), *psutil.Process(daemon.process.pid).children(recursive=True)]
        assert not [each.path for process in processes for each in process.memory_maps() if "torch" in each.path]
        daemon.stop()
        wait_for(lambda: daemon.peer.status()["online"] is False)
        assert len(daemon.peer.alarms()) == 1


def test_replay_of_a_load_not_trained_on_as_binary_with_a_tachometer(tmp_path, broker, data):
    machines = one_pump({"topic": "plant/pump/tach"}, model="cwru-eemd-gbdbn", payload={"format": "binary"})
    with Daemon(tmp_path, broker, machines) as daemon:
        options = "--rate", 12000, "--rpm", 1797, "--speed", 10, "--sensor", "pump/drive-end"
        cli("replay", data / "cwru/105.npy", "-c", daemon.config, *options)
        (alarm,) = wait_for(daemon.peer.alarms)
        assert alarm["fault"] == "inner_race"
        assert daemon.peer.states()[0]["rpm"] == pytest.approx(1797)
        assert daemon.peer.states()[0]["speed_source"] == "tachometer"
        assert json.loads(cli("alarms", "list", "-c", daemon.config, "--json").stdout)[0]["id"] == alarm["id"]


def test_bad_messages_cost_nothing_but_themselves(tmp_path, broker, data):
    signal = cwru(data, "100.npy", 48000)
    junk = [b"\xff\xfe", b"{", b"[]", b'{"samples": "x"}', b'{"samples": [1, null]}', b"[" * 100_000] * 20
    with Daemon(tmp_path, broker, one_pump({"rpm": 1725})) as daemon:
        middle = daemon.peer.send(signal[:18000])
        for payload in junk:
            daemon.peer.publish(TOPIC, payload)
        daemon.peer.send(signal[18000:36000], middle)
        (state,) = wait_for(daemon.peer.states)
        assert (state["state"], state["duration_s"]) == ("healthy", 3)
        assert time.time() < datetime.fromisoformat(state["valid_until"]).timestamp() < time.time() + 60
        daemon.stop()
        wait_for(lambda: daemon.peer.status()["online"] is False)
        assert daemon.peer.status()["bad_messages"] == len(junk)
        assert daemon.log.count("Bad message") == 1
