"""A loopback relay between the daemon and the real broker, which notes what each has acknowledged (MQTT 5)."""

import contextlib
import json
import math
import socket
import threading
import time
from dataclasses import dataclass, field

_PUBLISH, _PUBACK = 3, 4


@dataclass
class Connection:
    sockets: tuple
    began: float = field(default_factory=time.time)
    ended: float = math.inf
    published: list = field(default_factory=list)  # by the daemon, and taken by the broker: topic, body, time
    unconfirmed: tuple = field(default_factory=lambda: ({}, {}))


class Wiretap:
    def __init__(self, broker_port):
        self._broker_port = broker_port
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        self.connections = []
        self.acknowledged = []  # by the daemon: topic, and the start of the payload
        threading.Thread(target=self._accept, daemon=True).start()

    def messages(self, kind):
        published = (each for connection in self.connections for each in connection.published)
        return [body for topic, body, _ in published if topic.startswith(f"bearing-monitor/{kind}/")]

    def cut(self):
        for connection in self.connections:
            _end(connection)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()
        self.cut()

    def _accept(self):
        with contextlib.suppress(OSError):
            while True:
                daemon, _ = self._listener.accept()
                try:
                    broker = socket.create_connection(("127.0.0.1", self._broker_port))
                except OSError:
                    daemon.close()
                    continue
                self.connections.append(Connection((daemon, broker)))
                for side in (0, 1):
                    threading.Thread(target=self._relay, args=(self.connections[-1], side), daemon=True).start()

    def _relay(self, connection, side):
        with contextlib.suppress(OSError, IndexError), connection.sockets[side].makefile("rb") as source:
            while True:
                header, length = source.read(1), 0
                while len(header) == 1 or header[-1] & 128:
                    header += bytes([source.read(1)[0]])
                    length += (header[-1] & 127) << 7 * (len(header) - 2)
                if len(body := source.read(length)) < length:
                    break
                self._note(connection, side, header[0], body)
                connection.sockets[1 - side].sendall(header + body)
        _end(connection)

    def _note(self, connection, side, flags, body):
        if flags >> 4 == _PUBLISH and flags & 2:
            end = 2 + int.from_bytes(body[:2])
            payload = body[end + 3 + body[end + 2] :]
            connection.unconfirmed[side][body[end : end + 2]] = body[2:end].decode(), payload
        elif flags >> 4 == _PUBACK:
            topic, payload = connection.unconfirmed[1 - side].pop(body[:2])
            if side == 0:
                self.acknowledged.append((topic, payload[:40]))
            elif payload:
                connection.published.append((topic, json.loads(payload), time.time()))


def _end(connection):
    connection.ended = min(connection.ended, time.time())
    for channel in connection.sockets:
        with contextlib.suppress(OSError):
            channel.shutdown(socket.SHUT_RDWR)
        channel.close()
