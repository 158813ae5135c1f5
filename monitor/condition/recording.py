"""One recording's verdict, from all its readings and with no delay."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

from monitor.records import State, Verdict

# The share of readings that decides. Damage and clipping come and go, but one odd span in many is chance.
_PROBLEM_SHARE = 1 / 3
_SENSOR_FAULT_SHARE = 0.1


def weigh(states: Sequence[State]) -> Verdict:
    if not states:
        return Verdict("unknown", None, "The recording holds no samples to judge.")
    running = [state for state in states if state.instant.state in ("healthy", "warning", "danger")]
    problems = [state for state in running if state.instant.state != "healthy"]
    damaged = [state for state in problems if state.instant.fault]
    broken = [state for state in states if state.instant.state == "sensor_fault"]
    confirmed = {concern.kind for state in states for concern in state.concerns}

    def prevails(found: list[State], kind: str) -> bool:
        return bool(found) and (kind in confirmed or _seconds(found) > _PROBLEM_SHARE * _seconds(running) * 1.001)

    likely = bool(damaged) and fmean(map(_probability, running)) >= 0.5
    if (likely or prevails(damaged, "bearing")) and _seconds(damaged) > _seconds(broken):
        return _speaking_for(_same_fault(damaged), states)
    if _seconds(broken) >= _SENSOR_FAULT_SHARE * _seconds(states) or len(broken) == len(states):
        return _speaking_for(broken, states)
    if prevails(problems, "vibration"):
        return _speaking_for([state for state in problems if not state.instant.fault] or problems, states)
    by_name = {name: [s for s in states if s.instant.state == name] for name in ("healthy", "unknown", "stopped")}
    if by_name["healthy"]:
        verdict = _speaking_for(by_name["healthy"], states)
        doubt = f" {len(problems)} showed a problem, too few to rely on: record for longer." if problems else ""
        return replace(verdict, reason=verdict.reason + doubt)
    return _speaking_for(max(by_name["stopped"], by_name["unknown"], key=_seconds) or list(states), states)


def _seconds(states: Sequence[State]) -> float:
    return sum(state.reading.duration_s for state in states if state.reading)


def _probability(state: State) -> float:
    return state.reading.evidence.probability if state.reading and state.reading.evidence else 0.0


def _same_fault(damaged: list[State]) -> list[State]:
    """The readings that name the most often named part. A name needs the backing of a quarter of them."""
    votes: Counter[str | None] = Counter()
    for state in damaged:
        if state.instant.fault != "unlocated":
            votes[state.instant.fault] += 1
    named = [[state for state in damaged if state.instant.fault == fault] for fault in votes]
    best = max(named, key=lambda states: (len(states), sum(map(_probability, states))), default=[])
    if 4 * len(best) >= len(damaged):
        return best
    return [state for state in damaged if state.instant.fault == "unlocated"] or best


def _speaking_for(agreeing: list[State], states: Sequence[State]) -> Verdict:
    """The verdict of a typical one of the readings that agree, and how many those are."""
    dangerous = [state for state in agreeing if state.instant.state == "danger"]
    confirmed = any(state.verdict.state == "danger" for state in dangerous)
    if confirmed or len(dangerous) > _PROBLEM_SHARE * len(agreeing):
        typical = dangerous
    else:
        typical = [state for state in agreeing if state.instant.state != "danger"]
    verdict = sorted(typical, key=_probability)[len(typical) // 2].instant
    if len(agreeing) == len(states):
        return verdict
    return replace(verdict, reason=f"{verdict.reason} ({len(agreeing)} of {len(states)} readings.)")
