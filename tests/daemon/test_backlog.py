from concurrent.futures import Future
from types import SimpleNamespace

import numpy as np
import pytest

from monitor.daemon import backlog
from monitor.daemon.backlog import Backlog, Job
from monitor.daemon.health import Health
from monitor.records import SensorId, Span
from monitor.store import inbox
from monitor.store.database import open_store
from monitor.workers.process import WorkerLost


class HandPool:
    """Finishes tasks when the test says so."""

    workers = 1

    def __init__(self):
        self.tasks = []

    def submit(self, _, span, *__):
        self.tasks.append((span, Future()))
        return self.tasks[-1][1]


@pytest.fixture
def queue(tmp_path):
    sensors = [SensorId("m", name) for name in "abc"]
    plan = SimpleNamespace(pool=HandPool(), setups=dict.fromkeys(sensors), timeout_s=120)
    db, health = open_store(tmp_path), Health()
    return SimpleNamespace(
        backlog=Backlog(plan, db, health, lambda: None), **vars(plan), db=db, counts=health.counts, sensors=sensors
    )


def span(time):
    return Span(time, 12000.0, np.zeros((1, 250), np.float32))


def test_results_keep_each_sensors_order_through_a_retry(queue):
    for time in (0, 1):
        queue.backlog.add(Job(queue.sensors[0], span(time)))
    queue.backlog.dispatch()
    queue.pool.tasks[1][1].set_result("second")
    queue.pool.tasks[0][1].set_exception(WorkerLost())
    assert list(queue.backlog.finished()) == []
    queue.backlog.dispatch()
    queue.pool.tasks[2][1].set_result("first")
    assert [result for _, result in queue.backlog.finished()] == ["first", "second"]


def test_overload_sheds_the_oldest_stream_spans_starves_nobody_and_spares_bursts(queue, monkeypatch):
    monkeypatch.setattr(backlog, "MAX_WAITING_BYTES", 5000)
    loud, quiet, burst = queue.sensors
    for time in range(20):
        queue.backlog.add(Job(burst, None, inbox.add_burst(queue.db, burst, span(time))))
    queue.backlog.add(Job(quiet, span(0)))
    for time in range(100):
        queue.backlog.add(Job(loud, span(time)))
    done = []
    while queue.backlog:
        queue.backlog.dispatch()
        for task, future in queue.pool.tasks:
            future.done() or future.set_result(task.time)
        done += [(job.sensor, time) for job, time in queue.backlog.finished()]
    assert {sensor for sensor, _ in done[:4]} == {loud, quiet, burst}
    assert [time for sensor, time in done if sensor == loud] == [96, 97, 98, 99]
    assert [time for sensor, time in done if sensor == burst] == list(range(20))
    assert queue.counts["spans_received"] == 121 == queue.counts["spans_analysed"] + queue.counts["spans_shed"]
    assert (queue.backlog.coverage(loud), queue.backlog.coverage(quiet)) == (0.04, 1)


def test_the_watchdog_is_not_fed_while_the_pool_is_stalled(queue, monkeypatch):
    queue.backlog.add(Job(queue.sensors[0], span(0)))
    queue.backlog.dispatch()
    assert not queue.backlog.stalled
    later = backlog.time.monotonic() + 241
    monkeypatch.setattr(backlog, "time", SimpleNamespace(monotonic=lambda: later))
    assert queue.backlog.stalled


def test_one_hung_task_holds_few_spans_shows_in_coverage_and_is_given_up(queue, monkeypatch):
    clock = SimpleNamespace(now=0.0)
    monkeypatch.setattr(backlog, "time", SimpleNamespace(monotonic=lambda: clock.now))
    hung, other, _ = queue.sensors
    results = []
    for clock.now in range(0, 240, 2):
        for sensor in (hung, other):
            queue.backlog.add(Job(sensor, span(clock.now), since=clock.now))
        queue.backlog.dispatch()
        for task, future in queue.pool.tasks[1:]:
            future.done() or future.set_result(task.time)
        results += [(job.sensor, result) for job, result in queue.backlog.finished()]
        assert len(queue.backlog) < 35 and not queue.backlog.stalled
    failure, *times = (result for sensor, result in results if sensor == hung)
    assert "did not answer" in str(failure) and queue.pool.tasks[0][1].cancelled()
    assert times == sorted(times) and times[-1] == 238
    assert queue.backlog.coverage(hung) < 0.6 and queue.backlog.coverage(other) == 1
    counted = (queue.counts[f"spans_{fate}"] for fate in ("received", "analysed", "shed", "failed"))
    assert tuple(counted) == (240, len(results) - 1, 240 - len(results), 1)


@pytest.mark.parametrize(("samples", "handed_over"), [(250, 24), (4_000_000, 4)])
def test_with_many_sensors_more_spans_are_handed_over_unless_they_are_large(tmp_path, samples, handed_over):
    sensors, values = [SensorId("m", str(number)) for number in range(600)], np.zeros((1, samples), np.float32)
    plan = SimpleNamespace(pool=HandPool(), setups=dict.fromkeys(sensors), timeout_s=120)
    waiting = Backlog(plan, open_store(tmp_path), Health(), lambda: None)
    for sensor in sensors[:30]:
        waiting.add(Job(sensor, Span(0, 12000.0, values)))
    waiting.dispatch()
    assert len(plan.pool.tasks) == handed_over
