"""On and off delay: how findings of one kind become a concern, and how it ends."""

from dataclasses import dataclass, field, replace
from typing import Any

from monitor.condition.findings import Certainty, Finding
from monitor.records import Concern, Fault
from monitor.settings.condition import ConditionSettings

_LONGEST_OFF_DELAY_S = 86400.0
_RELAPSE_S = 7 * 86400.0  # a concern that returns within this time is the same problem
_VOTE_MEMORY = 0.95
_VOTES_TO_RENAME = 3.0  # times those of the present name
# What a reading counts for, in readings of `on_readings`. A stream gives chance 28,800 tries a day, and its next
# span is seconds away; a burst is one of few.
_STREAM_WEIGHTS: dict[Certainty, float] = {"undecided": 0.0, "faint": 0.1, "weak": 0.15, "firm": 1.0, "clear": 1.5}
_BURST_WEIGHTS: dict[Certainty, float] = {"undecided": 0.0, "faint": 0.3, "weak": 0.6, "firm": 1.0, "clear": 3.0}


@dataclass
class Memory:
    """All that must survive a restart."""

    concern: Concern | None = None
    support: float = 0.0  # readings for a concern, less those against
    support_s: float = 0.0
    last_weight: float = 0.0
    danger_support: float = 0.0
    clean: int = 0
    clean_s: float = 0.0
    first_raised: float | None = None
    raised: float = 0.0
    last_seen: float = 0.0
    votes: dict[Fault, float] = field(default_factory=dict)


class Persistence:
    def __init__(self, settings: ConditionSettings, burst: bool, saved: dict[str, Any] | None = None) -> None:
        self._settings = settings
        self._burst = burst
        self._memory = Memory(**(saved or {}))
        if saved and saved["concern"]:
            self._memory.concern = Concern(**saved["concern"])

    @property
    def concern(self) -> Concern | None:
        return self._memory.concern

    @property
    def uneasy(self) -> bool:
        """A concern stands, or is half-way there."""
        return self.concern is not None or 2 * self._memory.support >= self._settings.on_readings

    def saved(self) -> dict[str, Any]:
        return {**vars(self._memory), "concern": dict(vars(self.concern)) if self.concern else None}

    def forget(self) -> None:
        self._memory = Memory()

    def see(self, found: Finding, time: float, step_s: float) -> None:
        """A reading that shows the problem; it stands for `step_s` of running."""
        memory, needed = self._memory, self._settings.on_readings
        weight = (_BURST_WEIGHTS if self._burst else _STREAM_WEIGHTS)[found.certainty]
        dangerous = found.concern.severity == "danger"
        if dangerous and self._burst and found.certainty == "firm":
            weight = _BURST_WEIGHTS["clear"]
        memory.support = min(needed, memory.support + weight)
        memory.support_s += step_s
        memory.last_weight = weight
        memory.danger_support = min(needed, max(0.0, memory.danger_support + (weight if dangerous else -weight)))
        memory.clean, memory.clean_s = 0, 0.0
        fault = self._vote(found.concern.fault, weight)
        if memory.concern:
            self._revise(memory.concern, found.concern, fault)
        elif memory.support >= needed - 1e-9 and memory.support_s >= self._settings.on_delay:
            if memory.first_raised is None or time - memory.last_seen > _RELAPSE_S:
                memory.first_raised = time
            memory.raised = time
            confirmed = dangerous and memory.danger_support >= needed / 2
            memory.concern = replace(found.concern, severity="danger" if confirmed else "warning")
        if memory.concern:
            memory.last_seen = time

    def miss(self, clean: bool, step_s: float) -> None:
        """A reading that could have shown the problem, and does not."""
        memory = self._memory
        # Firm evidence gets through when it shows in over a third of the readings; weaker evidence needs half.
        against = min(memory.last_weight, 0.5) * (1.0 if clean else 0.5)
        memory.support = max(0.0, memory.support - against)
        memory.danger_support = max(0.0, memory.danger_support - 1)
        if not memory.concern:
            if not memory.support:
                memory.support_s, memory.votes = 0.0, {}
            return
        if not clean:
            return
        memory.clean += 1
        memory.clean_s += step_s
        if memory.clean >= self._settings.off_readings and memory.clean_s >= self._off_delay_s(memory.concern):
            self._memory = Memory(first_raised=memory.first_raised, last_seen=memory.last_seen)

    def _off_delay_s(self, concern: Concern) -> float:
        """A problem must stay away for as long as it has been around, so one that comes and goes stays one alarm."""
        memory = self._memory
        since = memory.first_raised or 0.0
        if concern.kind == "sensor":  # a mended cable is believed at once, the first time
            return min(memory.raised - since, _LONGEST_OFF_DELAY_S)
        return max(self._settings.off_delay, min(memory.last_seen - since, _LONGEST_OFF_DELAY_S))

    def _vote(self, fault: Fault | None, weight: float) -> Fault | None:
        """The name to go by. A located fault replaces `unlocated` after two readings, another only by outvoting it."""
        memory = self._memory
        present = memory.concern.fault if memory.concern else fault
        if fault in (None, "unlocated"):
            return present
        votes = {name: count * _VOTE_MEMORY for name, count in memory.votes.items()}
        votes[fault] = votes.get(fault, 0.0) + min(weight, 1.5)
        memory.votes = votes
        if present in (None, "unlocated"):
            return fault if votes[fault] > 1.0 and votes[fault] == max(votes.values()) else present
        return fault if votes[fault] > _VOTES_TO_RENAME * max(votes.get(present, 0.0), 1.0) else present

    def _revise(self, standing: Concern, found: Concern, fault: Fault | None) -> None:
        """Severity only rises while a concern lasts: worn surfaces often run quieter for a while before they fail."""
        escalates = standing.severity == "warning" and self._memory.danger_support >= self._settings.on_readings - 1e-9
        reason = found.reason if found.fault == fault else standing.reason
        if escalates and found.fault != fault:
            reason = f"{standing.reason} Now: {found.reason}"
        severity = "danger" if escalates else standing.severity
        self._memory.concern = Concern(standing.kind, severity, fault, reason, found.strength)
