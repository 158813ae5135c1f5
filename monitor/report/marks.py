"""The machine's forcing frequencies, as marks that the reader switches on."""

import math
from collections.abc import Iterator

from monitor.bearings import Bearing
from monitor.diagnosis.setup import Setup
from monitor.machine.forcing import Forcing
from monitor.records import CauseSigns, Fault, Verdict
from monitor.report.packing import Json
from monitor.report.words import FAULT_COLOURS, MUTED, spoken

_BEARING_LABELS: dict[Fault, str] = {
    "outer_race": "BPFO",
    "inner_race": "BPFI",
    "rolling_element": "2×BSF",
    "cage": "FTF",
}
_LOOKS = {
    "shaft": ("1×", MUTED),
    "gear": ("GMF", "#7a5c00"),
    "vane": ("VPF", "#4d7c0f"),
    "belt": ("Belt", "#6d4c41"),
    "mains": ("2×LF", "#5e35b1"),
}
_KIND_OF_CAUSE = {
    "unbalance": "shaft",
    "misalignment": "shaft",
    "looseness": "shaft",
    "cavitation": "vane",
    "gear": "gear",
    "electrical": "mains",
}


def marks_of(setup: Setup, verdict: Verdict, signs: CauseSigns | None = None) -> list[Json]:
    """Orders are of the sensor's own shaft. What the verdict blames is on."""
    marks = [
        mark for forcing in (*setup.forcing, *_heard(setup, verdict, signs)) for mark in _marks(forcing, setup, verdict)
    ]
    for number, mark in enumerate(marks):
        rate = f"{mark['hz']:g} Hz" if mark["hz"] else f"{mark['order']:.2f}×" * (mark["label"] != "1×")
        mark |= {"number": number, "name": f"{mark['name']} {rate}".strip()}
    return marks


def _heard(setup: Setup, verdict: Verdict, signs: CauseSigns | None) -> Iterator[Forcing]:
    """The source that the verdict blames, where only the vibration tells its frequency."""
    declared = {forcing.kind for forcing in setup.forcing}
    if not signs:
        return
    if verdict.cause == "gear" and "gear" not in declared and signs.mesh_hz and signs.shaft_hz:
        order = setup.ratio * signs.mesh_hz / signs.shaft_hz
        yield Forcing("gear", "gear mesh, as heard", (setup.sensor,), order, shaft_order=setup.ratio)
    if verdict.cause == "electrical" and "mains" not in declared and signs.twice_line_hz:
        yield Forcing("mains", "mains, as heard", (setup.sensor,), hz=round(signs.twice_line_hz, 1) / 2)


def _blamed(setup: Setup, verdict: Verdict) -> Bearing | None:
    """Of the sensor's bearings, and of the numbers of elements that each may have, the one that the verdict found."""
    part, order = verdict.fault or verdict.suspected, verdict.fault_order
    if not (order and part and part != "unlocated"):
        return None
    guesses = (guess for bearing in setup.bearings for guess in bearing.hypotheses)
    return min(guesses, key=lambda guess: abs(guess.fault_orders[part] * guess.ratio - order), default=None)


def _marks(forcing: Forcing, setup: Setup, verdict: Verdict) -> Iterator[Json]:
    own = setup.sensor in forcing.sensors
    shaft = (forcing.shaft_order or 0.0) / setup.ratio
    plain = {"hz": None, "order": None, "sideband": 0.0, "beside": "" if own else ", ".join(forcing.sensors)}
    if bearing := forcing.bearing:
        blamed = _blamed(setup, verdict) if own else None
        is_blamed = own and (not blamed or blamed in bearing.hypotheses)
        bearing = blamed if blamed and is_blamed else bearing
        # A defect's impacts swell each time it passes through the load: with the shaft, or with the cage.
        sidebands = {"inner_race": shaft, "rolling_element": shaft * bearing.ftf}
        for part, order in bearing.fault_orders.items():
            yield plain | {
                "label": _BEARING_LABELS[part],
                "about": f"{spoken(part)} of {forcing.label}" + " (estimated)" * bearing.approximate,
                "name": f"{bearing.name} " * (not own or len(setup.bearings) > 1) + spoken(part),
                "colour": FAULT_COLOURS[part],
                "order": order * shaft,
                "sideband": sidebands.get(part, 0.0),
                "on": is_blamed and part in (verdict.fault, verdict.suspected),
            }
        return
    label, colour = _LOOKS[forcing.kind]
    mark = plain | {
        "label": label,
        "name": forcing.label if forcing.kind != "shaft" else "shaft",
        "about": forcing.label,
        "colour": colour,
    }
    is_here = math.isclose(shaft, 1, rel_tol=1e-3) if forcing.kind == "shaft" else own
    mark["on"] = is_here and forcing.kind == _KIND_OF_CAUSE.get(verdict.cause or "")
    if forcing.hz:  # a motor's field pulls twice in each cycle of the mains
        yield mark | {"hz": forcing.hz * (2 if forcing.kind == "mains" else 1)}
    else:
        order = (forcing.order or 0.0) / setup.ratio
        name = "Shaft" if forcing.kind == "shaft" and not is_here else label
        yield mark | {"label": name, "order": order, "sideband": shaft * (forcing.kind == "gear")}
