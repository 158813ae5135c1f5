"""The sd_notify protocol: one datagram of assignments."""

import os
import socket
from contextlib import suppress

from monitor.daemon.logs import printable


def notify(**assignments: object) -> None:
    if not (address := os.environ.get("NOTIFY_SOCKET")):
        return
    text = "\n".join(f"{name}={printable(str(value))[:500]}" for name, value in assignments.items())
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as channel, suppress(OSError):
        channel.sendto(text.encode(), socket.MSG_DONTWAIT, "\0" + address[1:] if address[0] == "@" else address)


def watchdog_interval_s() -> float:
    return int(os.environ.get("WATCHDOG_USEC", 30_000_000)) / 3e6
