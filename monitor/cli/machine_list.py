"""What `check` makes of each machine's description: its forcing frequencies and its velocity limits."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import combinations

from monitor.bearings.designation import parse_designation
from monitor.errors import BadInput
from monitor.machine.forcing import Forcing, forcing_of
from monitor.records import SensorId
from monitor.settings.root import Settings
from monitor.streams.inspection.finding import CheckFinding

_MOST_NAMES = 8


def forcing_findings(settings: Settings) -> Iterator[tuple[str, CheckFinding]]:
    """Machines that are alike share one list."""
    alike: dict[tuple[tuple[Forcing, ...], float | None], list[str]] = {}
    for name, machine in settings.machines.items():
        alike.setdefault((forcing_of(machine.parts, machine.line_hz), machine.speed.rpm), []).append(name)
    for (forcings, rpm), names in alike.items():
        yield (
            ", ".join(names),
            CheckFinding("ok", f"Forcing frequencies at {rpm:g} rpm:" if rpm else "Forcing frequencies:"),
        )
        for forcing in forcings:
            text = f"{forcing.label} [{some_of(forcing.sensors)}]: {_frequencies(forcing, rpm and rpm / 60)}"
            yield names[0], CheckFinding("ok", text)


def machine_findings(settings: Settings) -> Iterator[tuple[str, CheckFinding]]:
    for name, machine in settings.machines.items():
        sensors = [SensorId(name, sensor) for sensor in machine.sensors]
        reasons = {str(sensor): settings.condition_of(sensor).velocity_limits_reason for sensor in sensors}
        for subject, reason in (reasons if len(set(reasons.values())) > 1 else {name: reasons.popitem()[1]}).items():
            yield subject, CheckFinding("note", reason)
        gears = [forcing for forcing in forcing_of(machine.parts, machine.line_hz) if forcing.kind == "gear"]
        unmeshed = [a for a in gears if not any(_mesh(a, b) for b in gears)]
        for a, b in combinations(unmeshed, 2):
            if _upside_down(a, b):
                text = f"The gears of {a.count} and {b.count} teeth cannot mesh: the larger would turn the faster."
                yield name, CheckFinding("warning", f"{text} Write `ratio` as driving teeth over driven teeth.")


def some_of(names: Sequence[str]) -> str:
    rest = len(names) - _MOST_NAMES
    return ", ".join(names) if rest < 2 else f"{', '.join(names[:_MOST_NAMES])} and {rest} more"


def _mesh(a: Forcing, b: Forcing) -> bool:
    return a.shaft_order != b.shaft_order and math.isclose(a.order or 0, b.order or 0, rel_tol=0.01)


def _upside_down(a: Forcing, b: Forcing) -> bool:
    assert a.count and b.count and a.shaft_order and b.shaft_order
    return a.shaft_order != b.shaft_order and math.isclose(
        a.count / b.count, a.shaft_order / b.shaft_order, rel_tol=0.01
    )


def _frequencies(forcing: Forcing, reference_hz: float | None) -> str:
    if forcing.order is None:
        return f"{forcing.hz:g} Hz"

    def shown(multiple: float) -> str:
        order = multiple * (forcing.order or 0)
        return f"{order:.4g}x" + (
            f" = {order * reference_hz:.{1 if order * reference_hz > 10 else 2}f} Hz" if reference_hz else ""
        )

    if not (bearing := forcing.bearing):
        return shown(1)
    orders = {"BPFO": bearing.bpfo, "BPFI": bearing.bpfi, "2 x BSF": 2 * bearing.bsf, "FTF": bearing.ftf}
    text = ", ".join(f"{name} {shown(order)}" for name, order in orders.items())
    others = ", ".join(map(str, sorted(other.elements or 0 for other in bearing.alternatives)))
    text += f". Estimated for {bearing.elements} elements" if bearing.approximate else ""
    return text + (f"; also tried with {others}" if others else "") + _bore(bearing.name)


def _bore(name: str) -> str:
    """It shows up swapped digits. A housed unit's own bore is not known."""
    with suppress(BadInput):
        if not (known := parse_designation(name)).series.words.startswith("housed"):
            return f". Its bore is {known.bore_mm:g} mm"
    return ""
