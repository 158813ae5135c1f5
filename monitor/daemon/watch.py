"""Keeps every sensor's state true: with each reading, and when readings fail to come."""

import math
import sqlite3
import time
import traceback
from collections.abc import Callable
from dataclasses import replace

from monitor.condition.engine import Outcome
from monitor.daemon.backlog import Backlog, Job
from monitor.daemon.health import Health
from monitor.daemon.intake import Intake
from monitor.daemon.silence_timeout import note_pace, silence_timeout_s
from monitor.daemon.state_writer import StateWriter
from monitor.messages import spoken_duration
from monitor.records import Reading, SensorId, SignalCheck, Span, State, Verdict
from monitor.sampling.clock import keeps_pace
from monitor.settings.root import Settings
from monitor.store import inbox
from monitor.store.captures import Captures, Occasion

_CLOCK_STEP_S = 5.0
_UNHEARD_S = 30.0  # a sensor quiet for this long may have data on its way
_GRACE_S = 30.0  # after a start, for data to arrive again
_LONGEST_BLIND_S = 300.0  # data that arrives but yields no reading is an alarm too, in the end


class Watch:
    def __init__(
        self, settings: Settings, writer: StateWriter, intake: Intake, backlog: Backlog, health: Health, now: float
    ) -> None:
        self._writer, self._intake, self._backlog, self._health = writer, intake, backlog, health
        self._sensors = {sensor: own for sensor, (_, own) in settings.sensors().items()}
        self._captures = Captures(settings.state_dir, settings.captures_mb)
        self._started = now
        self._clock_offset_s = time.time() - time.monotonic()
        self._failures: dict[SensorId, str] = {}
        for sensor, record in writer.records.items():
            if record.mode != self._sensors[sensor].mode:
                record.mode, record.reading_times = self._sensors[sensor].mode, []
            if record.mode == "burst" and record.reading_times:
                intake.sources.sensors[sensor].feed.clock.resume(record.reading_times[-1])
            # The second test catches a clock that has been set back, and a shortened `silent_after`.
            if not record.deadline or record.deadline > now + self._timeout_s(sensor):
                record.heard = now
                writer.postpone(sensor, now + self._timeout_s(sensor))

    def apply(self, job: Job, result: Reading | BaseException, now: float) -> None:
        assert job.span
        self._follow_clock(now)
        error = self._try_to_take(job.sensor, job.span, result, now) if isinstance(result, Reading) else result
        if error:
            self._set_aside(job.sensor, job.span, error, now)
        if error and isinstance(result, Reading):
            self._backlog.count_as_failed(job.sensor)
        if job.burst:
            inbox.remove_burst(self._writer.db, job.burst)

    def expire(self, now: float) -> None:
        self._follow_clock(now)
        for sensor, record in self._writer.records.items():
            if now >= record.deadline:
                self._lapse(sensor, now)
        self._writer.events(self._writer.engine.tick(now))
        self._writer.report_rows_set_aside()
        self._writer.repeat_what_stands(now)

    def repaired(self, sensor: SensorId, when: float, now: float) -> None:
        record = self._writer.records[sensor]
        if record.read_until and when > record.heard + _UNHEARD_S:
            record.before_repair = record.read_until, record.read_until + when - record.heard
        if record.message and not record.memory.silence:
            self._unknown(sensor, "Repaired; waiting for the next reading.", now, record.deadline)

    def _try_to_take(self, sensor: SensorId, span: Span, reading: Reading, now: float) -> Exception | None:
        record = self._writer.records[sensor]
        if reading.late:
            return _error_of(self._take, sensor, span, reading, now)
        heard, record.heard = record.heard, now
        if keeps_pace(reading.time + reading.duration_s - record.read_until, now - heard):
            record.before_repair = 0.0, 0.0  # live data, also if its sender's clock stood still during the repair
        outdated = record.before_repair[0] <= reading.time + reading.duration_s < record.before_repair[1]
        if error := _error_of(self._take, sensor, span, _before_repair(reading) if outdated else reading, now):
            record.heard = heard
        else:
            self._failures.pop(sensor, None)
        return error

    def _set_aside(self, sensor: SensorId, span: Span, error: BaseException, now: float) -> None:
        marker = self._marker(sensor, span, error)
        _error_of(self._save, sensor, span, "failed")
        if not self._writer.records[sensor].memory.silence:  # only a real reading ends it
            _error_of(self._take, sensor, span, marker, now)

    def _take(self, sensor: SensorId, span: Span, reading: Reading, now: float) -> None:
        record = self._writer.records[sensor]
        outcome = self._writer.engine.apply(sensor, reading)
        if reading.late:
            self._writer.late_state(sensor, outcome.state)
            return
        self._writer.events(outcome.alarms)
        note_pace(record, reading)
        settled = outcome.state.verdict.state == "healthy" or (reading.evidence and reading.evidence.fault)
        self._backlog.precedents[sensor] = reading.precedent if settled and record.mode == "stream" else None
        is_first = record.sampled_day is None and outcome.state.verdict.state in ("healthy", "watch")
        for occasion in self._occasions(outcome):
            self._save(sensor, span, occasion, is_first and occasion in ("daily", "finding"))
        wait_s = self._timeout_s(sensor)
        deadline = now + wait_s if now < record.heard + wait_s + _LONGEST_BLIND_S else record.deadline
        self._writer.state(sensor, outcome.state, deadline, coverage=self._backlog.coverage(sensor))

    def _save(self, sensor: SensorId, span: Span, occasion: Occasion, is_baseline: bool = False) -> None:
        try:
            self._captures.save(sensor, span, occasion, is_baseline)
        except (OSError, UnicodeError) as error:
            self._health.lost("Captures", f"a waveform of {sensor} was not saved: {error}.")

    def _unknown(self, sensor: SensorId, reason: str, now: float, deadline: float) -> None:
        verdict = Verdict("unknown", None, reason)
        self._writer.state(sensor, State(now, verdict, verdict, ()), deadline)

    def _timeout_s(self, sensor: SensorId) -> float:
        return silence_timeout_s(self._sensors[sensor], self._writer.records[sensor])

    def _follow_clock(self, now: float) -> None:
        """Silence is measured in time that has really passed, also when the wall clock is set."""
        step_s = now - time.monotonic() - self._clock_offset_s
        if abs(step_s) < _CLOCK_STEP_S:
            return
        self._clock_offset_s += step_s
        self._started += step_s
        for sensor, record in self._writer.records.items():
            record.heard += step_s
            self._intake.sources.sensors[sensor].usable_at += step_s
            self._writer.postpone(sensor, record.deadline + step_s)

    def _lapse(self, sensor: SensorId, now: float) -> None:
        record, source = self._writer.records[sensor], self._intake.sources.sensors[sensor]
        wait_s = self._timeout_s(sensor)
        was_silent = record.memory.silence is not None
        arriving = sensor in self._backlog or source.usable_at > max(now - wait_s, record.heard + 1)
        grace_s = min(_GRACE_S, wait_s)
        if not was_silent and now < record.heard + wait_s:  # the configuration has become more patient
            self._writer.postpone(sensor, record.heard + wait_s)
        elif not was_silent and now < self._started + grace_s:
            self._unknown(sensor, "The monitor has just started, and waits for data.", now, self._started + grace_s)
        elif not was_silent and arriving and now < record.heard + wait_s + _LONGEST_BLIND_S:
            self._unknown(sensor, "Data is arriving, but its analysis is behind.", now, now + grace_s)
        else:
            reason = f"No reading for {spoken_duration(now - record.heard)}. {self._cause(sensor, arriving)}"
            outcome = self._writer.engine.silent(sensor, now, record.heard, reason)
            self._writer.state(sensor, outcome.state, now + max(min(wait_s, 3600), 60))

    def _cause(self, sensor: SensorId, arriving: bool) -> str:
        source = self._intake.sources.sensors[sensor]
        if problem := self._health.problems.get("Broker") or self._health.problems.get("Subscription"):
            return problem
        if source.complaint:
            return f"Its last message was refused: {source.complaint}"
        if arriving and source.feed.refusal:
            return source.feed.refusal
        if arriving and sensor in self._failures:
            return self._failures[sensor]
        if arriving:
            return "Its messages arrive but yield no reading; `bearing-monitor check` says why."
        return f"Nothing arrives on {self._sensors[sensor].topic}: check the sensor's power and network."

    def _marker(self, sensor: SensorId, span: Span, error: BaseException) -> Reading:
        reason = f"This reading could not be analysed: {str(error) or type(error).__name__}"
        self._failures[sensor] = reason
        self._health.lost("Analysis", f"{sensor}: {reason[:300]}")
        for trace in getattr(error, "__notes__", ()):
            self._health.warn("Where it failed", trace[-500:])
        levels = {"rms_g": float(span.samples.std(axis=1, dtype=float).max())}
        check = SignalCheck("unknown", reason)
        return Reading(span.time, span.duration_s, span.rate, levels, check=check, scale=span.scale, late=span.late)

    def _occasions(self, outcome: Outcome) -> list[Occasion]:
        record = self._writer.records[outcome.sensor]
        day = math.floor(outcome.state.time / 86400)
        state, instant = outcome.state.verdict.state, outcome.state.instant.state
        due: dict[Occasion, bool] = {
            "alarm": any(event.active and event.sensor == outcome.sensor.sensor for event in outcome.alarms),
            "requested": record.capture_wanted,
            "daily": day != record.sampled_day and state == instant == "healthy",
            "finding": day != record.sampled_day and state == instant and state in ("watch", "warning", "danger"),
        }
        record.capture_wanted = False
        record.sampled_day = day if due["daily"] or due["finding"] else record.sampled_day
        return [occasion for occasion, wanted in due.items() if wanted]


def _error_of(step: Callable[..., None], *arguments: object) -> Exception | None:
    """A burst that stopped the daemon would stop it again at each start. Only a failing store may do that."""
    try:
        step(*arguments)
    except sqlite3.Error:
        raise
    except Exception as error:
        error.add_note(traceback.format_exc())
        return error
    return None


def _before_repair(reading: Reading) -> Reading:
    check = SignalCheck("unknown", "This was recorded before the repair, so it is not judged.")
    return replace(reading, check=check, evidence=None, site=None, coefficient=None)
