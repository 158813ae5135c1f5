"""From the channels' concerns, or the lack of them, to one state and its reason. They are merged only here."""

from collections.abc import Sequence

from monitor.condition.baseline import READY_READINGS, Usual
from monitor.condition.velocity_channel import judged_velocity_mm_s
from monitor.diagnosis.general.wording import ESTIMATED
from monitor.records import SUSPECT, Concern, Outlook, Reading, Verdict
from monitor.settings.condition import ConditionSettings

_FAINTEST_G = 0.0002
_WORTH_SAYING = 0.1  # of a baseline: a short recording begins one too, and it means nothing there


def alarming(concerns: Sequence[Concern], notes: Sequence[str] = ()) -> Verdict:
    """The worst severity, with every reason, worst first. A damaged part is named whichever concern is worse."""
    ordered = sorted(concerns, key=lambda concern: concern.severity != "danger")
    bearing = next((concern for concern in ordered if concern.fault), None)
    return Verdict(
        ordered[0].severity,
        bearing.fault if bearing else None,
        " ".join((*(concern.reason for concern in ordered), *notes)),
        cause=next((concern.cause for concern in ordered if concern.cause), None),
        outlook=bearing.outlook if bearing else Outlook(),
        fault_order=bearing.fault_order if bearing else None,
    )


def watching(doubts: Sequence[Concern], notes: Sequence[str] = ()) -> Verdict:
    """Something is there that the evidence cannot yet settle."""
    merged = alarming(doubts, notes)
    return Verdict("watch", None, merged.reason, merged.fault, merged.cause, merged.outlook, merged.fault_order)


def all_clear(
    reading: Reading, settings: ConditionSettings, usual: Usual, progress: float, feels: str | None
) -> Verdict:
    """Nothing was found: `healthy` if a model was able to look, and `unknown` if not."""
    evidence, site = reading.evidence, reading.site
    assert evidence
    assessed = evidence.assessed or bool(site and site.model_class != "unknown")
    if feels:
        sentences = [f"This sensor feels the damaged bearing at {feels}. Its own bearing shows no sign of damage."]
    elif evidence.assessed and evidence.log_odds >= SUSPECT and usual.settled:
        sentences = [
            "No sign of new damage: these peaks are usual for this bearing, and are not growing.",
            evidence.reason,
        ]
    elif evidence.assessed:
        sentences = [f"No {'lasting ' * (evidence.log_odds >= SUSPECT)}sign of bearing damage."]
    else:
        sentences = [evidence.reason]
    if reading.band_hz and assessed:
        narrow = f"the sensor shows nothing above {reading.band_hz:.0f} Hz, so it may miss early damage."
        assessed = progress == 1
        sentences = (
            [*sentences, f"Partly protected: {narrow}"]
            if assessed
            else [
                f"Not judged: {narrow}",
                f"One measurement cannot show the bearing to be sound, but a history of {READY_READINGS} readings can.",
            ]
        )
    if reading.calibrated and (rms_g := reading.levels["rms_g"]) < _FAINTEST_G:
        assessed, sentences = False, [f"{rms_g:.2g} g RMS is less than a sensor's own noise. Check the unit and scale."]
    if (velocity_mm_s := judged_velocity_mm_s(reading)) is not None:
        sentences.append(f"The velocity is {velocity_mm_s:.2g} mm/s RMS. {settings.velocity_limits_reason}")
    if _WORTH_SAYING < progress < 1:
        sentences.append(f"The baseline is {progress:.0%} learnt.")
    missing = (caveat for caveat in evidence.caveats if not caveat.startswith(ESTIMATED))
    sentences += (*missing, *([site.reason] if site else ()), *reading.notes)
    return Verdict("healthy" if assessed else "unknown", None, " ".join(sentences))
