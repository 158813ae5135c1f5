"""What the network makes of one bearing."""

from dataclasses import dataclass

from monitor.bearings import Bearing
from monitor.diagnosis.general.features import NAMES, depth, features, what_is_given
from monitor.diagnosis.general.findings import SHARP_SCORE, Comb, fault_combs
from monitor.diagnosis.general.survey import Survey, prominence_db
from monitor.diagnosis.model_file import Model, load_model
from monitor.diagnosis.setup import Setup
from monitor.errors import BadInput
from monitor.records import Fault

PIPELINE = "general"
_NAMING_SHARE = 0.7  # of the probability of damage, that one part needs to be named
# Sound bearings' lines come up to about 15% deep, with scores of 3.5, on an envelope as smooth as that of noise.
_MILD_DEPTH, _MILD_SCORE, _MILD_KURTOSIS = 0.2, 4.0, 2.4
_PLAIN_DEPTH, _PLAIN_DB, _PLAIN_KURTOSIS = 0.25, 20.0, 3.0


@dataclass(frozen=True)
class Opinion:
    """What the network makes of one bearing, or of the sensor when no bearing can be placed."""

    bearing: Bearing | None
    combs: dict[Fault, list[Comb]]
    probabilities: dict[str, float]
    fault: Fault | None

    @property
    def damaged(self) -> float:
        return 1 - self.probabilities["healthy"]


def general_model(setup: Setup) -> Model:
    model = load_model(setup.general_model)
    if model.pipeline != PIPELINE or tuple(model.settings.get("inputs", ())) != NAMES:
        raise BadInput(f"{setup.general_model} is not a general model of this version. Train it again.")
    return model


def opinion_of(found: Survey, bearing: Bearing | None, model: Model) -> Opinion:
    combs = fault_combs(found.spectra, found.strengths, bearing, found.shaft) if bearing and found.shaft else {}
    inputs = features(found, bearing, combs)
    shares = model.network.probabilities(inputs)
    probabilities = dict(zip(model.classes, map(float, shares), strict=True))
    damaged = 1 - probabilities["healthy"]
    fault: Fault | None = None
    if damaged >= model.settings["thresholds"][str(what_is_given(inputs))]:
        fault = next((part for part in combs if probabilities[part] >= _NAMING_SHARE * damaged), "unlocated")
        if all(_is_mild(found, comb) for comb in combs.get(fault, found.blind)):
            fault = None
        elif fault == "rolling_element" and _rests_on_the_speed_given(found, [*combs[fault], *combs["cage"]]):
            fault = "unlocated"
    return Opinion(bearing, combs, probabilities, fault)


def _rests_on_the_speed_given(found: Survey, combs: list[Comb]) -> bool:
    """Echoes are broad. If neither the shaft nor any line confirms the speed, they could be another part's."""
    confirmed = found.shaft and (found.shaft.locked or found.shaft.measured)
    return not confirmed and all(comb.score < SHARP_SCORE for comb in combs)


def _is_mild(found: Survey, comb: Comb) -> bool:
    """One span cannot tell such lines from a sound bearing's. They count once they grow."""
    kurtosis = found.spectra.views[comb.view].kurtosis[comb.row]
    return depth(found, comb) < _MILD_DEPTH and comb.score < _MILD_SCORE and kurtosis < _MILD_KURTOSIS


def is_plain(found: Survey, comb: Comb) -> bool:
    """Whatever drew these lines, it was no sound bearing."""
    kurtosis = found.spectra.views[comb.view].kurtosis[comb.row]
    return prominence_db(found, comb) >= _PLAIN_DB and (
        depth(found, comb) >= _PLAIN_DEPTH or kurtosis >= _PLAIN_KURTOSIS
    )
