"""Worker pools, local or on a Dask cluster, behind one Executor interface."""

import math
import os
import weakref
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from functools import partial
from itertools import chain
from pathlib import Path
from queue import SimpleQueue
from typing import Any, TypeVar

from monitor.errors import BadInput, Failure
from monitor.workers.process import Worker

Item = TypeVar("Item")
Result = TypeVar("Result")

_CLUSTER_WAIT_S = 30


def usable_cores(cgroups: Path = Path("/sys/fs/cgroup"), membership: Path = Path("/proc/self/cgroup")) -> int:
    """Cores that CPU affinity and every enclosing cgroup's quota leave this process."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    for line in membership.read_text().splitlines() if membership.exists() else []:
        _, controllers, name = line.split(":", 2)
        group = Path(name.lstrip("/"))
        for folder in (cgroups / controllers / level for level in (group, *group.parents)):
            files = [folder / name for name in ("cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us")]
            limit = [word for file in files if file.exists() for word in file.read_text().split()]
            if limit and limit[0].isdigit():
                cores = min(cores, math.ceil(int(limit[0]) / int(limit[1])))
    return cores


class LocalPool(Executor):
    """Processes that are replaced when they die or overrun `timeout_s`; only their own task fails."""

    def __init__(self, workers: int) -> None:
        self.workers = workers
        self.timeout_s: float | None = None
        self._all = [Worker() for _ in range(workers)]
        self._idle: SimpleQueue[Worker] = SimpleQueue()
        for worker in self._all:
            self._idle.put(worker)
        self._threads = ThreadPoolExecutor(workers, "pool")

    def submit(self, fn: Callable[..., Result], /, *args: Any, **kwargs: Any) -> Future[Result]:
        return self._threads.submit(self._run, partial(fn, *args, **kwargs))

    def _run(self, task: Callable[[], Result]) -> Result:
        worker = self._idle.get()
        try:
            return worker.run(task, self.timeout_s)
        finally:
            self._idle.put(worker)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        for worker in self._all:
            worker.retire()
        self._threads.shutdown()


class ClusterLost(Failure):
    """The scheduler has gone; the task itself may be sound."""


class ClusterPool(Executor):
    """A Dask cluster. Its scheduler runs a dead worker's tasks again elsewhere."""

    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError as error:
            raise BadInput('A cluster needs the extra "cluster": pip install ".[cluster]" in the checkout.') from error
        if address.rpartition("://")[0] not in ("", "tcp", "tls"):
            raise BadInput(f'"{address}" is not a Dask scheduler\'s address, such as tcp://scheduler:8786.')
        self._address = address
        try:
            self._client = Client(address, timeout=_CLUSTER_WAIT_S, set_as_default=False)
            self._client.wait_for_workers(1, timeout=_CLUSTER_WAIT_S)
        except OSError as error:
            raise Failure(f"No Dask scheduler with a worker answers at {address}: {error}") from error
        self.workers = sum(self._client.nthreads().values())
        self.timeout_s: float | None = None  # not enforced: Dask cannot stop a running task

    def submit(self, fn: Callable[..., Result], /, *args: Any, **kwargs: Any) -> Future[Result]:
        result: Future[Result] = Future()
        lost = ClusterLost(f"The Dask scheduler at {self._address} has gone.")

        def settle(task: Any) -> None:
            if not result.set_running_or_notify_cancel():
                return
            try:
                result.set_result(task.result())
            except BaseException as error:
                result.set_exception(lost if task.cancelled() or self._client.status != "running" else error)

        if self._client.status != "running":
            raise lost
        task = self._client.submit(partial(fn, *args, **kwargs), pure=False)
        task.add_done_callback(settle)
        # Without this, tasks that nobody waits for would heap up at the scheduler.
        unfinished = weakref.ref(task)
        result.add_done_callback(lambda _: result.cancelled() and (left := unfinished()) and left.release())
        return result

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._client.close()


Pool = LocalPool | ClusterPool


def open_pool(workers: int | None = None, cluster: str | None = None) -> Pool:
    return ClusterPool(cluster) if cluster else LocalPool(workers or usable_cores())


def map_in_order(pool: Pool | None, work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Like `map`, taking only a few items ahead so that memory stays bounded. No pool means this process."""
    if pool is None:
        yield from map(work, items)
        return
    running: deque[Future[Result]] = deque()
    for item in items:
        running.append(pool.submit(work, item))
        if len(running) > 3 * pool.workers:
            yield running.popleft().result()
    while running:
        yield running.popleft().result()


def map_in_batches(
    pool: Pool | None, work: Callable[[Item], Result], items: Iterable[Item], share: Callable[[Item], float]
) -> Iterator[Result]:
    """`map_in_order` for items so small that handing each over would cost much. `share` is an item's, of a batch."""
    if pool is None:
        return map(work, items)
    return chain.from_iterable(map_in_order(pool, partial(_each, work), _batches(items, share)))


def _each(work: Callable[[Item], Result], batch: list[Item]) -> list[Result]:
    return list(map(work, batch))


def _batches(items: Iterable[Item], share: Callable[[Item], float]) -> Iterator[list[Item]]:
    batch, filled = [], 0.0
    for item in items:
        batch.append(item)
        if (filled := filled + share(item)) >= 1:
            yield batch
            batch, filled = [], 0.0
    if batch:
        yield batch
