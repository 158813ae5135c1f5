"""The service loop. One thread owns all state: it takes events, commits, and only then confirms and announces."""

import hashlib
import math
import resource
import time
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue
from sqlite3 import Connection
from typing import Any

import msgspec

from monitor.daemon import systemd
from monitor.daemon.backlog import Backlog
from monitor.daemon.drain import Drain
from monitor.daemon.health import Health
from monitor.daemon.intake import Intake, Sources
from monitor.daemon.ledger import Ledger
from monitor.daemon.link import Connected, Delivery, Disconnected, Link, Published
from monitor.daemon.logs import log
from monitor.daemon.operator import COMMAND_PREFIX, Operator
from monitor.daemon.plan import Plan
from monitor.daemon.publisher import Publisher
from monitor.daemon.watch import Watch
from monitor.errors import Failure
from monitor.messages import PREFIX, rfc3339, status_topic
from monitor.store import outbox, quota
from monitor.store.database import get_meta, put_meta

_TICK_S = 0.25  # readings are committed together, so that streams sync the disk at most four times a second
_EXPIRY_S = 0.5
_STATUS_S = 5.0
_EVENTS_A_STEP = 500
# Messages handled together cost far less each. But a broker sends only 20 ahead of their acknowledgements.
_GATHER_S = 0.04
_BUSY_ACKS = 16
_FINISH_S = 5.0


