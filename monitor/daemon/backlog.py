"""Spans waiting for the pool: sensors take turns, results come back in each sensor's order, and memory is bounded."""

import math
import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from dataclasses import dataclass, field
from sqlite3 import Connection

from monitor.daemon import tasks
from monitor.daemon.health import Health
from monitor.daemon.plan import Plan
from monitor.errors import Failure
from monitor.records import Precedent, Reading, SensorId, Span
from monitor.store import inbox
from monitor.workers.pool import ClusterLost
from monitor.workers.process import ATTEMPTS, WorkerLost

MAX_WAITING_BYTES = 128_000_000
MAX_WAIT_S = 15.0  # by then a stream's newer spans say more
# Spans for each worker, so that none waits for the service loop. With many sensors its steps are longer.
_AHEAD, _MOST_AHEAD, _SENSORS_A_SPAN_AHEAD = 4, 24, 12
_MOST_AHEAD_BYTES = 32_000_000
_HELD_UP = 16  # further spans of one sensor that may wait, analysed, for an earlier one
_COVERAGE_SPANS = 100


@dataclass
class Job:
    sensor: SensorId
    span: Span | None  # a burst stays on disk until its turn
    burst: int | None = None
    since: float = field(default_factory=time.monotonic)
    attempts: int = 0
    overdue_at: float = math.inf
    result: Future[Reading] = field(default_factory=Future)


