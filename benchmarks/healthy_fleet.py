"""Counts the alarms of simulated healthy machines: a month of hourly bursts and an hour of stream each.

python -m benchmarks.healthy_fleet [--machines 20] [--days 30] [--minutes 60] [--workers 2]
"""

import argparse
from collections import Counter
from functools import partial

from monitor.records import Alarm
from monitor.workers.pool import LocalPool
from tests.fleet import Plant
from tests.following import Followed


def follow(options: argparse.Namespace, number: int) -> tuple[Counter[str], list[tuple[str, int, Alarm]]]:
    """How often each state was shown, and the alarms."""
    plant, states, raised = Plant.numbered(number), Counter[str](), []
    for mode, spans in {"bursts": plant.bursts(options.days), "stream": plant.stream(options.minutes)}.items():
        followed = Followed(plant.setup, burst=mode == "bursts").take(spans)
        states.update(state.verdict.state for state in followed.states)
        raised += [(mode, index, alarm) for index, alarm in followed.events if alarm.event == "raised"]
    return states, raised


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--machines", type=int, default=20)
    parser.add_argument(
        "--first", type=int, default=0, help="number of the first machine; 0 to 39, and 100 on, shaped it"
    )
    parser.add_argument("--days", type=float, default=30)
    parser.add_argument("--minutes", type=float, default=60)
    parser.add_argument("--workers", type=int, default=1)
    options = parser.parse_args()

    numbers = range(options.first, options.first + options.machines)
    kinds, states = Counter[str](), Counter[str]()
    with LocalPool(options.workers) as pool:
        for number, (shown, raised) in zip(numbers, pool.map(partial(follow, options), numbers), strict=True):
            plant = Plant.numbered(number)
            print(f"{number}: {plant.machine.bearing.name}, {plant.machine.rpm:.0f} rpm,", *plant.machine.impostors)
            states += shown
            for mode, index, alarm in raised:
                kinds[alarm.kind] += 1
                print(f"    {mode} {index}: {alarm.kind} alarm. {alarm.reason}", flush=True)
    print(f"{states.total()} readings:", ", ".join(f"{count} {name}" for name, count in states.items()))
    print("Alarms:", ", ".join(f"{kinds[kind]} {kind}" for kind in ("bearing", "vibration", "sensor")))


if __name__ == "__main__":
    main()
