"""Real Mosquitto and InfluxDB on free loopback ports."""

import getpass
import json
import os
import shutil
import socket
import subprocess
import urllib.parse
import urllib.request

from tests.support import require, wait_for


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def program(name):
    path = shutil.which(name, path=os.environ["PATH"] + ":/usr/sbin")
    require(path, f"{name} is not installed; scripts/test gets it")
    return path


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Server:
    def __init__(self, folder):
        folder.mkdir(parents=True, exist_ok=True)
        self.folder, self.port, self.process = folder, free_port(), None

    def start(self):
        with (self.folder / "log").open("ab") as log:
            self.process = subprocess.Popen(self.command, stdout=log, stderr=log)
        wait_for(lambda: self.process.poll() is not None or listening(self.port))
        assert self.process.poll() is None, (self.folder / "log").read_text()

    def stop(self, kill=True):
        self.process.kill() if kill else self.process.terminate()
        self.process.wait()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()


class Mosquitto(Server):
    def __init__(self, folder, extra="allow_anonymous true"):
        super().__init__(folder)
        config = folder / "mosquitto.conf"
        config.write_text(f"user {getpass.getuser()}\nset_tcp_nodelay true\nlistener {self.port} 127.0.0.1\n{extra}\n")
        self.command = [program("mosquitto"), "-c", config]


class InfluxServer(Server):
    database = "bearings"

    def __init__(self, folder):
        super().__init__(folder)
        config = folder / "influxdb.conf"
        config.write_text(
            f'reporting-enabled = false\nbind-address = "127.0.0.1:{free_port()}"\n'
            f'[meta]\ndir = "{folder}/meta"\n[data]\ndir = "{folder}/data"\nwal-dir = "{folder}/wal"\n'
            "query-log-enabled = false\n[monitor]\nstore-enabled = false\n"
            f'[http]\nbind-address = "127.0.0.1:{self.port}"\nlog-enabled = false\n'
        )
        self.command = [program("influxd"), "-config", config]
        self.url = f"http://127.0.0.1:{self.port}"

    def rows(self, query):
        """Every row of an InfluxQL query as a dict, with its tags and its time in nanoseconds."""
        form = urllib.parse.urlencode({"db": self.database, "q": query, "epoch": "ns"}).encode()
        with urllib.request.urlopen(f"{self.url}/query", form, timeout=60) as answer:
            result = json.load(answer)["results"][0]
        assert "error" not in result or "database not found" in result["error"], result
        return [
            dict(zip(series["columns"], values, strict=True)) | series.get("tags", {})
            for series in result.get("series", [])
            for values in series.get("values", [])
        ]
