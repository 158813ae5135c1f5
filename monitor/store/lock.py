"""One daemon a folder. The kernel drops the lock however the daemon ends."""

import fcntl
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from monitor.errors import BadInput, Failure

_FILE_NAME = "lock"
_TRIES = 10


@contextmanager
def hold(folder: Path) -> Iterator[None]:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        file = (folder / _FILE_NAME).open("a")
    except OSError as error:
        raise BadInput(f"state_dir: cannot write to {folder}: {error.strerror}.") from error
    with file:
        # `is_held` takes the lock for an instant, which must not look like another daemon.
        for _ in range(_TRIES):
            if _take(file, fcntl.LOCK_EX):
                yield
                return
            time.sleep(0.05)
        raise Failure(f"Another daemon is already running on {folder}. Stop it, or give this one its own state_dir.")


def is_held(folder: Path) -> bool:
    if not (folder / _FILE_NAME).exists():
        return False
    with (folder / _FILE_NAME).open() as file:
        return not _take(file, fcntl.LOCK_SH)


def _take(file: IO[str], mode: int) -> bool:
    try:
        fcntl.flock(file, mode | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
