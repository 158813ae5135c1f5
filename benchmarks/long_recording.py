"""Peak memory of `analyze` on a simulated recording of a minute and of an hour: python -m benchmarks.long_recording"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import soundfile

from monitor.recordings.simulator import Machine, simulate

RATE = 12000


def write_wav(path: Path, minute: np.ndarray, minutes: int) -> None:
    with soundfile.SoundFile(path, "w", RATE, 1, "FLOAT") as file:
        for _ in range(minutes):
            file.write(minute)


def write_csv(path: Path, minute: np.ndarray, minutes: int) -> None:
    with path.open("w") as file:
        file.writelines(["".join(f"{value:.5f}\n" for value in minute.tolist())] * minutes)


def cost_of_analysing(path: Path) -> tuple[float, float]:
    """Peak resident megabytes, and seconds of one core."""
    options = ["--rate", str(RATE), "--rpm", "1750", "--bearing", "6205", "--workers", "1"]
    process = subprocess.Popen([sys.executable, "-m", "monitor", "analyze", path, *options], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"analyze failed on {path.name}")
    return usage.ru_maxrss / 1024, usage.ru_utime + usage.ru_stime


def main() -> None:
    minute = np.tile(simulate(Machine(), 6, RATE), 10)
    print("| File | Minutes | Peak memory, MB | CPU, s |\n|---|---|---|---|")
    for name, write in (("WAV", write_wav), ("CSV", write_csv)):
        for minutes in (1, 60):
            with tempfile.TemporaryDirectory() as folder:
                write(path := Path(folder) / f"recording.{name.lower()}", minute, minutes)
                megabytes, seconds = cost_of_analysing(path)
            print(f"| {name} | {minutes} | {megabytes:.0f} | {seconds:.1f} |", flush=True)


if __name__ == "__main__":
    main()
