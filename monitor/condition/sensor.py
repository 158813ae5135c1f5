"""One sensor's condition through time: readings in, states out."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from monitor.condition.accumulator import FIRM, Accumulator, Finding, Pace
from monitor.condition.attribution import Neighbour, may_be_anothers
from monitor.condition.baseline import READY_READINGS, Baseline, RangeSummary, Usual, at_speed, is_steady
from monitor.condition.defect_channel import Context, DefectChannel
from monitor.condition.signal_channel import FAINT_G, judge_signal
from monitor.condition.spectral_memory import SpectralMemory
from monitor.condition.verdicts import alarming, all_clear, watching
from monitor.condition.vibration import Vibration
from monitor.diagnosis.setup import Setup
from monitor.records import SUSPECT, UNMISTAKABLE, AlarmKind, Concern, Reading, State, Verdict
from monitor.sampling.dates import DAY_S
from monitor.settings.condition import ConditionSettings

# How long a first alarm waits for the machine's other sensors, in case it is theirs.
STREAM_WAIT_S, BURST_WAIT_S = 2.0, 1800.0
_LONGEST_STEP_S = DAY_S
_TOLERATED, _TOLERATED_WHILE_YOUNG = 2.0, 4.0  # times the power of a sound bearing's own peaks
_TOLERATED_ON_A_ROUTE = 1.4  # with a day or more between readings, there are too few to wait for more
_PERIOD_BURSTS = 300  # this many complete the baseline's period, so that a history with no times learns too
_SAME_LEVEL = 0.3  # nepers
_STARTED = 3.0  # times the level at rest


@dataclass
class _Notes:
    """What must survive a restart, beside the channels and the baseline."""

    silence: str | None = None
    last_time: float | None = None
    judged_time: float | None = None
    step_s: float = 0.0
    progress: float = 0.0
    scale: float | None = None
    rms_g: float | None = None  # of the last reading
    announced: list[AlarmKind] = field(default_factory=list)


class SensorCondition:
    """Its clock is the readings' own time, so a replay gives the same states as live running."""

    def __init__(
        self,
        settings: ConditionSettings,
        burst: bool,
        saved: dict[str, Any] | None = None,
        setup: Setup | None = None,
        spectra: bytes | None = None,
    ) -> None:
        saved = saved or {}
        self._settings, self._burst, self._setup = settings, burst, setup or Setup()
        self._baseline = Baseline(settings, saved.get("baseline"))
        self.spectra = SpectralMemory(spectra)
        self._signal = Accumulator(settings, saved.get("signal"), mends=True)
        self._defect = DefectChannel(settings, self._setup, saved.get("defect"))
        self._vibration = Vibration(settings, saved.get("vibration"))
        self._notes = _Notes(**saved.get("notes", {}))
        self._last: tuple[State, Usual] | None = None  # if it was of running

    def saved(self) -> dict[str, Any]:
        """Everything that it knows but the spectra, as JSON."""
        return {
            "baseline": self._baseline.saved(),
            "signal": self._signal.saved(),
            "defect": self._defect.saved(),
            "vibration": self._vibration.saved(),
            "notes": dict(vars(self._notes)),
        }

    def update(self, reading: Reading, neighbours: Sequence[Neighbour] = ()) -> State:
        pace = self._pace(reading)
        self._notes.silence = None
        self._baseline.sampled_at(reading.rate)
        self._follow_scale(reading)
        usual = self._usual(reading)
        signal = judge_signal(reading, usual.running, usual.learnt, self._settings.stopped_g)
        check, broken = signal.check, bool(signal.check and signal.check.state == "sensor_fault")
        self._signal.see(Finding(FIRM, check.reason) if check and broken else Finding(clean=True), pace)
        clipped, reading = reading.check is not None, replace(reading, check=check) if check else reading
        if signal.running:
            self._notes.judged_time = reading.time
            usual = self._usual(reading) if self._was_at_rest(reading, usual) else usual
            instant = self._judge(reading, usual, pace, neighbours, clipped)
        else:
            assert check
            self._defect.skip(reading.time, check.state != "stopped")
            instant = Verdict(check.state, None, " ".join((check.reason, *reading.notes)))
        self._notes.rms_g = reading.levels["rms_g"]
        self._announce(neighbours, reading.time)

        warning_mm_s, danger_mm_s = self._settings.velocity_limits_mm_s
        references = {f"baseline_{name}": value for name, value in usual.levels.items()}
        references.update(velocity_warning_mm_s=warning_mm_s, velocity_danger_mm_s=danger_mm_s)
        concerns = self.concerns
        verdict = self._shown(instant, concerns, reading) if signal.running else self._paused(instant, concerns)
        if instant.state in ("healthy", "unknown", "watch") and self._defect.growth_stands and signal.running:
            instant = verdict  # a comparison with the baseline is never of one reading alone
        state = State(reading.time, verdict, instant, concerns, reading, self._notes.progress, references)
        self._last = (state, usual) if signal.running else None
        return state

    def reconsider(self, neighbours: Sequence[Neighbour], time: float) -> State | None:
        """The last state again, if what the neighbours have shown since then, or the passing of time, changes it."""
        before = list(self._notes.announced)
        gave_way = self._defect.give_way(neighbours, "bearing" in before)
        self._announce(neighbours, time)
        if not self._last or not (gave_way or self._notes.announced != before):
            return None
        (state, usual), concerns = self._last, self.concerns
        assert state.reading
        instant = self._below_alarm(state.reading, usual) if gave_way else state.instant
        verdict = self._shown(instant, concerns, state.reading)
        self._last = replace(state, verdict=verdict, instant=instant, concerns=concerns), usual
        return self._last[0]

    def silent(self, now: float, reason: str) -> State:
        """The state of a sensor that has stopped sending. Its next reading ends it."""
        self._notes.silence, self._last = reason, None
        verdict = Verdict("no_data", None, reason + _standing(self.concerns))
        return State(now, verdict, Verdict("no_data", None, reason), self.concerns, None, self._notes.progress)

    @property
    def concerns(self) -> tuple[Concern, ...]:
        notes = self._notes
        found = [self._defect.concern()] if "bearing" in notes.announced else []
        found += [self._vibration.concern()] if "vibration" in notes.announced else []
        broken = self._signal.latest.reason if self._signal.raised and self._signal.latest else None
        if (reason := broken if notes.silence is None else notes.silence) is not None:
            found.append(Concern("sensor", "warning", None, reason))
        return tuple(found)

    @property
    def waiting(self) -> bool:
        """An alarm is due, and waits for the machine's other sensors."""
        return any(kind not in self._notes.announced for kind in self._raised())

    @property
    def undecided(self) -> bool:
        """It shows something that may yet turn out to be another sensor's."""
        known = self._defect.known
        return bool(known.claim and not known.owned) or self.waiting

    @property
    def wait_s(self) -> float:
        return BURST_WAIT_S if self._burst else STREAM_WAIT_S

    @property
    def feels(self) -> str | None:
        return self._defect.known.feels

    def as_neighbour(self, name: str) -> Neighbour:
        notes = self._notes
        heard = -math.inf if notes.judged_time is None else notes.judged_time
        absent = notes.silence is not None or notes.judged_time != notes.last_time
        claim = self._defect.known.claim if "bearing" in notes.announced or not absent else None
        return Neighbour(name, heard, absent, claim, self._vibration.strength, notes.announced)

    def reset_baseline(self) -> None:
        self._baseline.forget()
        self._defect.accept()
        self._vibration.forget_growth()
        self.spectra, self._notes.progress = SpectralMemory(), 0.0

    def repaired(self) -> None:
        self.reset_baseline()
        for kind in ("bearing", "vibration", "sensor"):
            self.forget(kind)
        self._notes.silence = None

    def forget(self, kind: AlarmKind) -> None:
        """What it showed of this kind has been dealt with, here or at the neighbour that it came from."""
        (self._defect if kind == "bearing" else self._vibration if kind == "vibration" else self._signal).forget()
        self._notes.announced = [other for other in self._notes.announced if other != kind]
        if kind == "bearing":
            self.spectra.forget_averages()
            if "vibration" not in self._notes.announced:
                self._vibration.forget_growth()
            self._defect.known.feels, self._defect.known.only_feels = None, False
        self._last = None

    def accept(self, levels: Iterable[tuple[float | None, Mapping[str, float]]]) -> int:
        """Takes readings, each an rpm and its levels, as normal. Returns how many there were."""
        taken = self._baseline.accept(levels)
        self.spectra.keep_only(self._baseline.keys() - taken.keys())
        self.spectra.forget_averages()
        self._defect.accept()
        self._vibration.forget_growth()
        return sum(taken.values())

    def baseline_summary(self) -> list[RangeSummary]:
        return self._baseline.summary()

    def _pace(self, reading: Reading) -> Pace:
        """A stream's gaps and a silence were not watched."""
        notes = self._notes
        previous, notes.last_time, notes.step_s = notes.last_time, reading.time, reading.duration_s
        if previous is not None and notes.silence is None:
            longest_s = _LONGEST_STEP_S if self._burst else 4 * reading.duration_s
            notes.step_s = max(reading.duration_s, min(reading.time - previous, longest_s))
        return Pace(reading.time, notes.step_s, self._burst)

    def _follow_scale(self, reading: Reading) -> None:
        """A corrected unit changes the numbers and not the machine, unless the sender changed with it."""
        notes, rms_g = self._notes, reading.levels["rms_g"]
        ratio, notes.scale = reading.scale / (notes.scale or reading.scale), reading.scale
        if math.isclose(ratio, 1, rel_tol=0.01) or not (notes.rms_g and rms_g):
            return
        if abs(math.log(rms_g / notes.rms_g)) > min(abs(math.log(ratio)) / 2, _SAME_LEVEL):
            self._baseline.rescale(ratio)
            self.spectra.rescale(ratio)
            self._defect.rescale(ratio)
            self._vibration.forget_velocity()
            notes.rms_g *= ratio

    def _usual(self, reading: Reading) -> Usual:
        usual, onset = self._baseline.usual(reading.rpm), self._defect.known.onset
        return (
            replace(usual, running={**at_speed(onset, onset["rpm"], reading.rpm), **usual.running}) if onset else usual
        )

    def _was_at_rest(self, reading: Reading, usual: Usual) -> bool:
        """A leap from a faint baseline is a standby machine's first start: what was learnt was its neighbours."""
        before_g = self._notes.rms_g
        rest, levels = usual.levels, reading.levels
        if not (before_g and reading.calibrated and "floor_g" in rest and rest["rms_g"] < FAINT_G / 2):
            return False
        # A start raises every level, and a dry bearing or cavitation only the high frequencies.
        leapt = levels["rms_g"] > _STARTED * before_g and all(
            levels.get(name, math.inf) > _STARTED * rest[name]
            for name in ("rms_g", "floor_g", "velocity_mm_s")
            if name in rest
        )
        if not leapt or reading.speed_source == "tachometer" or (reading.evidence and reading.evidence.fault):
            return False
        self.reset_baseline()
        return True

    def _judge(
        self, reading: Reading, usual: Usual, pace: Pace, neighbours: Sequence[Neighbour], clipped: bool
    ) -> Verdict:
        """Shows the reading to every channel, and returns what it alone says."""
        growth, key = self._baseline.growth(reading, usual), self._baseline.key(reading.rpm)
        trusted, comparison = reading.check is None, None
        if reading.spectra and trusted and usual.levels:
            tolerated = _TOLERATED + (_TOLERATED_WHILE_YOUNG - _TOLERATED) * usual.youth
            tolerated -= (_TOLERATED - _TOLERATED_ON_A_ROUTE) * pace.step_s / _LONGEST_STEP_S
            comparison = self.spectra.compare(key, reading.spectra, tolerated)
        self._defect.give_way(neighbours, "bearing" in self._notes.announced)
        noise = self._vibration.high_frequencies(growth, pace)
        damage = self._defect.see(
            reading, pace, Context(usual, growth, self.spectra, comparison, noise, neighbours, trusted)
        )
        explained = bool(damage or self._defect.uneasy or self._defect.known.only_feels)
        calm = (self._defect.known.ratio or 0.0) < self._settings.growth_warning
        shaking = None if clipped else self._vibration.see(reading, growth, noise, pace, explained, calm)

        if trusted and is_steady(reading) and not (explained or self.feels or self._vibration.changing):
            self._learn(reading, pace)
        self._notes.progress = self._baseline.progress(reading.rpm)
        notes = (*([reading.check.reason] if reading.check else ()), *reading.notes)
        if found := [concern for concern in (damage, shaking) if concern]:
            return alarming(found, notes)
        if reading.check:
            return Verdict(reading.check.state, None, " ".join(notes))
        return self._below_alarm(reading, usual)

    def _learn(self, reading: Reading, pace: Pace) -> None:
        baseline, evidence = self._baseline, reading.evidence
        if evidence and evidence.strong_impacts:
            return
        young = baseline.is_young(reading.rpm)
        step_s = max(pace.step_s, self._settings.baseline_period / _PERIOD_BURSTS * self._burst)
        rough = self._vibration.too_rough
        baseline.learn(
            reading.rpm, {n: v for n, v in reading.levels.items() if not (rough and n.endswith("_mm_s"))}, step_s
        )
        if evidence and evidence.assessed:
            baseline.follow(reading.rpm, min(max(evidence.log_odds, SUSPECT - FIRM), UNMISTAKABLE), step_s)
        key = baseline.key(reading.rpm)
        if self._defect.peaks_may_be_growing:
            return
        if reading.spectra and (young or self.spectra.readings(key) < 2 * READY_READINGS):
            self.spectra.learn(
                key, reading.spectra, freely=young or baseline.outnumbers(key, self.spectra.readings(key))
            )
            self.spectra.keep_only(baseline.keys())

    def _doubts(self) -> list[Concern]:
        bearing = [self._defect.concern()] if self._defect.uneasy or self._defect.known.suspect else []
        return bearing + self._vibration.doubts(explained=bool(bearing or self._defect.known.only_feels))

    def _below_alarm(self, reading: Reading, usual: Usual) -> Verdict:
        if doubts := self._doubts():
            return watching(doubts, reading.notes)
        return all_clear(reading, self._settings, usual, self._notes.progress, self.feels)

    def _raised(self) -> list[AlarmKind]:
        explained = self._defect.raised or self._defect.known.only_feels
        shakes = self._vibration.is_raised(explained and "vibration" not in self._notes.announced)
        raised: dict[AlarmKind, bool] = {"bearing": self._defect.raised, "vibration": shakes}
        return [kind for kind in raised if raised[kind]]

    def _announce(self, neighbours: Sequence[Neighbour], time: float) -> None:
        """A new alarm is told once every other sensor has had the chance to show that it is theirs."""
        notes, defect = self._notes, self._defect
        raised, claim = self._raised(), defect.known.claim
        if not (raised or notes.announced):
            return
        announced = [kind for kind in raised if kind in notes.announced]
        slack_s = min(notes.step_s / 10, 60.0) if self._burst else notes.step_s / 2
        if "bearing" in raised:
            others = (each for each in neighbours if not (claim and each.claim and each.claim.includes(claim.order)))
            unheard = [each for each in others if each.heard < defect.since - slack_s]
            defect.known.owned = defect.known.owned or (claim if neighbours and not unheard else None)
            waits = not all(each.absent for each in unheard) and time < defect.raised_at + self.wait_s
            if not (waits and claim and may_be_anothers(claim, self._setup)):
                announced.append("bearing")
        if "vibration" in raised:
            own = self._vibration
            awaited = any(not (each.shaking or each.absent) and each.heard < own.since - slack_s for each in neighbours)
            stronger = any(each.shaking > own.strength and "vibration" not in each.announced for each in neighbours)
            if not (awaited or stronger) or time >= own.raised_at + self.wait_s:
                announced.append("vibration")
        notes.announced = sorted(set(announced))

    def _shown(self, instant: Verdict, concerns: Sequence[Concern], reading: Reading) -> Verdict:
        machine = [concern for concern in concerns if concern.kind != "sensor"]
        notes = (*([reading.check.reason] if reading.check else ()), *reading.notes)
        if machine:
            shown = alarming(machine, notes)
            doubts = self._doubts() if len(machine) == 1 else []
            others = [doubt.reason for doubt in doubts if doubt.kind != machine[0].kind]
            return replace(shown, reason=" ".join((shown.reason, *others)))
        if reading.check:
            return Verdict(reading.check.state, None, " ".join(notes))
        if instant.state in ("warning", "danger"):
            return watching(doubts, notes) if (doubts := self._doubts()) else _unconfirmed(instant)
        return instant

    def _paused(self, instant: Verdict, concerns: Sequence[Concern]) -> Verdict:
        """A stop or a bad signal neither hides an alarm nor ends it."""
        machine = [concern for concern in concerns if concern.kind != "sensor"]
        if machine and instant.state != "stopped" and not self._signal.raised:
            return alarming(machine)
        return replace(instant, reason=instant.reason + _standing(concerns))


def _unconfirmed(instant: Verdict) -> Verdict:
    return Verdict("watch", None, f"Not yet confirmed: {instant.reason}", instant.fault, instant.cause)


def _standing(concerns: Iterable[Concern]) -> str:
    return "".join(f" The {each.kind} {each.severity} still stands." for each in concerns if each.kind != "sensor")
