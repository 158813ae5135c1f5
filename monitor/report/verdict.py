"""What a sensor's state and alarms come to, in words."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from typing import Any

from monitor.condition.advice import advice
from monitor.condition.outlook import outlook_in_words
from monitor.messages import STATES_BY_URGENCY, spoken_duration
from monitor.records import Outlook, Verdict
from monitor.report.words import spoken, trouble


@dataclass(frozen=True)
class Banner:
    verdict: Verdict
    stands: bool = False  # it is an alarm's, which the present state does not show

    @property
    def heading(self) -> str:
        verdict = self.verdict
        what = trouble(verdict.fault, verdict.cause, verdict.suspected)
        return "Alarm stands. " * self.stands + spoken(verdict.state).capitalize() + (what and f": {what}")

    @property
    def advice(self) -> str:
        return advice(self.verdict)

    @property
    def time_left(self) -> str:
        """Until `danger`; empty if that is not known, or has come."""
        outlook = self.verdict.outlook
        if not outlook.danger_in_s or self.verdict.state == "danger":
            return ""
        low = spoken_duration(outlook.danger_in_low_s or 0)
        high = spoken_duration(outlook.danger_in_high_s) if outlook.danger_in_high_s else "much longer"
        return f"about {spoken_duration(outlook.danger_in_s)} ({low} to {high})"

    @property
    def outlook(self) -> str:
        return outlook_in_words(self.verdict.outlook)

    @property
    def reason(self) -> str:
        """Without the outlook, which the page gives a line of its own."""
        return self.verdict.reason.replace(self.outlook, "")

    @property
    def rank(self) -> int:
        """0 is the most urgent."""
        return STATES_BY_URGENCY.index(self.verdict.state)

    @property
    def is_quiet(self) -> bool:
        return self.verdict.state in ("healthy", "stopped")


def verdict_in(message: Mapping[str, Any]) -> Verdict:
    """Of a state's or an alarm's message."""
    outlook = Outlook(**{field.name: message.get(field.name) for field in fields(Outlook)})
    state = message.get("state") or message["severity"]
    named = message["fault"], message["reason"], message.get("suspected"), message.get("cause")
    return Verdict(state, *named, outlook, message.get("fault_order"))


def banners_of(verdict: Verdict, alarms: Iterable[Verdict]) -> list[Banner]:
    """An active alarm that the state does not show, as after a stop, goes first."""
    hidden = [] if verdict.state in ("warning", "danger") else [Banner(alarm, stands=True) for alarm in alarms]
    return [*sorted(hidden, key=lambda banner: banner.rank), Banner(verdict)]