class Backlog:
    def __init__(self, plan: Plan, db: Connection, health: Health, wake: Callable[[], None]) -> None:
        self._plan, self._db, self._health, self._wake = plan, db, health, wake
        self.precedents: dict[SensorId, Precedent | None] = {}  # of streams that leave no doubt
        self._waiting: dict[SensorId, deque[Job]] = {}  # in the order of their turns
        self._started: dict[SensorId, deque[Job]] = {}
        self._running: list[Job] = []
        workers, wanted = plan.pool.workers, len(plan.setups) // _SENSORS_A_SPAN_AHEAD
        self._most_running = min(max(wanted, _AHEAD * workers), _MOST_AHEAD * workers)
        self._bytes: dict[SensorId, int] = defaultdict(int)
        self._total_bytes = 0
        self._progressed = time.monotonic()
        self._fates: dict[SensorId, deque[bool]] = defaultdict(lambda: deque(maxlen=_COVERAGE_SPANS))

    def __len__(self) -> int:
        return sum(map(len, (*self._waiting.values(), *self._started.values())))

    def __contains__(self, sensor: SensorId) -> bool:
        return sensor in self._waiting or sensor in self._started

    @property
    def stalled(self) -> bool:
        return bool(self._running) and time.monotonic() - self._progressed > 2 * self._plan.timeout_s

    def coverage(self, sensor: SensorId) -> float:
        """The share of the sensor's recent spans that were analysed."""
        fates = self._fates[sensor]
        return sum(fates) / len(fates) if fates else 1.0

    def add(self, job: Job) -> None:
        self._health.counts["spans_received"] += 1
        queue = self._waiting.setdefault(job.sensor, deque())
        queue.append(job)
        self._weigh(job, 1)
        while queue[0].span and job.since - queue[0].since > MAX_WAIT_S:
            self._shed(self._next_of(job.sensor))
        while self._total_bytes > MAX_WAITING_BYTES:
            # The largest holder gives way, but every sensor keeps its newest span.
            holders = [sensor for sensor, jobs in self._waiting.items() if len(jobs) > 1 and jobs[0].span]
            if not holders:
                break
            self._shed(self._next_of(max(holders, key=self._bytes.__getitem__)))

    def dispatch(self) -> None:
        now = time.monotonic()
        if not self._running or any(job.result.done() for job in self._running):
            self._progressed = now
        for job in self._running:
            if job.result.done() and self._deserves_another_try(job):
                self._start(job)
            elif not job.result.done() and now > job.overdue_at:
                self._give_up(job)
        self._running = [job for job in self._running if not self._is_over(job)]
        while self._has_room() and (sensor := self._whose_turn()):
            job = self._next_of(sensor)
            if sensor in self._waiting:
                self._waiting[sensor] = self._waiting.pop(sensor)
            job.span = inbox.load_burst(self._db, job.burst) if job.burst else job.span
            if job.span:
                self._started.setdefault(sensor, deque()).append(job)
                self._running.append(job)
                self._start(job)
            else:
                self._shed(job, overloaded=False)

    def finished(self) -> Iterator[tuple[Job, Reading | BaseException]]:
        for sensor, jobs in list(self._started.items()):
            while jobs and self._is_over(jobs[0]):
                job = jobs.popleft()
                error = job.result.exception()
                if isinstance(error, ClusterLost):
                    raise error
                self._health.counts["spans_failed" if error else "spans_analysed"] += 1
                self._fates[sensor].append(not error)
                yield job, error or job.result.result()
            if not jobs:
                del self._started[sensor]

    def count_as_failed(self, sensor: SensorId) -> None:
        """The result that `finished` has just given could not be used."""
        self._health.counts.update(spans_analysed=-1, spans_failed=1)
        if self._fates[sensor]:
            self._fates[sensor][-1] = False

    def abandon(self) -> None:
        """At a stop. Bursts stay on disk, and are counted again when they are taken up."""
        for jobs in (*self._waiting.values(), *self._started.values()):
            for job in jobs:
                if job.burst:
                    self._health.counts["spans_received"] -= 1
                else:
                    self._shed(job, overloaded=False)
        self._waiting, self._started, self._running = {}, {}, []

    def _has_room(self) -> bool:
        if len(self._running) < _AHEAD * self._plan.pool.workers:
            return True
        held_bytes = sum(job.span.samples.nbytes for job in self._running if job.span)
        return len(self._running) < self._most_running and held_bytes < _MOST_AHEAD_BYTES

    def _whose_turn(self) -> SensorId | None:
        """A sensor whose oldest span hangs is passed over, so that its newer ones are shed and not heaped up."""
        most = self._most_running + _HELD_UP
        for sensor in self._waiting:
            started = self._started.get(sensor)
            if not started or len(started) < most or self._is_over(started[0]):
                return sensor
        return None

    def _give_up(self, job: Job) -> None:
        """Only a cluster lets this happen. It cannot stop a task, so another try would only block another worker."""
        job.result.cancel()
        job.result = Future()
        job.result.set_exception(Failure("its worker did not answer in time. Restart the workers if this recurs."))

    def _start(self, job: Job) -> None:
        if job.attempts:
            self._health.counts["workers_lost"] += 1
            self._health.warn("Workers", f"{job.result.exception()}; trying a span of {job.sensor} again.")
        job.attempts += 1
        rounds = math.ceil(len(self._running) / self._plan.pool.workers)
        job.overdue_at = time.monotonic() + (rounds + 0.5) * self._plan.timeout_s
        setup, precedent = self._plan.setups[job.sensor], self.precedents.get(job.sensor)
        job.result = self._plan.pool.submit(tasks.read, job.span, setup, precedent)
        job.result.add_done_callback(lambda _: self._wake())

    def _deserves_another_try(self, job: Job) -> bool:
        return isinstance(job.result.exception(), WorkerLost) and job.attempts < ATTEMPTS

    def _is_over(self, job: Job) -> bool:
        return job.result.done() and not self._deserves_another_try(job)

    def _next_of(self, sensor: SensorId) -> Job:
        job = self._waiting[sensor].popleft()
        self._weigh(job, -1)
        if not self._waiting[sensor]:
            del self._waiting[sensor]
        return job

    def _weigh(self, job: Job, sign: int) -> None:
        size = sign * job.span.samples.nbytes if job.span else 0
        self._bytes[job.sensor] += size
        self._total_bytes += size

    def _shed(self, job: Job, overloaded: bool = True) -> None:
        self._health.counts["spans_shed"] += 1
        self._fates[job.sensor].append(False)
        if overloaded:
            self._health.lost("Overload", f"a span of {job.sensor} was shed. Add cores, or split the machines.")
