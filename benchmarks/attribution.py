"""Whether each damaged bearing of a simulated machine gives one alarm, at its own sensor.

python -m benchmarks.attribution [--cases 200] [--workers 2]
"""

import argparse
from functools import partial

from monitor.workers.pool import LocalPool
from tests.machines import Train, accused


def trial(faults: int, number: int) -> tuple[list[str], list[str]]:
    """One machine in four is damaged from its first day."""
    train = Train.random(number, faults)
    events, _ = train.follow(0 if number % 4 == 1 else 3, 8)
    return accused(events), sorted(train.damages)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--cases", type=int, default=200)
    parser.add_argument(
        "--first", type=int, default=0, help="number of the first machine; 0 to 199, and 1000 on, shaped it"
    )
    parser.add_argument("--faults", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--workers", type=int, default=1)
    options = parser.parse_args()
    numbers = range(options.first, options.first + options.cases)
    with LocalPool(options.workers) as pool:
        for faults in options.faults:
            found = dict(zip(numbers, pool.map(partial(trial, faults), numbers), strict=True))
            wrong = {number: pair for number, pair in found.items() if pair[0] != pair[1]}
            print(
                f"{faults} damaged: {len(found) - len(wrong)} of {len(found)} right. Accused and damaged: {wrong}",
                flush=True,
            )


if __name__ == "__main__":
    main()
