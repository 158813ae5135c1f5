"""One sensor's condition through time: readings in, states out."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from monitor.condition.baseline import Baseline, RangeSummary
from monitor.condition.bearing_rule import find_damage, is_clean
from monitor.condition.findings import Case, Finding, envelope_g, is_steady
from monitor.condition.persistence import Persistence
from monitor.condition.verdicts import all_clear, worst_of
from monitor.condition.vibration_rule import find_vibration, is_smooth
from monitor.diagnosis.signal_check import too_quiet
from monitor.records import AlarmKind, Concern, Reading, SignalCheck, State, Verdict
from monitor.settings.condition import ConditionSettings

_KINDS: tuple[AlarmKind, ...] = ("bearing", "vibration", "sensor")
_NOISE_LINE_DB = 13.0  # white noise alone has lines up to about 11 dB over its mean
_SENSOR_NOISE_G = 0.03  # what a noisy MEMS sensor reads at rest
_QUIET_SHARE = 1 / 3  # of the baseline


class SensorCondition:
    """Its clock is the readings' own time, so a replay gives the same states as live running."""

    def __init__(self, settings: ConditionSettings, burst: bool, saved: dict[str, Any] | None = None) -> None:
        saved = saved or {}
        self._settings = settings
        self._burst = burst
        self._baseline = Baseline(settings, saved.get("baseline"))
        self._kinds = {kind: Persistence(settings, burst, saved.get(kind)) for kind in _KINDS}
        self._silence: str | None = saved.get("silence")
        self._last_time: float | None = saved.get("last_time")
        self._onset: list[Any] | None = saved.get("onset")  # rpm and envelope level when damage first showed
        self._was_healthy: bool = saved.get("was_healthy", False)
        self._progress: float = saved.get("progress", 0.0)

    def saved(self) -> dict[str, Any]:
        """Everything that it knows, as JSON."""
        return {
            "baseline": self._baseline.saved(),
            **{kind: persistence.saved() for kind, persistence in self._kinds.items()},
            "silence": self._silence,
            "last_time": self._last_time,
            "onset": self._onset,
            "was_healthy": self._was_healthy,
            "progress": self._progress,
        }

    def update(self, reading: Reading) -> State:
        step_s = self._step_s(reading)
        self._silence = None
        self._baseline.sampled_at(reading.rate)
        normal = self._baseline.normal(reading.rpm)
        check = reading.check or _only_noise(reading, normal)
        if check and check.state == "sensor_fault":
            fault = Finding(Concern("sensor", "warning", None, check.reason), "firm")
            self._kinds["sensor"].see(fault, reading.time, step_s)
        else:
            self._kinds["sensor"].miss(True, step_s)

        if check:
            instant = Verdict(check.state, None, " ".join((check.reason, *reading.notes)))
        else:
            instant = self._judge(reading, step_s)
        verdict = self._delayed(instant)
        self._was_healthy = verdict.state == "healthy"
        warning_mm_s, danger_mm_s = self._settings.velocity_limits_mm_s
        references = {f"baseline_{name}": value for name, value in normal.items()}
        references.update(velocity_warning_mm_s=warning_mm_s, velocity_danger_mm_s=danger_mm_s)
        return State(reading.time, verdict, instant, self.concerns, reading, self._progress, references)

    def silent(self, now: float, reason: str) -> State:
        """The state of a sensor that has stopped sending. Its next reading ends it."""
        self._silence, self._was_healthy = reason, False
        verdict = Verdict("no_data", None, reason + self._standing())
        return State(now, verdict, Verdict("no_data", None, reason), self.concerns, None, self._progress)

    @property
    def concerns(self) -> tuple[Concern, ...]:
        found = {kind: persistence.concern for kind, persistence in self._kinds.items()}
        if self._silence is not None:
            found["sensor"] = Concern("sensor", "warning", None, self._silence)
        return tuple(concern for concern in found.values() if concern)

    def reset_baseline(self) -> None:
        self._baseline.forget()
        self._progress = 0.0

    def repaired(self) -> None:
        self.reset_baseline()
        for persistence in self._kinds.values():
            persistence.forget()
        self._onset, self._silence, self._was_healthy = None, None, False

    def forget(self, kind: AlarmKind) -> None:
        """What it felt of this kind came from a neighbour that has been repaired."""
        self._kinds[kind].forget()
        self._onset = None if kind == "bearing" else self._onset

    def accept(self, levels: Iterable[tuple[float | None, Mapping[str, float]]]) -> int:
        """Takes readings, each an rpm and its levels, as normal. Returns how many there were."""
        return self._baseline.accept(levels)

    def baseline_summary(self) -> list[RangeSummary]:
        return self._baseline.summary()

    def _step_s(self, reading: Reading) -> float:
        """The running time that a reading stands for. A stream's gaps and a silence were not watched."""
        previous, self._last_time = self._last_time, reading.time
        if previous is None or self._silence is not None:
            return reading.duration_s
        longest_s = 8 * 3600.0 if self._burst else 4 * reading.duration_s
        return max(reading.duration_s, min(reading.time - previous, longest_s))

    def _judge(self, reading: Reading, step_s: float) -> Verdict:
        bearing, vibration = self._kinds["bearing"], self._kinds["vibration"]
        case = Case(reading, self._settings, damaged=bearing.concern is not None, onset_g=self._onset_g(reading))
        if is_steady(reading):
            growth = self._baseline.growth(reading.rpm, reading.levels)
            case = replace(case, growth=growth, usual_probability=self._baseline.usual_probability(reading.rpm))
        shaking, damage = find_vibration(case, find_damage(case))
        if damage:
            bearing.see(damage, reading.time, step_s)
        elif case.growth or (reading.evidence and reading.evidence.assessed):
            bearing.miss(is_clean(case), step_s)
        if shaking:
            vibration.see(shaking, reading.time, step_s)
        else:
            vibration.miss(is_smooth(case), step_s)

        if not (bearing.concern or damage):
            self._onset = None
        elif not self._onset and is_steady(reading):
            self._onset = [reading.rpm, envelope_g(reading)]
        # Faint lines that come and go from the first day are part of what is normal.
        sound = not damage or (damage.certainty in ("undecided", "faint") and not case.growth)
        if sound and not shaking and not bearing.uneasy and not vibration.concern and is_steady(reading):
            probability = reading.evidence.probability if reading.evidence else 0.0
            self._baseline.learn(reading.rpm, reading.levels, probability, step_s)
        self._progress = self._baseline.progress(reading.rpm)
        concerns = [finding.concern for finding in (damage, shaking) if finding]
        return worst_of(concerns, reading.notes) if concerns else all_clear(reading, case.growth, self._progress)

    def _onset_g(self, reading: Reading) -> float | None:
        """The envelope level at which the damage was first seen, allowing for a higher speed now."""
        if not self._onset:
            return None
        rpm, level_g = self._onset
        return level_g * (max(1.0, reading.rpm / rpm) ** 2 if reading.rpm and rpm else 1.0)

    def _delayed(self, instant: Verdict) -> Verdict:
        if instant.state == "stopped":
            return Verdict("stopped", None, instant.reason + self._standing())
        machine = [concern for concern in self.concerns if concern.kind != "sensor"]
        if instant.state == "sensor_fault" and (self._kinds["sensor"].concern or not machine):
            return Verdict("sensor_fault", None, instant.reason + self._standing())
        if machine:
            return worst_of(machine)
        if instant.state in ("warning", "danger"):
            return Verdict("healthy" if self._was_healthy else "unknown", None, f"Not yet confirmed: {instant.reason}")
        return instant

    def _standing(self) -> str:
        concerns = (concern for concern in self.concerns if concern.kind != "sensor")
        return "".join(f" The {concern.kind} {concern.severity} still stands." for concern in concerns)


def _only_noise(reading: Reading, normal: Mapping[str, float]) -> SignalCheck | None:
    """A sensor whose own noise is over `stopped_g` shows a stop only by the lack of any line in its spectrum."""
    has_lines = reading.levels.get("tallest_line_db", _NOISE_LINE_DB) >= _NOISE_LINE_DB
    if has_lines or (reading.evidence and reading.evidence.fault):
        return None
    rms_g = reading.levels["rms_g"]
    measured = f"{rms_g:.2g} g RMS of plain noise"
    if rms_g < _QUIET_SHARE * normal.get("rms_g", 0.0):
        tachometer_rpm = reading.rpm if reading.speed_source == "tachometer" else None
        return too_quiet(f"{measured}, against {normal['rms_g']:.2g} g when running", tachometer_rpm)
    if rms_g < _SENSOR_NOISE_G:
        return SignalCheck("unknown", f"Only {measured}: the machine is at rest, or the sensor does not feel it.")
    return None
