"""One worker process on a pipe of its own.

Pools whose workers share a queue hang when one is killed holding the queue's lock. A private pipe has no lock, and
its closing tells each side at once that the other has died.
"""

import math
import multiprocessing
import os
import signal
import socket
import struct
import threading
import traceback
from collections.abc import Callable
from multiprocessing import forkserver
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import TypeVar

from threadpoolctl import threadpool_limits

from monitor.errors import Failure
from monitor.workers.tuning import tune_process

Result = TypeVar("Result")

ATTEMPTS = 3  # a task that loses this many workers is the cause


class WorkerLost(Failure):
    """The process died or was stuck; the task itself may be sound."""


class Worker:
    def __init__(self) -> None:
        self._running: tuple[BaseProcess, Connection] | None = None
        self._retired = False
        self._lock = threading.Lock()

    def run(self, task: Callable[[], Result], timeout_s: float | None) -> Result:
        pipe = self._pipe()
        try:
            _limit_waits(pipe, timeout_s)
            pipe.send(task)
            succeeded, answer = pipe.recv()
        except (EOFError, OSError) as error:
            self._kill()
            raise WorkerLost("a worker died, or was stopped for taking too long") from error
        if succeeded:
            return answer
        raise answer

    def retire(self) -> None:
        self._retired = True
        self._kill()

    def _pipe(self) -> Connection:
        with self._lock:
            if self._retired:
                raise WorkerLost("the pool has been shut down")
            if not (self._running and self._running[0].is_alive()):
                context = multiprocessing.get_context("forkserver")
                ours, theirs = context.Pipe()
                process = context.Process(target=_serve, args=(theirs,), daemon=True)
                with theirs:
                    try:
                        start_fork_server()
                        process.start()
                    except (EOFError, OSError) as error:
                        raise WorkerLost(f"a worker could not be started: {error!r}") from error
                self._running = process, ours
            return self._running[1]

    def _kill(self) -> None:
        with self._lock:
            if self._running:
                self._running[0].kill()
                self._running[0].join()
                self._running = None


def start_fork_server() -> None:
    """Forked from a server that has the imports, workers start at once and share their memory. It does not wait."""
    forkserver.set_forkserver_preload(["monitor.diagnosis.analysis"])
    forkserver.ensure_running()


def _limit_waits(pipe: Connection, timeout_s: float | None) -> None:
    """A frozen worker blocks the send as well, so a poll would not do; and a timer costs a thread for each task."""
    limit = struct.pack("ll", *divmod(math.ceil(1e6 * (timeout_s or 0)), 10**6))
    channel = socket.socket(socket.AF_UNIX, socket.SOCK_STREAM, 0, pipe.fileno())
    try:
        for direction in (socket.SO_SNDTIMEO, socket.SO_RCVTIMEO):
            channel.setsockopt(socket.SOL_SOCKET, direction, limit)
    finally:
        channel.detach()


def _serve(pipe: Connection) -> None:
    tune_process()
    threadpool_limits(1)
    # These reach the whole process group, and it is the parent's place to act on them.
    for name in (signal.SIGINT, signal.SIGHUP):
        signal.signal(name, signal.SIG_IGN)
    threading.Thread(target=_follow_parent, daemon=True).start()
    try:
        while True:
            pipe.send(_attempt(pipe.recv()))
    except (EOFError, OSError):
        return


def _attempt(task: Callable[[], object]) -> tuple[bool, object]:
    try:
        return True, task()
    except Exception as error:
        error.add_note(traceback.format_exc())
        return False, error


def _follow_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
