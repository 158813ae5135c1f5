"""Runs recordings through the same spans, analysis and engine as the daemon: one sensor's, or a whole machine's."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Literal

from monitor.condition.attribution import Claim, machine_orders
from monitor.condition.engine import Engine
from monitor.condition.recording import weigh
from monitor.condition.sensor import SensorCondition
from monitor.condition.verdicts import alarming
from monitor.diagnosis.analysis import analyse
from monitor.diagnosis.setup import Setup
from monitor.diagnosis.site import window_s
from monitor.recordings.cutting import Cut, spans_of
from monitor.recordings.recording import Recording
from monitor.recordings.sensors import spans_in_step
from monitor.recordings.series import Series, place
from monitor.records import SUSPECT, Alarm, Fault, Reading, SensorId, Span, State, StateName, Verdict
from monitor.sampling.spans import SPAN_S
from monitor.settings.condition import ConditionSettings
from monitor.workers.pool import LocalPool, Pool, map_in_batches, open_pool, usable_cores

if TYPE_CHECKING:
    from monitor.settings.root import Settings

_SPANS_WORTH_A_POOL = 100  # starting the workers costs about as much as 40 spans
_LONGEST_BURST_S = 60.0
_KEPT_SPECTRA = 400
_BATCH_SAMPLES, _BATCH_SPANS = 100_000, 16

Progress = Callable[[float], object]  # is told the share that is done, as far as the first file lets that be guessed


@dataclass(frozen=True)
class Subject:
    """The sensor that the recordings come from."""

    setup: Setup = field(default_factory=Setup)
    condition: ConditionSettings = field(default_factory=ConditionSettings)
    sensor: SensorId = field(default_factory=lambda: SensorId("recording", "sensor"))
    mode: Literal["stream", "burst"] | None = None  # by default it follows from the recordings

    @classmethod
    def of(cls, settings: "Settings", sensor: SensorId) -> "Subject":
        _, configured = settings.sensors()[sensor]
        return cls(Setup.of(settings, sensor), settings.condition_of(sensor), sensor, configured.mode)

    @property
    def shortest_s(self) -> float:
        return window_s(self.setup.site_model) if self.setup.site_model else 0.0


@dataclass(frozen=True)
class Event:
    alarm: Alarm
    source: str  # the file whose reading caused it


@dataclass(frozen=True, eq=False)
class SensorAnalysis:
    verdict: Verdict
    notes: tuple[str, ...]  # what the reader assumed or left out
    subject: Subject = field(repr=False)
    is_history: bool = field(repr=False)
    dated: bool = field(repr=False)  # if not, times count from the first sample
    states: tuple[State, ...] = field(repr=False)  # one for each reading
    events: tuple[Event, ...] = field(repr=False)
    shown_span: Span = field(repr=False)  # shows the verdict best; or the damage, if a stop or a bad signal hides it
    shown_state: State = field(repr=False)
    examples: tuple[tuple[Span, State], ...] = field(repr=False)  # one for each kind of verdict, for the report
    first_healthy: tuple[Span, State] | None = field(repr=False)  # of a history

    @property
    def standing(self) -> list[Verdict]:
        """The bearing and vibration alarms that are active at the end of a history."""
        concerns = self.states[-1].concerns if self.is_history else ()
        return [alarming([each]) for each in concerns if each.kind != "sensor"]


def analyse_recording(recording: Recording, subject: Subject) -> SensorAnalysis:
    judge = _Judge([_Trail(subject, is_history=False, burst=False)])
    for span in spans_of(place(recording, 0.0), "stream", subject.shortest_s):
        judge.take([(subject.sensor.sensor, span, analyse(span, subject.setup))])
    return judge.analysis(subject.sensor.sensor, recording.notes, dated=False)


def analyse_series(
    series: Series,
    subject: Subject,
    workers: int | None = None,
    cluster: str | None = None,
    progress: Progress | None = None,
) -> SensorAnalysis:
    (analysis,) = analyse_machine({subject.sensor.sensor: series}, [subject], workers, cluster, progress)
    return analysis


def analyse_machine(
    series: Mapping[str, Series],
    subjects: Iterable[Subject],
    workers: int | None = None,
    cluster: str | None = None,
    progress: Progress | None = None,
) -> list[SensorAnalysis]:
    """The sensors share one engine, so that damage is placed at one of them. `series` goes by their names."""
    named = {subject.sensor.sensor: subject for subject in subjects}
    judge = _Judge(_Trail(each, series[name].is_history, _is_burst(series[name], each)) for name, each in named.items())
    cuts: dict[str, Cut] = {
        name: each.mode or ("by_length" if series[name].is_history else "stream") for name, each in named.items()
    }
    waiting: deque[tuple[str, Span]] = deque()

    def tasks(pool: Pool | None) -> Iterator[tuple[Span, Setup]]:
        readers = pool if isinstance(pool, LocalPool) else None  # a cluster may not see the files
        shortest_s = {name: each.shortest_s for name, each in named.items()}
        for name, span in spans_in_step(series, cuts, shortest_s, readers):
            waiting.append((name, span))
            yield span, named[name].setup

    expected, done = sum(map(_expected_spans, series.values())), 0
    workers = workers or (usable_cores() if expected >= _SPANS_WORTH_A_POOL else 1)
    with open_pool(workers, cluster) if cluster or workers > 1 else nullcontext() as pool:
        analysed = map_in_batches(pool, _analyse, tasks(pool), _share_of_batch)
        readings = ((*waiting.popleft(), reading) for reading in analysed)
        for together in _rounds(readings, by_time=any(each.is_history for each in series.values())):
            judge.take(together)
            done += len(together)
            if progress:
                progress(min(done / expected, 1.0))
    judge.stop_waiting()
    return [judge.analysis(name, series[name].notes, series[name].dated) for name in named]


_Taken = tuple[str, Span, Reading]  # with the name of its sensor


def _analyse(task: tuple[Span, Setup]) -> Reading:
    return analyse(*task)


def _share_of_batch(task: tuple[Span, Setup]) -> float:
    return max(task[0].samples.size / _BATCH_SAMPLES, 1 / _BATCH_SPANS)


def _lengths_s(recording: Recording) -> list[float]:
    return [(stretch.stop - stretch.start) / recording.rate for stretch in recording.stretches]


def _expected_spans(series: Series) -> int:
    lengths_s = _lengths_s(series.first)
    return len(series) * max(round(sum(lengths_s) / SPAN_S), len(lengths_s) if series.first.snapshots else 1)


def _is_burst(series: Series, subject: Subject) -> bool:
    if subject.mode:
        return subject.mode == "burst"
    return series.is_history and max(_lengths_s(series.first)) <= _LONGEST_BURST_S


def _rounds(readings: Iterable[_Taken], by_time: bool) -> Iterator[list[_Taken]]:
    """The readings that belong together: at most one of each sensor, and in a history all of one moment."""
    together: list[_Taken] = []
    for name, span, reading in readings:
        if any(name == other or (by_time and span.time != earlier.time) for other, earlier, _ in together):
            yield together
            together = []
        together.append((name, span, reading))
    yield together


class _Judge:
    """One engine for the sensors of a machine."""

    def __init__(self, trails: Iterable["_Trail"]) -> None:
        self._trails = {trail.subject.sensor.sensor: trail for trail in trails}
        self._engine = Engine()
        for trail in self._trails.values():
            subject = trail.subject
            self._engine.watch(subject.sensor, SensorCondition(subject.condition, trail.burst, None, subject.setup))

    def take(self, together: list[_Taken]) -> None:
        """The plainest damage goes first, so that the other sensors know of it whatever order they are listed in."""
        for name, span, reading in sorted(together, key=lambda taken: -_log_odds(taken[2])):
            trail = self._trails[name]
            outcome = self._engine.apply(trail.subject.sensor, reading)
            trail.add(span, outcome.state)
            self._follow(outcome.alarms)

    def stop_waiting(self) -> None:
        """The recordings have ended, so an alarm that waits for other sensors would wait for ever."""
        for trail in self._trails.values():
            if self._engine.conditions[trail.subject.sensor].waiting:
                self._follow(self._engine.stop_waiting(trail.subject.sensor, trail.states[-1].time))

    def analysis(self, name: str, notes: tuple[str, ...], dated: bool) -> SensorAnalysis:
        trail = self._trails[name]
        owner = self._trails.get(self._engine.conditions[trail.subject.sensor].feels or "")
        felt = self._engine.conditions[owner.subject.sensor].as_neighbour("").claim if owner else None
        return trail.analysis(notes, dated, felt)

    def _follow(self, alarms: list[Alarm]) -> None:
        while self._engine.restated:
            sensor, state = self._engine.restated.popitem()
            self._trails[sensor.sensor].states[-1] = state
        for alarm in alarms:
            trail = self._trails[alarm.sensor]
            trail.events.append(Event(alarm, trail.span.source))


class _Trail:
    """A sensor's states and events. It keeps only one span for each kind of verdict."""

    span: Span  # of the last state, which a neighbour's reading may still change

    def __init__(self, subject: Subject, is_history: bool, burst: bool) -> None:
        self.subject, self._is_history, self.burst = subject, is_history, burst
        self.states: list[State] = []
        self.events: list[Event] = []
        self._examples: dict[tuple[StateName, Fault | None], tuple[Span, State]] = {}
        self._first_healthy: tuple[Span, State] | None = None

    def add(self, span: Span, state: State) -> None:
        if self.states:
            self._offer(self.span, self.states[-1])
        self.span = span
        self._keep(state)

    def analysis(self, notes: tuple[str, ...], dated: bool, felt: Claim | None) -> SensorAnalysis:
        """`felt` is another sensor's damage. Readings that took it for this sensor's own are not weighed."""
        *earlier, last = self.states
        self._offer(self.span, last)
        own = [state for state in earlier if not (felt and self._shows(state, felt))]
        verdict = last.verdict if self._is_history else weigh([*own, last])
        wanted = (verdict.state, verdict.fault)
        if self._is_history and (damage := next((c for c in last.concerns if c.kind == "bearing"), None)):
            wanted = (damage.severity, damage.fault)
        _, shown = max(
            self._examples.items(), key=lambda item: (item[0][1] == wanted[1], item[0] == wanted, item[1][0].time)
        )
        history = self._is_history, dated, tuple(self.states), tuple(self.events)
        examples = tuple(self._examples.values())
        return SensorAnalysis(verdict, notes, self.subject, *history, *shown, examples, self._first_healthy)

    def _shows(self, state: State, family: Claim) -> bool:
        reading = state.reading
        if not ((state.instant.fault or state.instant.suspected) and reading and reading.evidence and reading.spectra):
            return False
        order = reading.evidence.hz / reading.spectra.shaft_hz
        return family.includes(order * machine_orders(reading.spectra, self.subject.setup))

    def _keep(self, state: State) -> None:
        """Spectra are large, so the longer the history, the fewer readings keep theirs."""
        self.states.append(state)
        stride = 2 ** (len(self.states) // _KEPT_SPECTRA).bit_length()
        thinning = len(self.states) == stride // 2 * _KEPT_SPECTRA
        for index in range(0 if thinning else max(len(self.states) - 2, 0), len(self.states) - 1):
            if index % stride and (reading := self.states[index].reading) and reading.spectra:
                self.states[index] = replace(self.states[index], reading=replace(reading, spectra=None, precedent=None))

    def _offer(self, span: Span, state: State) -> None:
        """A history is shown by its latest span of a kind, and one recording by its longest and clearest."""
        kind = (state.instant.state, state.instant.fault)
        if self._is_history and not self._first_healthy and state.instant.state in ("healthy", "watch"):
            self._first_healthy = (span, state)
        if self._is_history or kind not in self._examples or _clarity(span, state) > _clarity(*self._examples[kind]):
            self._examples[kind] = (span, state)


def _clarity(span: Span, state: State) -> tuple[int, float, float]:
    evidence = state.reading.evidence if state.reading else None
    prominence_db = evidence.prominence_db if evidence and state.instant.fault else 0.0
    return round(span.duration_s), prominence_db, state.reading.levels["rms_g"] if state.reading else 0.0


def _log_odds(reading: Reading) -> float:
    return max(reading.evidence.log_odds, SUSPECT) if reading.evidence else SUSPECT
