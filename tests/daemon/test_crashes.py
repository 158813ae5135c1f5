import os
import resource
import signal as signals
import socket
import sqlite3

import psutil
import pytest

from monitor.store import inbox
from tests.daemon.harness import T0, Daemon, Peer, one_pump, workers_of
from tests.daemon.signals import BURST, send_burst
from tests.support import cli, wait_for


def readings(peer):
    return sorted({state["time"] for state in peer.states() if state["rms_g"]})


def test_a_killed_daemon_leaves_no_worker_and_loses_no_burst(tmp_path, broker):
    with Daemon(tmp_path, broker, one_pump(**BURST)) as daemon:
        assert "already running" in cli("run", "-c", daemon.config, status=1).stderr
        process = psutil.Process(daemon.process.pid)
        family = process.children(recursive=True)
        listening = [each for member in (process, *family) for each in member.net_connections("inet")]
        assert listening and not [each for each in listening if each.status == psutil.CONN_LISTEN]

        workers_of(daemon)[0].suspend()
        send_burst(daemon.peer, T0)
        with sqlite3.connect(daemon.state_dir / "store.sqlite") as db:
            wait_for(lambda: inbox.waiting_bursts(db))
        daemon.kill()
        for member in family:
            member.resume() if member.is_running() else None
        wait_for(lambda: all(not each.is_running() or each.status() == psutil.STATUS_ZOMBIE for each in family))
        wait_for(lambda: daemon.peer.status()["online"] is False)

        send_burst(daemon.peer, T0 + 3600)  # waits in the broker
        daemon.start()
        wait_for(lambda: len(readings(daemon.peer)) == 2)
        send_burst(daemon.peer, T0)  # the sensor repeats itself
        send_burst(daemon.peer, T0 + 7200)
        wait_for(lambda: len(readings(daemon.peer)) == 3)
        daemon.stop()
        wait_for(lambda: daemon.peer.status()["online"] is False)
        assert (daemon.peer.status()["spans_analysed"], daemon.peer.status()["duplicates"]) == (3, 1)


def test_stuck_workers_are_replaced_and_a_span_that_kills_them_all_is_set_aside(tmp_path, broker):
    with Daemon(tmp_path, broker, one_pump(**BURST), analysis_timeout=3) as daemon:
        workers_of(daemon)[0].suspend()
        send_burst(daemon.peer, T0)
        assert wait_for(daemon.peer.states)[0]["state"] == "healthy"

        daemon.settings["analysis_timeout"] = "1ms"
        daemon.write()
        daemon.process.send_signal(signals.SIGHUP)
        wait_for(lambda: daemon.peer.status()["connections"] == 2)
        send_burst(daemon.peer, T0 + 3600)
        state = wait_for(lambda: [state for state in daemon.peer.states() if state["state"] != "healthy"])[0]
        assert state["state"] == "unknown" and "could not be analysed" in state["reason"]
        assert len(list(daemon.state_dir.glob("captures/*/*/*_failed.npz"))) == 1


def test_a_store_that_cannot_be_written_stops_the_daemon_and_a_corrupt_one_is_set_aside(tmp_path, broker):
    with Daemon(tmp_path, broker, one_pump(**BURST)) as daemon:
        size = (daemon.state_dir / "store.sqlite-wal").stat().st_size
        resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (size + 50_000,) * 2)
        send_burst(daemon.peer, T0, 3.0)
        assert daemon.process.wait(60) == 1 and "Free some disk space" in daemon.log
        wait_for(lambda: daemon.peer.status()["online"] is False)
        daemon.start()
        send_burst(daemon.peer, T0 + 3600, 3.0)
        send_burst(daemon.peer, T0 + 7200, 3.0)
        wait_for(lambda: len(readings(daemon.peer)) == 3 and daemon.peer.alarms())
        daemon.stop()

        with (daemon.state_dir / "store.sqlite").open("r+b") as file:
            file.seek(4096)
            file.write(b"\xa5" * 40_000)
        daemon.start()
        assert "corrupt" in daemon.peer.status()["problem"]
        assert len(list(daemon.state_dir.glob("corrupt-*.sqlite"))) == 1
        with Peer(broker.port) as newcomer:
            send_burst(daemon.peer, T0 + 10800)
            assert wait_for(newcomer.states)[0]["state"] == "healthy" and not newcomer.messages("alarm/")


def test_a_corrupt_model_is_bad_input(tmp_path, broker):
    (tmp_path / "site.safetensors").write_bytes(b"\0" * 100)
    daemon = Daemon(tmp_path, broker, one_pump(model="site.safetensors"))
    assert "site.safetensors is damaged" in cli("run", "-c", daemon.config, status=2).stderr


def test_systemd_hears_of_readiness_progress_and_the_stop(tmp_path, broker):
    broker.stop()
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
        name = f"bearing-monitor-test-{os.getpid()}"
        manager.bind(f"\0{name}")
        manager.settimeout(240)
        env = os.environ | {"NOTIFY_SOCKET": f"@{name}", "WATCHDOG_USEC": "600000", "JOURNAL_STREAM": "1:2"}

        def hear(text):
            for _ in range(2000):
                if text in manager.recv(4096).decode():
                    return
            pytest.fail(f"never heard {text}")

        with Daemon(tmp_path, broker, one_pump()).start(ready=False, env=env) as daemon:
            hear("READY=1")
            hear("STATUS=Broker: Cannot reach the broker")
            broker.start()
            hear("STATUS=Sensors: 1; active alarms: 0")
            hear("WATCHDOG=1")
            daemon.process.terminate()
            hear("STOPPING=1")
            assert daemon.process.wait(30) == 0 and daemon.log.startswith("<3>Broker")
