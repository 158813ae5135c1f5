"""What to do about a verdict, in a sentence or two."""

from monitor.condition.cause_advice import CAUSE_ADVICE
from monitor.messages import spoken_duration
from monitor.records import Fault, StateName, Verdict

_BY_STATE: dict[StateName, str] = {
    "healthy": "Nothing to do.",
    "watch": "No action is needed yet. Keep measuring: more readings will show whether this grows or is normal.",
    "warning": (
        "Check the balance, alignment, bolts and lubrication at the next opportunity. "
        "If the alarm is only for growth since the baseline, and a new duty explains it, take it as normal with "
        "`baseline accept`. That cannot overrule a velocity limit."
    ),
    "danger": (
        "Vibration at this level damages the machine. Lower the load or stop it, then check the balance, "
        "alignment and bolts."
    ),
    "stopped": "Nothing is judged while the machine stands still. An alarm raised before the stop still holds.",
    "sensor_fault": "The machine is not protected until the signal is good again. Correct what the reason names.",
    "no_data": "The machine is not protected. Check the sensor's power, its gateway and its topic with `check`.",
    "unknown": "The bearing was not judged, so it may not be healthy. The reason says what is missing.",
}
_URGENCY: dict[StateName, str] = {
    "warning": "Order a bearing, and plan to fit it at the next stop. Watch the impact level until then.",
    "danger": "Replace the bearing as soon as the machine can be stopped.",
}
_BY_FAULT: dict[Fault, str] = {
    "outer_race": "During the repair, check the housing's fit and the alignment, and look for electrical fluting.",
    "inner_race": "During the repair, check the shaft's fit and balance. This damage is often worse than it measures.",
    "rolling_element": "During the repair, check the lubricant for dirt and water. Its signs come and go.",
    "cage": "A cage can fail with little more warning, so do not wait long. Check the lubricant.",
    "unlocated": "The damaged part is not known, so confirm the finding on the machine first.",
}


def advice(verdict: Verdict) -> str:
    cause = CAUSE_ADVICE[verdict.cause] if verdict.cause else ""
    if verdict.fault and verdict.state in _URGENCY:
        return f"{_urgency(verdict)} {_BY_FAULT[verdict.fault]} {cause}".strip()
    if cause:
        return f"Lower the load or stop the machine. {cause}" if verdict.state == "danger" else cause
    return _BY_STATE[verdict.state]


def _urgency(verdict: Verdict) -> str:
    if verdict.state == "warning" and verdict.outlook.is_urgent:
        soonest_s = verdict.outlook.danger_in_low_s or 0.0
        return f"Danger may come in {spoken_duration(soonest_s)}. Get a bearing now, and fit it before then."
    return _URGENCY[verdict.state]
