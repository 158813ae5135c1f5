"""The severity rule for the bearing: evidence says whether and where, and growth says how bad."""

from dataclasses import replace
from typing import get_args

from monitor.condition.findings import Case, Certainty, Finding, envelope_g, in_words
from monitor.records import Concern, Evidence, Fault

_FIRM_PROBABILITY = 0.9
_CLEAR_PROBABILITY = 0.99
_CLEAN_PROBABILITY = 0.3
_FAMILIAR_PROBABILITY = 0.15  # a baseline's mean, above which faint lines belong to the machine
_PLAIN_DB = 20.0  # sound bearings show lines too, but fainter than this
_HARD_KURTOSIS = 7.0  # a damaged element may draw no lines at all; a sound set that is a little uneven is milder
_OUTGROWN = 2.0  # a load lifts lines and envelope alike; damage lifts its lines this much more
_WIDE_RATE = 5000.0  # below this a sensor feels the structure and the process more than the bearing


def find_damage(case: Case) -> Finding | None:
    found = _with_site_model(case, _from_general_model(case)) or _from_line_growth(case) or _from_growth(case)
    return _graded(case, found) if found else None


def is_clean(case: Case) -> bool:
    """Whether a reading with no damage found is good enough to help clear a concern."""
    evidence = case.reading.evidence
    if evidence and evidence.assessed:
        return case.calm and evidence.probability < max(_CLEAN_PROBABILITY, 2 * case.usual_probability)
    return case.calm and bool(case.growth)


def _finding(case: Case, fault: Fault, reason: str, certainty: Certainty) -> Finding:
    return Finding(Concern("bearing", "warning", fault, reason, envelope_g(case.reading)), certainty)


def _from_general_model(case: Case) -> Finding | None:
    evidence = case.reading.evidence
    if not (evidence and evidence.fault):
        return None
    certainty = _certainty(case, evidence)
    if certainty == "faint" and case.usual_probability >= _FAMILIAR_PROBABILITY and not case.damaged:
        return None
    return _finding(case, evidence.fault, evidence.reason, certainty)


def _certainty(case: Case, evidence: Evidence) -> Certainty:
    plain = evidence.prominence_db >= _PLAIN_DB
    lines = case.growth.get(f"{evidence.fault}_g")
    hard = evidence.fault in ("rolling_element", "unlocated") and evidence.kurtosis >= _HARD_KURTOSIS
    if not (plain or hard or (lines and lines.excess_db > 0) or case.grown(imfs=False)):
        # Off the races, only a baseline can tell faint damage from the way this bearing has always run.
        return "faint" if case.growth or evidence.fault in ("outer_race", "inner_race") else "undecided"
    if plain and evidence.probability >= _CLEAR_PROBABILITY and evidence.fault != "unlocated":
        return "clear"
    return "firm" if evidence.probability >= _FIRM_PROBABILITY else "weak"


def _with_site_model(case: Case, general: Finding | None) -> Finding | None:
    """The general model names the part. A site model adds its class, and speaks alone where the other cannot."""
    site = case.reading.site
    if not (site and site.fault):
        return general
    if not (general and general.concern.fault):
        return _finding(case, site.fault, site.reason, "firm")
    fault = site.fault if general.concern.fault == "unlocated" else general.concern.fault
    clear = general.certainty == "clear" or site.fault == general.concern.fault
    return _finding(case, fault, f"{general.concern.reason} {site.reason}", "clear" if clear else "firm")


def _from_line_growth(case: Case) -> Finding | None:
    """The general model leans to a part without being sure, and that part's lines have grown."""
    evidence, envelope = case.reading.evidence, case.growth.get("envelope_g")
    if not (evidence and envelope):
        return None
    for part in get_args(Fault):
        lines = case.growth.get(f"{part}_g")
        leans = evidence.probabilities.get(part, 0.0) >= _CLEAN_PROBABILITY
        if lines and leans and lines.excess_db > 0 and lines.ratio >= _OUTGROWN * envelope.ratio:
            name = part.replace("_", " ").capitalize()
            return _finding(case, part, f"{name}: its envelope lines have grown.", "weak")
    return None


def _from_growth(case: Case) -> Finding | None:
    """Growth alone is the bearing's only if that is known to be damaged, or the general model cannot rule it out."""
    evidence = case.reading.evidence
    suspect = evidence.ambiguous if evidence and evidence.assessed else case.reading.rate >= _WIDE_RATE
    level = case.grown(imfs=False)
    if not level or not (case.damaged or suspect):
        return None
    why_unlocated = f" {evidence.reason}" if evidence and suspect else ""
    return _finding(case, "unlocated", f"Rising vibration: {in_words(level)}.{why_unlocated}", "weak")


def _graded(case: Case, found: Finding) -> Finding:
    reading, sentences, ratio = case.reading, [found.concern.reason], 1.0
    if reading.coefficient:
        sentences.append(reading.coefficient.reason)
    if lines := case.growth.get(f"{found.concern.fault}_g"):
        sentences.append(f"Fault lines {lines.ratio:.1f}x baseline.")
    if envelope := case.growth.get("envelope_g"):
        ratio = envelope.ratio
        if in_words(envelope) not in found.concern.reason:
            sentences.append(f"Envelope level {ratio:.1f}x baseline.")
    elif case.onset_g:
        ratio = envelope_g(reading) / case.onset_g
        sentences.append(f"Envelope level {ratio:.1f}x what it was when damage first showed.")
    concern = replace(found.concern, reason=" ".join(sentences))
    # Lines start from the noise, so they grow much further than the envelope does.
    lines_dominate = lines and lines.ratio >= case.settings.growth_danger**2 and ratio >= case.settings.growth_warning
    if ratio >= case.settings.growth_danger or lines_dominate:
        concern = replace(concern, severity="danger")
    return replace(found, concern=concern)
