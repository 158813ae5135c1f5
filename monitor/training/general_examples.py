"""A signal as rows to train the general model on: one for each way in which a user might describe its machine."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from monitor.bearings import Bearing
from monitor.diagnosis.general.features import NAMES, PARTS, features
from monitor.diagnosis.general.findings import ECHOES, fault_combs
from monitor.diagnosis.general.limits import obstacle
from monitor.diagnosis.general.modes import decompose
from monitor.diagnosis.general.spectra import VIEWS
from monitor.diagnosis.general.survey import Survey, examine
from monitor.diagnosis.setup import Setup
from monitor.records import Fault, Speed

FAULTS: tuple[Fault | None, ...] = (None, "outer_race", "inner_race", "rolling_element", "cage", "unlocated")
_RACES = ("outer_race", "inner_race")
_VISIBLE_SCORE = 1.8  # about what the best of many bands reaches in noise once in a hundred spans
_SOUND_KURTOSIS = 3.5
_PLAIN_SCORE = 2.6  # lines at no known order must say more for themselves
_SOUND_DEPTH = 0.16
_TALLER = 1.6
_OTHER_ORDER = 0.08  # a bearing whose orders are all this far off is plainly the wrong one


@dataclass(frozen=True, eq=False)
class Examples:
    features: NDArray[np.float32]
    labels: NDArray[np.int64]  # indices into FAULTS

    @classmethod
    def joined(cls, parts: Iterable["Examples"]) -> "Examples":
        parts = [cls(np.zeros((0, len(NAMES)), np.float32), np.zeros(0, np.int64)), *parts]
        return cls(np.concatenate([p.features for p in parts]), np.concatenate([p.labels for p in parts]))


def random_bearing(rng: np.random.Generator) -> Bearing:
    """Mostly small ball bearings, a good share of them with orders close to whole numbers, as common ones have."""
    elements = int(rng.integers(7, 11) if rng.random() < 0.65 else rng.integers(11, 24))
    skew = (1 - 2 * Bearing.from_element_count(elements).ftf) * rng.uniform(0.8, 1.2)
    if rng.random() < 0.25:
        near_whole = round(elements * (1 - skew) / 2) + rng.uniform(-0.03, 0.1)
        skew = float(np.clip(1 - 2 * near_whole / elements, 0.05, 0.32))
    return Bearing.from_geometry(elements=elements, element_mm=skew, pitch_mm=1.0)


def examples_of(
    samples: NDArray[np.float32],
    rate: float,
    speed: Speed,
    bearing: Bearing,
    fault: Fault | None,
    rng: np.random.Generator,
    *,
    decoy: bool = False,
) -> Examples:
    """With `decoy`, a sound bearing is also given as one that has a fault order just where its strongest lines are."""
    duration_s = len(samples) / rate
    rpm = 60 * speed.mean_hz(duration_s)
    if obstacle(rate, duration_s, rpm, (bearing,)):
        return Examples.joined([])
    if rng.random() < 0.5:
        speed = Speed(speed.offsets_s, speed.shaft_hz * rng.uniform(0.965, 1.035), "nameplate")
    elements = round(bearing.bpfo + bearing.bpfi)
    stated = Bearing.from_element_count(elements) if rng.random() < 0.08 else bearing
    others = [random_bearing(rng) for _ in range(2)]
    setup = Setup((stated, *others))
    modes = decompose(samples, rate)
    found = examine(samples, rate, speed, setup, modes)

    rows = [(_row(found, stated), fault)]
    if fault is None:
        others += [_decoy(found, rng)] if decoy else []
        rows += [(_row(found, other), None) for other in others if not obstacle(rate, duration_s, rpm, (other,))]
    elif fault in _RACES and rng.random() < 0.3 and _is_other(bearing.fault_orders[fault], others[0]):
        rows.append((_row(found, others[0]), "unlocated"))
    blind: Fault | None = "unlocated" if fault else None
    if fault != "cage" and rng.random() < 0.3:
        rows.append((_row(found, None), blind))
    if fault != "cage" and rng.random() < 0.3 and speed.variation(duration_s) < 0.01:
        rows.append((_row(examine(samples, rate, None, setup, modes), None), blind))
    return Examples(np.array([row for row, _ in rows]), np.array([FAULTS.index(label) for _, label in rows]))


def traceable(examples: Examples) -> Examples:
    """Without the rows in which the damage leaves no trace of its own: they would teach that noise is damage."""

    def best(part: str, name: str, views: tuple[str, ...] = ("whitened", "bands")) -> NDArray[np.float32]:
        return examples.features[:, [NAMES.index(f"{part}.{view}.{name}") for view in views]].max(axis=1)

    def lines(part: str, least_score: float) -> NDArray[np.bool_]:
        """They are there, and are deeper or taller than a sound bearing's."""
        score, deep = best(part, "score"), best(part, "depth", VIEWS) > np.log(_SOUND_DEPTH)
        return (score > least_score + _TALLER) | (deep & (score > least_score))

    def blows(part: str) -> NDArray[np.bool_]:
        echo = np.max([best(part, "echo", (view,)) + best(part, "second_echo", (view,)) for view in VIEWS], axis=0)
        return (echo > ECHOES) & (best("span", "kurtosis", VIEWS) > np.log(_SOUND_KURTOSIS / 2))

    shows = {part: lines(part, _VISIBLE_SCORE) | blows(part) for part in PARTS}
    shows["unlocated"] = lines("blind", _PLAIN_SCORE)
    kept = examples.labels == 0
    for fault, visible in shows.items():
        kept |= (examples.labels == FAULTS.index(fault)) & visible
    return Examples(examples.features[kept], examples.labels[kept])


def _row(found: Survey, bearing: Bearing | None) -> NDArray[np.float32]:
    combs = fault_combs(found.spectra, found.strengths, bearing, found.shaft) if bearing and found.shaft else {}
    return features(found, bearing, combs)


def _decoy(found: Survey, rng: np.random.Generator) -> Bearing:
    assert found.shaft
    order = found.blind[rng.integers(len(found.blind))].hz / found.shaft.hz
    part = PARTS[rng.integers(3)]
    return min((random_bearing(rng) for _ in range(60)), key=lambda other: abs(other.fault_orders[part] - order))


def _is_other(order: float, bearing: Bearing) -> bool:
    return all(abs(order / own - 1) > _OTHER_ORDER for own in bearing.fault_orders.values())
