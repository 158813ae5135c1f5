import json
import signal as signals
import time

import numpy as np

from monitor.recordings.manifest import read_manifest
from tests.daemon.harness import T0, Daemon, Peer, one_pump
from tests.daemon.signals import BURST, send_burst, signal
from tests.support import cli, wait_for

SENSOR = "pump/drive-end"


class Bursts:
    def __init__(self, daemon):
        self.daemon, self.time = daemon, T0

    def __call__(self, count, severity=0.0, gain=1.0):
        """Sends bursts an hour apart, and returns the last one's state."""
        peer = self.daemon.peer
        for _ in range(count):
            self.time += 3600
            send_burst(peer, self.time, severity, gain)
        stamp = time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(self.time))
        return wait_for(lambda: [state for state in peer.states() if state["time"].startswith(stamp)])[-1]


def listed(daemon):
    return json.loads(cli("alarms", "list", "-c", daemon.config, "--json").stdout)


def test_acknowledge_restart_escalate_and_clear_keep_one_id(tmp_path, broker, influx):
    with Daemon(tmp_path, broker, one_pump(**BURST), influx) as daemon:
        bursts = Bursts(daemon)
        assert bursts(3, 3.0)["state"] == "warning"
        cli("alarms", "ack", SENSOR, "-c", daemon.config, "--by", "day shift", "--note", "ordered")
        daemon.kill()
        daemon.start()
        (alarm,) = listed(daemon)
        assert (alarm["acknowledged"], alarm["by"], alarm["note"]) == (True, "day shift", "ordered")

        assert bursts(4, gain=0.001)["state"] == "stopped"
        assert listed(daemon)[0]["active"]
        assert bursts(3, 3.0, gain=8)["state"] == "danger"
        assert bursts(12)["state"] == "healthy"
        wait_for(lambda: not daemon.peer.alarms(f"{SENSOR}/bearing")[-1]["active"])
        events = {event["time"]: event for event in daemon.peer.alarms(f"{SENSOR}/bearing")}.values()
        assert [(event["event"], event["acknowledged"]) for event in events] == [
            ("raised", False),
            ("acknowledged", True),
            ("escalated", False),
            ("cleared", False),
        ]
        assert {event["id"] for event in events} == {alarm["id"]}
        assert "cleared, unacknowledged" in cli("alarms", "list", "-c", daemon.config, env={"COLUMNS": "200"}).stdout
        wait_for(lambda: len(influx.rows("SELECT event FROM bearing_alarm WHERE kind = 'bearing'")) == 4)
        cli("alarms", "ack", "pump", "-c", daemon.config)
        assert listed(daemon) == []


def test_captures_labels_baselines_and_a_repair(tmp_path, broker):
    with Daemon(tmp_path, broker, one_pump(**BURST)) as daemon:
        bursts, config = Bursts(daemon), ("-c", daemon.config)

        def baselines():
            return json.loads(cli("baseline", "show", SENSOR, *config, "--json").stdout)[SENSOR]

        bursts(3)
        cli("capture", SENSOR, *config)
        bursts(1)
        assert baselines()[0]["readings"] == 4
        cli("baseline", "reset", SENSOR, *config)
        assert baselines() == []
        assert "4 readings" in cli("baseline", "accept", SENSOR, *config, "--from", "2026-01-01T00:00Z").stdout
        assert "no reading" in cli("baseline", "accept", SENSOR, *config, "--from", "1s", status=2).stderr

        bursts(3, 3.0)
        saved = sorted(daemon.state_dir.glob("captures/pump/drive-end/*"))
        assert [path.stem.split("_")[1] for path in saved[:3]] == ["daily", "requested", "alarm"]
        assert json.loads(cli("analyze", saved[2], "--bearing", 6205, "--json").stdout)["fault"] == "outer_race"
        manifest = tmp_path / "site.csv"
        cli("label", SENSOR, *config, "--fault", "healthy", "--to", "2026-01-01T04:30Z", "-o", manifest)
        cli("label", SENSOR, *config, "--fault", "outer_race", "--from", "2026-01-01T04:30Z", "-o", manifest)
        entries = read_manifest(manifest)
        assert [entry.label for entry in entries[:3]] == ["healthy", "healthy", "outer_race"]
        assert entries[0].open().rate == 12000 and round(entries[0].bearings[0].bpfo, 3) == 3.585

        assert "outer_race" in cli("status", *config).stdout
        cli("repaired", "pump", *config, "--note", "new bearing")
        assert (listed(daemon), baselines()) == ([], [])
        last = wait_for(lambda: [alarm for alarm in daemon.peer.alarms() if not alarm["active"]])[-1]
        assert (last["event"], last["note"]) == ("cleared", "new bearing")
        assert bursts(1)["state"] == "healthy"
        daemon.stop()
        assert "not running" in cli("status", *config).stdout


