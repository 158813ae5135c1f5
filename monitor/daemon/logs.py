"""Logging that suits a terminal and the journal, and cannot flood either."""

import logging
import os
import time
from collections import Counter

log = logging.getLogger("bearing-monitor")

_SYSLOG_PRIORITY = {logging.DEBUG: 7, logging.INFO: 6, logging.WARNING: 4, logging.ERROR: 3}
_QUIET_S = 60


def printable(text: str) -> str:
    """Users' and sensors' text cannot start a line or steer a terminal."""
    return "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in text)


class _Formatter(logging.Formatter):
    def formatMessage(self, record: logging.LogRecord) -> str:
        if "JOURNAL_STREAM" in os.environ:
            return f"<{_SYSLOG_PRIORITY.get(record.levelno, 2)}>{printable(record.message)}"
        return f"{self.formatTime(record, '%Y-%m-%d %H:%M:%S')} {record.levelname:<7} {printable(record.message)}"


def start_logging() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter())
    logging.basicConfig(handlers=[handler], level=logging.WARNING)
    log.setLevel(logging.INFO)


class Throttle:
    """At most one line a minute on each subject."""

    def __init__(self) -> None:
        self._next: dict[str, float] = {}
        self._held: Counter[str] = Counter()

    def warn(self, subject: str, detail: str) -> None:
        if time.monotonic() < self._next.get(subject, 0):
            self._held[subject] += 1
            return
        self._next[subject] = time.monotonic() + _QUIET_S
        held = self._held.pop(subject, 0)
        log.warning("%s: %s%s", subject, detail[:500], f" ({held} more since the last such line)" if held else "")
