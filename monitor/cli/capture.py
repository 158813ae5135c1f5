import time
from typing import Annotated

import typer

from monitor.cli.operating import Config, send
from monitor.settings.loading import load_settings
from monitor.store.captures import folder_of, list_captures

_STREAM_WAIT_S = 15


def command(target: Annotated[str, typer.Argument(metavar="MACHINE/SENSOR")], config: Config) -> None:
    """Save the sensor's next waveform with its speed, in a file that `analyze` reads."""
    settings = load_settings(config)
    sensor = settings.sensor(target)
    folder = settings.folder_of(sensor.machine)
    before = set(list_captures(folder, sensor))
    soon = send(config, "capture", str(sensor)) and settings.sensors()[sensor][1].mode == "stream"
    give_up = time.monotonic() + (_STREAM_WAIT_S if soon else 0)
    while time.monotonic() < give_up:
        for capture in set(list_captures(folder, sensor)) - before:
            if capture.occasion == "requested":
                print(capture.path)
                return
        time.sleep(0.2)
    print(f"It will appear in {folder_of(folder, sensor)}")