def test_mqtt_commands_are_off_unless_configured_and_retained_ones_are_ignored(tmp_path, broker):
    topic = f"bearing-monitor/command/{SENSOR}"
    with Daemon(tmp_path, broker, one_pump(**BURST)) as daemon:
        peer, bursts = daemon.peer, Bursts(daemon)
        bursts(3, 3.0)
        peer.publish(topic, {"action": "ack", "by": "while off"}, retain=True)
        bursts(1, 3.0)
        daemon.settings["mqtt"]["commands"] = True
        daemon.write()
        daemon.process.send_signal(signals.SIGHUP)
        wait_for(lambda: peer.status()["connections"] == 2)
        peer.publish(topic, {"action": "ack", "by": "retained"}, retain=True)
        peer.publish(topic, {"action": "repaired"})
        peer.publish(topic, {"action": "shelve", "for": "1s", "by": "control room"})
        wait_for(lambda: len(peer.alarms()) == 3)
        told = [(alarm["event"], alarm["by"]) for alarm in peer.alarms()]
        assert told == [("raised", None), ("shelved", "control room"), ("unshelved", None)]


def test_a_reload_loses_no_samples_clears_removed_sensors_and_survives_a_bad_file(tmp_path, broker):
    machines = one_pump(silent_after=300) | {
        "fan": {"speed": {"rpm": 1750}, "sensors": {"old": {"topic": "fan", "bearing": 6205}}}
    }
    with Daemon(tmp_path, broker, machines) as daemon:
        peer = daemon.peer
        peer.send(signal(3.0, 9), topic="fan")
        wait_for(lambda: peer.alarms("fan/old"))

        daemon.config.write_text("machines: [")
        daemon.process.send_signal(signals.SIGHUP)
        wait_for(lambda: "old configuration runs on" in daemon.log)
        (tmp_path / "broken.safetensors").write_bytes(b"not a model")
        daemon.settings["machines"] = one_pump(model="broken.safetensors")
        daemon.write()
        daemon.process.send_signal(signals.SIGHUP)
        wait_for(lambda: "broken.safetensors is damaged" in daemon.log)

        daemon.settings["machines"] = one_pump(silent_after=300)
        daemon.settings["mqtt"]["tls"] = True
        daemon.write()
        daemon.process.send_signal(signals.SIGHUP)
        wait_for(lambda: "runs on: Cannot reach the broker" in peer.status()["problem"])
        del daemon.settings["mqtt"]["tls"]

        daemon.write()
        daemon.process.send_signal(signals.SIGHUP)
        moment = T0
        for block in np.tile(signal(), 40).reshape(-1, 3000):  # all through the change-over
            moment = peer.send(block, moment)
            time.sleep(0.1)
            if peer.status()["sensors"] == 1 and (moment - T0) % 3 == 0:
                break
        wait_for(lambda: len({state["time"] for state in peer.states(SENSOR) if state["rms_g"]}) == (moment - T0) / 3)
        assert {state["duration_s"] for state in peer.states(SENSOR) if state["rms_g"]} == {3}
        assert peer.alarms("fan/old")[-1]["event"] == "cleared"
        assert all(status["online"] for status in peer.messages("status/"))
        with Peer(broker.port) as newcomer:
            wait_for(newcomer.states)
            newcomer.publish("bearing-monitor/end", "1")
            wait_for(lambda: newcomer.messages("end"))
            assert not [topic for topic, *_ in newcomer.heard if "/fan/" in topic]


def test_forty_sensors_that_fall_silent_together_are_one_notification(tmp_path, broker):
    sensor = {"rate": 12000, "payload": {"format": "binary"}, "silent_after": "4s"}
    machines = {f"m{n}": {"sensors": {"s": sensor | {"topic": "gateway"}}} for n in range(40)}
    with Daemon(tmp_path, broker, machines) as daemon:
        (alarm,) = wait_for(daemon.peer.alarms)
        assert (alarm["kind"], len(alarm["sensors"])) == ("sensor", 40)
        assert {state["state"] for state in daemon.peer.states()} == {"no_data"}
        daemon.peer.publish("gateway", signal().tobytes())
        wait_for(lambda: len([state for state in daemon.peer.states() if state["rms_g"]]) == 40)
        assert [event["id"] for event in daemon.peer.alarms() if event["event"] == "raised"] == [alarm["id"]]
