"""`monitor.eemd` beside PyEMD and the `emd` package, on one core: python -m benchmarks.eemd [--trials N]

Signals are simulated, except in the comparison of results, which uses CWRU recordings.
"""

import argparse
import os
import subprocess
import sys
import time
import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.data_folder import DATA
from monitor import eemd
from monitor.dsp.eemd_vectors import LANES
from monitor.recordings.simulator import Damage, Machine, simulate

SIFTS, IMFS, RATE = 10, 9, 12_000

# Environments that make numba compile for this processor, and for lesser ones that this one can stand in for.
TARGETS: dict[str, dict[str, str]] = {"native": {}}
if LANES >= 8:
    TARGETS["avx2"] = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx2,+fma"}
TARGETS["generic"] = {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": ""}


@dataclass(frozen=True)
class Timing:
    engine: str
    samples: int
    trials: int
    seconds: float
    times_pyemd: float | None = None


def signal(samples: int) -> np.ndarray:
    return simulate(Machine(), samples / RATE + 1, RATE, damage=Damage("inner_race"))[:samples].astype(np.float64)


def best_seconds(run: Callable[[], object], budget_s: float = 1.0) -> float:
    """The least CPU time of one run, repeated until the budget is spent."""
    spent: list[float] = []
    while sum(spent) < budget_s:
        start = time.process_time()
        run()
        spent.append(time.process_time() - start)
    return min(spent)


def our_seconds(samples: int, trials: int) -> float:
    x = signal(samples)
    eemd(x, trials=1)  # Compiles the kernel or loads it.
    return best_seconds(partial(eemd, x, trials, SIFTS, IMFS))


def target_seconds(target: str, samples: int, trials: int) -> float:
    """Timed in a new process, because numba chooses its target once."""
    script = f"from benchmarks.eemd import our_seconds; print(our_seconds({samples}, {trials}))"
    environment = os.environ | TARGETS[target]
    return float(
        subprocess.check_output([sys.executable, "-c", script], env=environment, cwd=Path(__file__).parents[1])
    )


def peer_rows(samples: int, trials: int = 100, targets: Iterable[str] = TARGETS) -> list[Timing]:
    """Both peers, then our kernel on each target, at equal trials, sifts and IMFs."""
    from emd.sift import ensemble_sift

    warnings.filterwarnings("ignore", category=UserWarning, module="emd")  # About its own use of NumPy.
    x = signal(samples)
    fixed = {"stop_method": "fixed", "max_iters": SIFTS}
    peers = {
        "PyEMD": lambda x, trials: eemd(x, trials, SIFTS, IMFS, engine="pyemd"),
        "emd": lambda x, trials: ensemble_sift(x, trials, noise_seed=0, max_imfs=IMFS, imf_opts=fixed),
    }
    seconds = {}
    for name, run in peers.items():
        run(x[:1200], 1)  # Imports are not timed.
        seconds[name] = best_seconds(partial(run, x, trials))
    seconds |= {f"monitor, {target}": target_seconds(target, samples, trials) for target in targets}
    return [Timing(name, samples, trials, spent, seconds["PyEMD"] / spent) for name, spent in seconds.items()]


def size_rows() -> list[Timing]:
    """Pairs of inputs a factor of ten apart: the paper's ensemble, a small one, and plain EMD."""
    cases = [(1200, 100), (16_384, 100), (4096, 8), (16_384, 1)]
    return [
        Timing("monitor, native", size, trials, our_seconds(size, trials))
        for samples, trials in cases
        for size in (samples, 10 * samples)
    ]


def agreement(data: Path, trials: int = 100) -> dict[str, list[float]]:
    """For a window of four CWRU records, each IMF's correlation with PyEMD's, less a tenth at each end."""
    found = {}
    for record in ("100", "105", "118", "130"):
        x = np.load(data / "cwru" / f"{record}.npy")[:1200]
        ours, reference = (eemd(x, trials, engine=engine)[:5, 120:-120] for engine in ("numba", "pyemd"))
        found[record] = [float(np.corrcoef(pair)[0, 1]) for pair in zip(ours, reference, strict=True)]
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=100)
    trials = parser.parse_args().trials
    print(f"{'engine':18}{'samples':>8}{'trials':>8}{'ms':>11}{'x PyEMD':>10}")
    for row in [*peer_rows(1200, trials), *peer_rows(16_384, trials), *size_rows()]:
        ratio = f"{row.times_pyemd:10.1f}" if row.times_pyemd else ""
        print(f"{row.engine:18}{row.samples:8}{row.trials:8}{1000 * row.seconds:11.2f}{ratio}")
    if not (DATA / "cwru").is_dir():
        print(f"\nResults were not compared: the recordings are not in {DATA}; set BEARING_DATA.")
        return
    print("\nCorrelation with PyEMD, IMFs 1 to 5")
    for record, correlations in agreement(DATA, trials).items():
        print(f"CWRU {record}", *(f"{correlation:.4f}" for correlation in correlations))


if __name__ == "__main__":
    main()
