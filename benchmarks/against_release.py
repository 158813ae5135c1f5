"""Costs beside those of release 0.1.0, both measured in one run: python -m benchmarks.against_release [TRIAL...]"""

import argparse
import compileall
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import soundfile

from benchmarks.load import Plant, run
from benchmarks.table.row import RPM, vibration

RELEASE = "4156964"
HERE = Path(__file__).parents[1]
KINDS = {
    "three axes": Plant(20, axes=3),
    "25.6 kHz": Plant(20, 25_600),
    "51.2 kHz": Plant(20, 51_200),
    "varying speed": Plant(20, varying_speed=True),
    "machines of four sensors": Plant(20, sensors_a_machine=4),
}
_KERNELS = """
import time, numpy as np, monitor
x = np.random.default_rng(0).standard_normal(16384)
def once():
    started = time.process_time(); monitor.{}; return time.process_time() - started
print(min(once() for _ in range({})))
"""


def python_in(tree: Path) -> list[str]:
    return ["env", f"PYTHONPATH={tree}", sys.executable, "-P"]


def row(what: str, release_s: float, now_s: float) -> str:
    return f"| {what} | {1000 * release_s:.4g} ms | {1000 * now_s:.4g} ms | {release_s / now_s:.2f}x |"


def daemon_row(what: str, plant: Plant, seconds: float, trees: list[Path]) -> str:
    loads = [run(plant, seconds, [*python_in(tree), "-m", "monitor"]) for tree in trees]
    for tree, load in zip(trees, loads, strict=True):
        print(f"{what}, {tree}: {load.line()}", file=sys.stderr)
        assert not load.status["spans_shed"] and not load.status["spans_failed"]
    return row(f"A reading: {what}", *(load.reading_s for load in loads))


def streams(trees: list[Path]) -> Iterator[str]:
    yield daemon_row("64 streams at 12 kHz, for 90 s", Plant(64), 90, trees)


def kinds(trees: list[Path]) -> Iterator[str]:
    for what, plant in KINDS.items():
        yield daemon_row(what, plant, 15, trees)


def analyze(trees: list[Path]) -> Iterator[str]:
    def seconds(tree: Path, path: Path) -> tuple[float, float]:
        line = [*python_in(tree), "-m", "monitor", "analyze", path, "--rpm", str(RPM), "--bearing", "6205"]
        started, before = time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        subprocess.run(line, check=True, capture_output=True)
        return time.perf_counter() - started, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before

    with tempfile.TemporaryDirectory() as name:
        for fault in (None, "outer_race"):
            soundfile.write(one := Path(name, "one.wav"), vibration(10, 12_000, fault), 12_000, "FLOAT")
            wall_s, cpu_s = np.min([[seconds(tree, one) for tree in trees] for _ in range(4)], axis=0).T
            what = f"`analyze`: 10 s of a {'damaged' if fault else 'sound'} bearing"
            yield from (row(what, *wall_s), row(f"{what}, CPU time", *cpu_s))
        (folder := Path(name, "life")).mkdir()
        life = np.concatenate([vibration(180, 25_600, None), vibration(20, 25_600)])
        for number, snapshot in enumerate(life.reshape(2000, -1)):
            np.savetxt(
                folder / f"{number}.csv",
                np.c_[np.arange(2560) / 25_600, snapshot],
                "%.7f",
                ",",
                header="time,g",
                comments="",
            )
        yield row("`analyze`: 2000 CSV files of 0.1 s at 25.6 kHz", *(seconds(tree, folder)[0] for tree in trees))


def kernels(trees: list[Path]) -> Iterator[str]:
    for call, runs in (("eemd(x[:1200])", 50), ("eemd(x)", 8), ("frft(x, 0.7)", 300)):
        script = _KERNELS.format(call, runs)
        yield row(f"`{call}`", *(float(subprocess.check_output([*python_in(tree), "-c", script])) for tree in trees))


def main() -> None:
    trials = {each.__name__: each for each in (streams, kinds, analyze, kernels)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trials", nargs="*", metavar="TRIAL", help=", ".join(trials))
    parser.add_argument("--release", type=Path, help="its files; by default they are taken from git")
    arguments = parser.parse_args()
    if unknown := set(arguments.trials) - set(trials):
        parser.error(f"there is no trial {', '.join(unknown)}")
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    with tempfile.TemporaryDirectory() as folder:
        if not arguments.release:
            archive = subprocess.check_output(["git", "archive", RELEASE], cwd=HERE)
            subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
        trees = [(arguments.release or Path(folder)).resolve(), HERE]
        for tree in trees:  # as installing does
            compileall.compile_dir(tree / "monitor", quiet=1)
        print("| What | Release 0.1.0 | Now | Faster |\n|---|---|---|---|")
        for name in arguments.trials or trials:
            for line in trials[name](trees):
                print(line, flush=True)


if __name__ == "__main__":
    main()
