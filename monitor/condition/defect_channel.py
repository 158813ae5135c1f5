"""The Defect channel: log-odds that a part of the bearing is damaged, how bad it is, and whether it is this one's.

Two accumulators listen: one to what is unmistakable in a single reading, and one to peaks that are new or growing.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import msgspec

from monitor.condition import defect_wording as wording
from monitor.condition.accumulator import FIRM, Accumulator, Finding, Pace
from monitor.condition.attribution import Claim, Neighbour, owner_of
from monitor.condition.baseline import Growth, Usual, decibels
from monitor.condition.change_channel import highest_band_ratio
from monitor.condition.outlook import DamageTrend
from monitor.condition.peak_growth import Proposal, growth_of, log_odds_of, propose
from monitor.condition.spectral_memory import Comparison, SpectralMemory
from monitor.condition.surroundings import Surroundings
from monitor.diagnosis.setup import Setup
from monitor.records import PARTS, SUSPECT, UNMISTAKABLE, Concern, Fault, Outlook, Reading, Severity
from monitor.sampling.dates import DAY_S
from monitor.settings.condition import ConditionSettings

_OVER_USUAL = 2.5  # log-odds by which a reading must pass this bearing's usual ones
_FADING = -0.25  # the log-odds of a reading in which nothing has grown
_DOUBT_READINGS = 4  # over which the log-odds are averaged to decide on `watch`
_NAME_MEMORY = 0.95
_FEWEST_TURNS = 5  # over which the spectral memory can tell a bearing from a gear
_WIDE_RATE = 5000.0  # below this a sensor feels the structure and the process more than the bearing


@dataclass(frozen=True)
class Context:
    """What is known beside the reading."""

    usual: Usual
    growth: Mapping[str, Growth]
    memory: SpectralMemory
    comparison: Comparison | None
    high_frequencies: Finding | None
    neighbours: Sequence[Neighbour]
    trusted: bool  # no check doubts the signal


@dataclass(frozen=True)
class Sign:
    """A finding, and the part and family that it is about."""

    found: Finding
    part: Fault = "unlocated"
    order: float = 0.0  # on the reading's own axis
    bearing: str | None = None
    growth_db: float = 0.0  # over the baseline, if that is what found it


@dataclass
class _Knowledge:
    """All that must survive a restart, beside the accumulators."""

    doubt: float | None = None  # the running mean of the model's log-odds
    suspect: bool = False
    proposal: Proposal | None = None
    parts: dict[Fault, float] = field(default_factory=dict)  # the log-odds of each, fading
    part: Fault = "unlocated"
    bearing: str | None = None
    reason: str = ""
    onset: dict[str, float] = field(default_factory=dict)  # levels and rpm when damage first showed
    ratio: float | None = None  # of the impact level to its reference
    claim: Claim | None = None
    owned: Claim | None = None  # a family that every other sensor has had its chance to claim
    feels: str | None = None  # the sensor whose damage shows here
    only_feels: bool = False  # and that is enough to explain how much the impact level has grown here


class DefectChannel:
    def __init__(self, settings: ConditionSettings, setup: Setup, saved: dict[str, Any] | None) -> None:
        saved = saved or {}
        self._settings, self._setup = settings, setup
        self._plain = Accumulator(settings, saved.get("plain"))
        self._growing = Accumulator(settings, saved.get("growing"))
        self._trend = DamageTrend(saved.get("trend"))
        self.known = msgspec.convert(saved.get("known", {}), _Knowledge)

    def saved(self) -> dict[str, Any]:
        sums = {"plain": self._plain.saved(), "growing": self._growing.saved()}
        return sums | {"trend": self._trend.saved(), "known": msgspec.to_builtins(self.known)}

    @property
    def raised(self) -> bool:
        return self._plain.raised or self._growing.raised

    @property
    def uneasy(self) -> bool:
        return self._plain.uneasy or self._growing.uneasy

    @property
    def peaks_may_be_growing(self) -> bool:
        proposal = self.known.proposal
        return bool(self._growing.latest or (proposal and proposal.stands_out))

    @property
    def growth_stands(self) -> bool:
        return self._growing.raised

    @property
    def since(self) -> float:
        return min(each.since for each in (self._plain, self._growing) if each.uneasy)

    @property
    def raised_at(self) -> float:
        return min(self._plain.raised_at, self._growing.raised_at)

    def concern(self) -> Concern:
        """As the evidence stands, whether or not it is enough for an alarm."""
        known, dangerous = self.known, self._plain.dangerous or self._growing.dangerous
        outlook = self._trend.outlook(self._settings.growth_danger)
        outlook = Outlook(outlook.doubling_s) if dangerous else outlook
        reason = wording.standing(
            known.part, known.bearing, known.reason, known.ratio, outlook, sure=self.raised, advanced=dangerous
        )
        order = known.claim.order / known.claim.spacing if known.claim and known.claim.order else None
        severity: Severity = "danger" if dangerous else "warning"
        return Concern("bearing", severity, known.part, reason, outlook=outlook, fault_order=order)

    def forget(self) -> None:
        self._plain.forget()
        self._growing.forget()
        self.known = _Knowledge(feels=self.known.feels, only_feels=self.known.only_feels)

    def accept(self) -> None:
        """What has grown is normal from now on."""
        if self.known.claim and not self.known.claim.order:  # all its evidence was the growth of levels
            self.forget()
        self._growing.forget()
        self._trend, self.known.proposal, self.known.onset = DamageTrend(), None, {}

    def rescale(self, ratio: float) -> None:
        self.known.onset = {name: value * (1 if name == "rpm" else ratio) for name, value in self.known.onset.items()}

    def skip(self, time: float, running: bool) -> None:
        """A reading that says nothing of the bearing."""
        self._trend.add(time, running, None)

    def give_way(self, neighbours: Sequence[Neighbour], announced: bool) -> bool:
        """Drops the evidence if its family has turned out to be another sensor's."""
        claim = self.known.claim
        # An alarm gives way only to an alarm, so that the machine is never left without one.
        rivals = (each for each in neighbours if not announced or "bearing" in each.announced)
        if not (claim and not self._owns(claim.order) and (owner := owner_of(claim, rivals))):
            return False
        self.forget()
        self.known.feels, self.known.only_feels = owner.name, True
        return True

    def see(self, reading: Reading, pace: Pace, context: Context) -> Concern | None:
        """Takes in a reading of a running machine. Returns what it alone would raise."""
        around = Surroundings(reading, self._setup, context.usual, context.memory, context.comparison)
        self._take_in(around, context.neighbours)
        if reading.evidence and (own := around.own_evidence(reading.evidence)) is not reading.evidence:
            reading = replace(reading, evidence=own, coefficient=None)
        danger = self._danger(reading, pace, context)
        calm = context.trusted and (self.known.ratio or 0.0) < self._settings.growth_warning
        plain = self._plain_sign(reading, pace, context, around)
        growing = self._growing_sign(reading, pace, context, around)
        was_raised = self.raised
        for accumulator, sign in ((self._plain, plain), (self._growing, growing)):
            found = sign.found if sign else Finding(0.0 if accumulator.raised else _FADING)
            accumulator.see(replace(found, danger=danger, clean=found.clean and calm), pace)
        signs = [sign for sign in (plain, growing) if sign and sign.found.log_odds > 0]
        self._name(signs, reading, context, around, was_raised)
        if not (
            plain and plain.found.log_odds > 0 and ((reading.evidence and reading.evidence.fault) or plain.order == 0)
        ):
            return None
        reason = wording.standing(
            plain.part, plain.bearing, plain.found.reason, self.known.ratio, Outlook(), sure=True, advanced=danger > 0
        )
        severity: Severity = "danger" if danger > 0 else "warning"
        return Concern("bearing", severity, plain.part, reason, fault_order=plain.order or None)

    def _owns(self, order: float) -> bool:
        return bool(self.known.owned and self.known.owned.includes(order))

    def _take_in(self, around: Surroundings, neighbours: Sequence[Neighbour]) -> None:
        rivals = (each for each in neighbours if each.claim and not self._owns(each.claim.order))
        around.listen(rivals, self.known.claim)
        self.known.feels, self.known.only_feels = around.feels, around.only_feels

    def _danger(self, reading: Reading, pace: Pace, context: Context) -> float:
        """Severity follows the impacts: against the baseline, or else against the level when damage first showed."""
        reference_g, impact_g = context.usual.running.get("impact_g"), reading.levels.get("impact_g")
        self.known.ratio = ratio = impact_g / reference_g if impact_g and reference_g else None
        if ratio:  # the background half hides damage that rings in one band, or that shows mostly as peaks
            parts = (context.growth[name] for name in (f"{part}_g" for part in PARTS) if name in context.growth)
            peaks = max((level.ratio for level in parts), default=0.0) ** 0.5  # they grow with the impacts' square
            ratio = math.sqrt(ratio * max(ratio, highest_band_ratio(context.growth), peaks))
        self._trend.add(pace.time, True, ratio)
        if not ratio or ratio < self._settings.growth_danger:
            return -FIRM
        return FIRM + decibels(ratio / self._settings.growth_danger)

    def _follow_doubt(self, log_odds: float, usual: Usual, pace: Pace) -> None:
        """It suspects what sound bearings also can show, until the baseline has vouched for it."""
        known, bounded = self.known, min(max(log_odds, SUSPECT - FIRM), UNMISTAKABLE + FIRM)
        share = min(max(1 / _DOUBT_READINGS, pace.step_s / DAY_S), 1.0)
        known.doubt = bounded if known.doubt is None else known.doubt + share * (bounded - known.doubt)
        level = max(SUSPECT, usual.log_odds + _OVER_USUAL) if usual.settled else SUSPECT
        known.suspect = known.doubt >= level - (_OVER_USUAL / 2 if known.suspect else 0)

    def _plain_sign(self, reading: Reading, pace: Pace, context: Context, around: Surroundings) -> Sign | None:
        """The strongest of what the general model, a site model and the levels say of this reading alone."""
        evidence, site, signs = reading.evidence, reading.site, []
        assert evidence
        if evidence.assessed:
            order = evidence.hz / reading.spectra.shaft_hz if reading.spectra else 0.0
            anothers = around.is_anothers(order, evidence.part)
            log_odds = min(evidence.log_odds, SUSPECT - _OVER_USUAL) if anothers else evidence.log_odds
            if anothers and self.known.feels:  # what it has suspected until now is explained too
                self.known.doubt = None
            self._follow_doubt(log_odds, context.usual, pace)
            weight = log_odds - max(UNMISTAKABLE, context.usual.first_log_odds + _OVER_USUAL)
            weight *= max(weight, 1.0)  # what only just passes the limit may be chance, and what is far past it is not
            if evidence.strong_impacts and not anothers:  # they cannot become normal, so waiting must end in an alarm
                weight = max(weight, FIRM * min(3 * pace.step_s / (self._settings.baseline_period or 1), 1 / 3))
            clean = log_odds < max(SUSPECT, context.usual.log_odds + _OVER_USUAL / 2)
            signs.append(
                Sign(Finding(weight, wording.measured(reading), clean=clean), evidence.part, order, evidence.bearing)
            )
        elif (change := context.high_frequencies) and _shows_only_levels(reading):
            found = Finding(clean=True) if around.felt else replace(change, reason=f"{change.reason} {evidence.reason}")
            signs.append(Sign(found))
        if site and site.model_class != "unknown":
            general = signs[0] if signs and signs[0].found.log_odds > 0 else None
            if site.fault and general:
                part = site.fault if general.part == "unlocated" else general.part
                both = Finding(general.found.log_odds + FIRM, f"{general.found.reason} {site.reason}")
                return replace(general, found=both, part=part)
            if site.fault or not signs:
                signs.append(Sign(Finding(FIRM, site.reason), site.fault) if site.fault else Sign(Finding(clean=True)))
        return max(signs, key=lambda sign: sign.found.log_odds, default=None)

    def _growing_sign(self, reading: Reading, pace: Pace, context: Context, around: Surroundings) -> Sign | None:
        if not (now := context.comparison):
            return None
        scale, earlier = around.scale, self.known.proposal
        context.memory.average(now)
        evidence = reading.evidence
        seen = evidence.part if evidence and evidence.log_odds >= SUSPECT else None
        suspected = self.known.part if self.known.suspect else seen
        others = [(claim.order / scale, claim.spacing / scale) for claim in around.felt if claim.order]
        growth = growth_of(context.memory, now, self._setup, others)
        latest = propose(growth, now, self._setup, suspected) if growth else None
        self.known.proposal = latest
        self.known.suspect |= bool(latest and latest.part == seen and latest.stands_out and not around.felt)
        if not earlier or around.is_anothers(earlier.order, earlier.part):
            return Sign(Finding(_FADING, clean=True))
        log_odds = log_odds_of(earlier, now)
        shown = latest if latest and latest.part == earlier.part else earlier
        reason = wording.grown(shown, now.spectra) if log_odds > 0 else ""
        found = Finding(min(log_odds, pace.most_for_change), reason, clean=log_odds < 0)
        return Sign(found, shown.part, shown.order, shown.bearing, shown.growth_db)

    def _name(self, signs: list[Sign], reading: Reading, context: Context, around: Surroundings, told: bool) -> None:
        """The part with most log-odds gives the name. Once that is `told`, another needs three times as much."""
        known, evidence = self.known, reading.evidence
        if not (signs or self.uneasy):
            self.known = known = replace(known, parts={}, onset={}, claim=None, owned=None)
            if evidence and evidence.assessed and evidence.log_odds >= SUSPECT and not known.feels:
                known.part, known.bearing, known.reason = evidence.part, evidence.bearing, wording.measured(reading)
            elif not known.suspect:
                known.part, known.reason = "unlocated", ""
            return
        named = known.part if known.parts else "unlocated"
        known.parts = (
            {part: log_odds * _NAME_MEMORY for part, log_odds in known.parts.items()} if signs else known.parts
        )
        for sign in signs:
            known.parts[sign.part] = known.parts.get(sign.part, 0.0) + min(sign.found.log_odds, FIRM)
        located: dict[Fault, float] = {part: log_odds for part, log_odds in known.parts.items() if part != "unlocated"}
        leader = max(located, key=located.__getitem__, default=named)
        standing = known.parts.get(named, 0.0) / (24 if named == "unlocated" else 1)
        known.part = leader if located.get(leader, 0.0) > (max(3 * standing, FIRM) if told else standing) else named
        scale, order = around.scale, known.claim.order if known.claim else 0.0
        if agreeing := [sign for sign in signs if sign.part == known.part]:
            known.reason, known.bearing = _in_words(agreeing, reading), agreeing[0].bearing
            order = next((sign.order for sign in agreeing if sign.order), 0.0) * scale
        known.claim = around.claim(order / scale, known.part != "unlocated")
        known.onset = known.onset or {"rpm": reading.rpm or 0.0, **context.usual.to_remember(reading.levels)}


def _in_words(signs: list[Sign], reading: Reading) -> str:
    """Two signs of one family of peaks give its frequency once."""
    first, last = signs[0], signs[-1]
    if (
        first is not last
        and first.order
        and (first.part != "unlocated" or math.isclose(first.order, last.order, rel_tol=0.02))
    ):
        return wording.also_grown(first.found.reason, reading, last.growth_db)
    return " ".join(sign.found.reason for sign in signs)


def _shows_only_levels(reading: Reading) -> bool:
    """Then rising high frequencies are the bearing's, for lack of anything that could rule it out."""
    spectra = reading.spectra
    return reading.rate >= _WIDE_RATE and not (spectra and spectra.stated_hz and spectra.turns >= _FEWEST_TURNS)
