"""Counts the alarms of simulated healthy machines: a month of hourly bursts and an hour of stream each.

python -m benchmarks.healthy_fleet [--machines 20] [--days 30] [--minutes 60] [--workers 2] [--keep FOLDER]
"""

import argparse
from collections import Counter
from functools import partial
from pathlib import Path

import msgspec

from benchmarks.fleet import Plant
from benchmarks.run_to_failure import follow
from monitor.diagnosis.analysis import analyse
from monitor.pool import LocalPool
from monitor.records import Reading


def readings_of(options: argparse.Namespace, number: int) -> dict[str, list[Reading]]:
    kept = options.keep and options.keep / f"{number}-{options.days:g}d-{options.minutes:g}min.json"
    if kept and kept.exists():
        return msgspec.json.decode(kept.read_bytes(), type=dict[str, list[Reading]])
    plant = Plant.numbered(number)
    spans = {"bursts": plant.bursts(options.days), "stream": plant.stream(options.minutes)}
    readings = {mode: [analyse(span, plant.setup) for span in each] for mode, each in spans.items()}
    if kept:
        kept.parent.mkdir(parents=True, exist_ok=True)
        kept.write_bytes(msgspec.json.encode(readings, enc_hook=float))
    return readings


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--machines", type=int, default=20)
    parser.add_argument("--first", type=int, default=0, help="number of the first machine; 100 on served development")
    parser.add_argument("--days", type=float, default=30)
    parser.add_argument("--minutes", type=float, default=60)
    parser.add_argument("--workers", type=int, default=1)
    parser.add_argument("--keep", type=Path, help="keeps each machine's readings, and resumes from those it finds")
    options = parser.parse_args()

    numbers = range(options.first, options.first + options.machines)
    raised: Counter[str] = Counter()
    instants: Counter[str] = Counter()
    with LocalPool(options.workers) as pool:
        for number, readings in zip(numbers, pool.map(partial(readings_of, options), numbers), strict=True):
            plant = Plant.numbered(number)
            print(f"{number}: {plant.machine.bearing.name}, {plant.machine.rpm:.0f} rpm,", *plant.machine.impostors)
            for mode, each in readings.items():
                states, events = follow(each, burst=mode == "bursts")
                instants.update("damaged" if state.instant.fault else state.instant.state for state in states)
                for index, alarm in events:
                    if alarm.event == "raised":
                        raised[alarm.kind] += 1
                        print(f"    {mode} {index}: {alarm.kind} alarm. {alarm.reason}", flush=True)
    print(f"{instants.total()} readings, before any delay:", ", ".join(f"{n} {name}" for name, n in instants.items()))
    print("Alarms:", ", ".join(f"{raised[kind]} {kind}" for kind in ("bearing", "vibration", "sensor")))


if __name__ == "__main__":
    main()