class Service:
    def __init__(self, plan: Plan, db: Connection, health: Health, sources: Sources, store_lost: bool = False) -> None:
        now = time.time()
        self._settings, self._db, self._health = plan.settings, db, health
        self._events: SimpleQueue[Any] = SimpleQueue()
        self._due: dict[str, float] = {}
        self._ready = self._finishing = False
        self._started = now
        self._publisher = Publisher(db, health)
        self._drains = {output.name: Drain(output, db, health) for output in plan.outputs}
        self._ledger = Ledger(plan, db, health, self._publisher, now)
        self._backlog = Backlog(plan, db, health, lambda: self._events.put(None))
        self.intake = Intake(plan, db, health, self._backlog, sources)
        self._watch = Watch(plan.settings, self._ledger, self.intake, self._backlog, health, now)
        self._operator = Operator(plan.settings, self._ledger, self._watch, health)
        for sensor in self._ledger.records if store_lost else ():
            self._ledger.clear_topics(sensor)
        self._operator.follow_calibration(now)
        self._operator.poll(now)
        self._watch.expire(now)
        db.commit()
        self._link = self._open_link()

    def step(self) -> None:
        time.sleep(max(0.0, self._due.get("step", 0) - time.monotonic()))
        deliveries = self._take_events()
        busy = len(deliveries) > _EVENTS_A_STEP / 2 or sum(each.qos for each in deliveries) >= _BUSY_ACKS
        self._due["step"] = time.monotonic() + (0 if busy else _GATHER_S)
        self._backlog.dispatch()
        if self._is_due("tick", _TICK_S):
            self._tick(time.time())
        self._db.commit()
        self._link.taken(deliveries)
        for delivery in () if self._finishing else deliveries:
            delivery.client.ack(delivery.mid, delivery.qos)
        while self.intake.requests:
            self._publisher.request(*self.intake.requests.pop())
        self._publisher.send()
        for drain in self._drains.values():
            drain.send()

    def finish(self, for_good: bool) -> None:
        """Completes what is under way. Messages that arrive now are not confirmed, so the broker sends them again."""
        self._finishing = True
        if for_good:
            self.intake.flush_streams()
        self._step_until(lambda: not self._backlog)
        self._backlog.abandon()
        if for_good:
            self._announce(time.time(), stopped=True)
        self._step_until(lambda: self._publisher.idle and all(drain.idle for drain in self._drains.values()))

    @property
    def connected(self) -> bool:
        return self._publisher.connected

    def close(self, farewell: str | None = None) -> None:
        if farewell:
            self._publisher.last_word(status_topic(self._settings.instance), self._offline(farewell))
        self._link.close()

    def _step_until(self, done: Callable[[], bool]) -> None:
        give_up = time.monotonic() + _FINISH_S
        self.step()
        while not done() and time.monotonic() < give_up:
            self.step()

    def _open_link(self) -> Link:
        settings = self._settings
        self._subscriptions = dict(self.intake.subscriptions)
        if settings.mqtt.commands:
            # At QoS 0 the broker does not keep a command for later, when it might meet another alarm.
            self._subscriptions |= {f"{COMMAND_PREFIX}{machine}/#": 0 for machine in settings.machines}
        earlier = set(get_meta(self._db, "subscriptions") or ())
        identity = hashlib.sha256(f"{settings.instance} {settings.state_dir.resolve()}".encode()).hexdigest()[:12]
        will = status_topic(settings.instance), self._offline("The daemon lost its connection, or was killed.")
        obsolete = sorted(earlier - self._subscriptions.keys())
        return Link(settings.mqtt, f"{PREFIX}-{identity}", will, self._subscriptions, obsolete, self._events)

    def _offline(self, why: str) -> bytes:
        return msgspec.json.encode({"online": False, "instance": self._settings.instance, "problem": why})

    def _take_events(self) -> list[Delivery]:
        events = []
        with suppress(Empty):
            events.append(self._events.get(timeout=max(0.0, self._due.get("tick", 0) - time.monotonic())))
            while len(events) < _EVENTS_A_STEP:
                events.append(self._events.get_nowait())
        for event in events:
            self._handle(event)
        return [event for event in events if isinstance(event, Delivery)]

    def _handle(self, event: object) -> None:
        match event:
            case Delivery(message=message) if self._finishing:
                if not event.qos:  # the broker will not send it again
                    self.intake.sources.unread.append(message)
            case Delivery(message=message):
                if not message.topic.startswith(COMMAND_PREFIX):
                    self.intake.receive(message, event.repeated)
                elif self._settings.mqtt.commands:
                    self._operator.receive(message)
            case Published():
                self._publisher.confirmed(event)
            case Connected():
                self._on_connected(event)
            case Disconnected():
                self._publisher.attach(None)
                self._health.report("Broker", event.why)
                self._become_ready()

    def _on_connected(self, event: Connected) -> None:
        log.info("Connected to %s:%d; sensors: %d", *self._settings.mqtt.address, len(self._ledger.records))
        self._health.counts["connections"] += 1
        self._health.report("Broker", None)
        refused = f"The broker refused the subscription to {', '.join(event.refused)}. Check its access list."
        self._health.report("Subscription", refused if event.refused else None)
        put_meta(self._db, "subscriptions", list(self._subscriptions))
        self._watch.expire(time.time())
        self._publisher.attach(event.client, self._ledger.retained())
        self._become_ready()

    def _become_ready(self) -> None:
        """Also without a broker: the daemon then runs, says so, and keeps trying."""
        self._ready, self._due["status"] = True, 0
        systemd.notify(READY=1)

    def _is_due(self, chore: str, interval_s: float) -> bool:
        if time.monotonic() < self._due.get(chore, -math.inf):
            return False
        self._due[chore] = time.monotonic() + interval_s
        return True

    def _tick(self, now: float) -> None:
        if not self._link.alive:
            raise Failure("The connection thread has ended.")
        self.intake.tick(now)
        self._publisher.settle()
        for drain in self._drains.values():
            drain.settle()
        self._operator.poll(now)
        for job, result in self._backlog.finished():
            self._watch.apply(job, result, now)
        if self._is_due("expiry", _EXPIRY_S):
            self._watch.expire(now)
            lost = quota.enforce(self._db, self._settings.state_dir, self._settings.store_mb)
            self._health.counts.update(lost)
            if lost.keys() - {"trend_trimmed"}:
                self._health.lost("Disk", "full, or the store is at its cap: the oldest undelivered data is dropped.")
        if self._ready and not self._finishing and self._is_due("status", _STATUS_S):
            self._announce(now)
        if not self._backlog.stalled and self._is_due("watchdog", systemd.watchdog_interval_s()):
            systemd.notify(WATCHDOG=1)

    def _announce(self, now: float, stopped: bool = False) -> None:
        counts = self._health.counts.copy()
        counts.update(self.intake.counters())
        queues = outbox.sizes(self._db)
        alarms = sum(alarm.active for alarm in self._ledger.engine.book.latest.values())
        status: dict[str, Any] = {
            "online": self._publisher.connected and not stopped,
            "stopped": stopped,
            "instance": self._settings.instance,
            "time": rfc3339(now),
            "problem": self._health.summary(),
            "sensors": len(self._ledger.records),
            "active_alarms": alarms,
            "spans_waiting": len(self._backlog),
            "coverage": min(map(self._backlog.coverage, self._ledger.records)),
            **{f"outbox_{receiver}": queues[receiver] for receiver in (outbox.MQTT, *self._drains)},
            "store_mb": quota.usage(self._db)[0] / 1e6,
            "peak_memory_mb": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3,
            "cpu_s": time.process_time(),
            "uptime_s": now - self._started,
            **counts,
        }
        put_meta(self._db, "status", status)
        self._publisher.retain(status_topic(self._settings.instance), msgspec.json.encode(status))
        self._ledger.export("trend", lambda output: output.status(now, status))
        systemd.notify(STATUS=status["problem"] or f"Sensors: {status['sensors']}; active alarms: {alarms}")
