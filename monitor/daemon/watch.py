"""Keeps every sensor's state true: with each reading, and when readings fail to come."""

import math
import statistics
from itertools import pairwise

from monitor.daemon.backlog import Backlog, Job
from monitor.daemon.health import Health
from monitor.daemon.intake import Intake
from monitor.daemon.ledger import Ledger
from monitor.engine import Outcome
from monitor.messages import spoken_duration
from monitor.records import Reading, SensorId, SignalCheck, Span, State, Verdict
from monitor.settings.root import Settings
from monitor.store import inbox
from monitor.store.captures import Captures, Occasion

_LEAST_PATIENCE_S = {"stream": 30.0, "burst": 600.0}
_FIRST_PATIENCE_S = {"stream": 30.0, "burst": 26 * 3600.0}  # until its pace is known; some sensors send daily
_MISSED_INTERVALS = 2.5
_PACE_READINGS = 9
_GRACE_S = 30.0  # after a start, for data to arrive again
_LONGEST_BLIND_S = 300.0  # data that arrives but yields no reading is an alarm too, in the end


class Watch:
    def __init__(
        self, settings: Settings, ledger: Ledger, intake: Intake, backlog: Backlog, health: Health, now: float
    ) -> None:
        self._ledger, self._intake, self._backlog, self._health = ledger, intake, backlog, health
        self._sensors = {sensor: own for sensor, (_, own) in settings.sensors().items()}
        self._captures = Captures(settings.state_dir, settings.captures_mb)
        self._started = now
        for sensor, record in ledger.records.items():
            # The second test catches a clock that has been set back, and a shortened `silent_after`.
            if not record.deadline or record.deadline > now + self._patience_s(sensor):
                record.heard, record.deadline = now, now + self._patience_s(sensor)
                ledger.save(sensor)

    def apply(self, job: Job, result: Reading | BaseException, now: float) -> None:
        assert job.span
        sensor, record = job.sensor, self._ledger.records[job.sensor]
        if isinstance(result, Reading):
            reading, record.heard = result, now
        else:
            reading = self._marker(sensor, job.span, result)
        outcome = self._ledger.engine.apply(sensor, reading)
        record.reading_times = [*record.reading_times, reading.time][-_PACE_READINGS:]
        for occasion in self._occasions(outcome, failed=reading is not result):
            try:
                self._captures.save(sensor, job.span, occasion)
            except (OSError, UnicodeError) as error:
                self._health.warn("Captures", f"a waveform of {sensor} was not saved: {error}")
        if reading is result or now < record.heard + self._patience_s(sensor) + _LONGEST_BLIND_S:
            deadline = now + self._patience_s(sensor)
        else:
            deadline = record.deadline
        self._ledger.state(sensor, outcome.state, deadline, coverage=self._backlog.coverage(sensor))
        self._ledger.events(outcome.alarms)
        if job.burst:
            inbox.remove_burst(self._ledger.db, job.burst)

    def expire(self, now: float) -> None:
        for sensor, record in self._ledger.records.items():
            if now >= record.deadline:
                self._lapse(sensor, now)
        self._ledger.events(self._ledger.engine.tick(now))

    def unknown(self, sensor: SensorId, reason: str, now: float, deadline: float) -> None:
        verdict = Verdict("unknown", None, reason)
        self._ledger.state(sensor, State(now, verdict, verdict, ()), deadline)

    def _patience_s(self, sensor: SensorId) -> float:
        own = self._sensors[sensor]
        times = self._ledger.records[sensor].reading_times
        intervals = [later - earlier for earlier, later in pairwise(times) if later > earlier]
        if own.silent_after:
            return own.silent_after
        # The parts of one long burst come together, and say nothing of the time between bursts.
        intervals = [gap for gap in intervals if own.mode == "stream" or gap > 15]
        if not intervals:
            return _FIRST_PATIENCE_S[own.mode]
        usual_s = (
            statistics.median_low(intervals) if own.mode == "stream" else sorted(intervals)[len(intervals) * 3 // 4]
        )
        return max(_LEAST_PATIENCE_S[own.mode], _MISSED_INTERVALS * usual_s)

    def _lapse(self, sensor: SensorId, now: float) -> None:
        record, source = self._ledger.records[sensor], self._intake.sources.sensors[sensor]
        patience_s = self._patience_s(sensor)
        was_silent = record.memory.silence is not None
        arriving = sensor in self._backlog or source.usable_at > max(now - patience_s, record.heard + 1)
        grace_s = min(_GRACE_S, patience_s)
        if not was_silent and now < self._started + grace_s:
            self.unknown(sensor, "The monitor has just started, and waits for data.", now, self._started + grace_s)
        elif not was_silent and arriving and now < record.heard + patience_s + _LONGEST_BLIND_S:
            self.unknown(sensor, "Data is arriving, but its analysis is behind.", now, now + grace_s)
        else:
            reason = f"No reading for {spoken_duration(now - record.heard)}. {self._cause(sensor, arriving)}"
            outcome = self._ledger.engine.silent(sensor, now, record.heard, reason)
            self._ledger.state(sensor, outcome.state, now + max(min(patience_s, 3600), 60))

    def _cause(self, sensor: SensorId, arriving: bool) -> str:
        source = self._intake.sources.sensors[sensor]
        if problem := self._health.problems.get("Broker") or self._health.problems.get("Subscription"):
            return problem
        if source.complaint:
            return f"Its last message was refused: {source.complaint}"
        if arriving:
            return "Its messages arrive but yield no reading; `bearing-monitor check` says why."
        return f"Nothing arrives on {self._sensors[sensor].topic}: check the sensor's power and network."

    def _marker(self, sensor: SensorId, span: Span, error: BaseException) -> Reading:
        reason = f"This span could not be analysed: {str(error) or type(error).__name__}"
        self._health.warn(f"Analysis of {sensor}", " ".join((reason, *getattr(error, "__notes__", ())))[-500:])
        levels = {"rms_g": float(span.samples.std(axis=1, dtype=float).max())}
        return Reading(span.time, span.duration_s, span.rate, levels, check=SignalCheck("unknown", reason))

    def _occasions(self, outcome: Outcome, failed: bool) -> list[Occasion]:
        record = self._ledger.records[outcome.sensor]
        day = math.floor(outcome.state.time / 86400)
        due: dict[Occasion, bool] = {
            "alarm": any(event.active and event.sensor == outcome.sensor.sensor for event in outcome.alarms),
            "requested": record.capture_wanted,
            "failed": failed,
            "daily": outcome.state.verdict.state == outcome.state.instant.state == "healthy"
            and day != record.sampled_day,
        }
        record.capture_wanted = False
        record.sampled_day = day if due["daily"] else record.sampled_day
        return [occasion for occasion, wanted in due.items() if wanted]
