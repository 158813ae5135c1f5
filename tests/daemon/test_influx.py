from contextlib import closing

import pytest

from monitor.daemon.influx import Influx
from monitor.daemon.output import Unavailable
from monitor.errors import BadInput
from monitor.settings.loading import load_settings
from monitor.settings.services import InfluxSettings
from monitor.store.database import open_store
from monitor.store.outbox import Item
from tests.daemon.harness import T0, Daemon, one_pump
from tests.daemon.influx_adapter import TOKEN, Adapter
from tests.daemon.signals import BURST, send_burst
from tests.servers import InfluxServer
from tests.support import wait_for


@pytest.fixture
def adapter(influx, tmp_path):
    (tmp_path / "token").write_text(TOKEN)
    with Adapter(influx) as server:
        server.settings = {
            "url": server.url,
            "org": "plant",
            "bucket": "bearings",
            "token_file": str(tmp_path / "token"),
        }
        yield server


def items(count, **odd):
    return [Item(n, "", odd.get(f"line{n}", f"m v={n}.5 {n + 1}").encode()) for n in range(count)]


@pytest.mark.parametrize("generation", [1, 2])
def test_a_bad_point_or_a_size_limit_never_blocks_the_rest(influx, adapter, generation):
    first = {"url": influx.url, "database": influx.database}
    adapter.most_bytes = 100
    client = Influx(InfluxSettings(**(first if generation == 1 else adapter.settings)))
    assert "takes writes to bearings" in client.probe()
    receipt = client.deliver(items(40, line7="unparsable", line30='m v="text" 31'))
    assert receipt.refused.keys() == {7, 30} and sorted(receipt.accepted) == sorted(set(range(40)) - {7, 30})
    assert len(influx.rows("SELECT v FROM m")) == 38


def test_every_other_answer_keeps_the_data_and_says_what_to_fix(adapter, tmp_path):
    client = Influx(InfluxSettings(**adapter.settings, timeout=0.3))
    for failure, words, wait_s in [
        (401, "Check the token", 0),
        (403, "right to write", 0),
        (404, "org and bucket", 0),
        (429, "429", 7),
        (500, "500", 0),
        (503, "503", 0),
        ("hang", "timed out", 0),
    ]:
        adapter.failure = failure
        receipt = client.deliver(items(5))
        assert (receipt.accepted, receipt.refused, receipt.stopped_by.retry_after_s) == ([], {}, wait_s)
        assert words in str(receipt.stopped_by)

    adapter.failure = None
    (tmp_path / "token").write_text("the-wrong-token")
    with pytest.raises(Unavailable, match="401") as error:
        Influx(InfluxSettings(**adapter.settings)).probe()
    assert "the-wrong-token" not in str(error.value)
    (tmp_path / "token").write_text("“pasted”", "utf-8")
    with pytest.raises(BadInput, match="curly quote"):
        Influx(InfluxSettings(**adapter.settings))


def test_influxdb_1_takes_a_password_and_a_database_with_an_odd_name(tmp_path, monkeypatch):
    monkeypatch.setenv("INFLUXDB_HTTP_AUTH_ENABLED", "true")
    with InfluxServer(tmp_path / "influxdb") as server:
        server.rows("CREATE USER monitor WITH PASSWORD 'pa:ss' WITH ALL PRIVILEGES")
        login = {"url": server.url, "database": 'plant "A"; b', "username": "monitor", "password_env": "SECRET"}
        monkeypatch.setenv("SECRET", "pa:ss")
        assert Influx(InfluxSettings(**login)).deliver(items(2)).accepted == [0, 1]
        monkeypatch.setenv("SECRET", "wrong")
        with pytest.raises(Unavailable, match="Check username and password"):
            Influx(InfluxSettings(**login)).probe()


def test_alarms_pass_a_hanging_influxdb_and_its_points_follow_after_a_restart(tmp_path, broker, influx, adapter):
    adapter.failure = "hang"
    with Daemon(tmp_path, broker, one_pump(**BURST), influxdb=adapter.settings | {"timeout": 100}) as daemon:
        wait_for(lambda: adapter.requests)
        for hour in range(3):
            send_burst(daemon.peer, T0 + 3600 * hour, 3.0)
        wait_for(lambda: daemon.peer.alarms() and len(daemon.peer.states()) == 3)
        daemon.kill()
        with closing(open_store(daemon.state_dir)) as db:
            stored_bytes = db.execute("SELECT max(length(payload)) FROM outbox WHERE lane = 'trend'").fetchone()[0]
        assert 50 * 86400 / 3 * stored_bytes < 0.8e6 * load_settings(daemon.config).store_mb  # a day of 50 streams
        assert not influx.rows("SELECT state FROM bearing_state")
        adapter.failure = None
        daemon.start()
        wait_for(lambda: len(influx.rows("SELECT state FROM bearing_state")) == 3)
        assert influx.rows("SELECT event FROM bearing_alarm")[0]["event"] == "raised"
