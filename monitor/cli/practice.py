"""`practice`: simulated recordings of a configured machine."""

import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from monitor.demo.practice import write_recordings
from monitor.errors import BadInput
from monitor.settings.loading import load_settings


def command(
    folder: Annotated[Path, Argument(metavar="DIR")],
    config: Annotated[Path, Option("--config", "-c", metavar="FILE", help="Describes the machine.")],
    machine: Annotated[str | None, Option(metavar="NAME", help="By default, the first.")] = None,
) -> None:
    """Write a week of simulated recordings of your machine, to follow the tutorial without sensors."""
    if folder.exists():
        raise BadInput(f"{folder} exists already. Name a new folder, so that two weeks of recordings are not mixed.")
    settings = load_settings(config)
    name = settings.select(machine)[0].machine if machine else next(iter(settings.machines))
    worn = write_recordings(folder, settings.machines[name])

    def replay(subfolder: str, sensor: str) -> str:
        arguments = str(folder / subfolder), "-c", str(config), "--sensor", f"{name}/{sensor}"
        return f"  bearing-monitor replay {shlex.join(arguments)}"

    print(f"Wrote simulated recordings of {name}. An inner race at {worn} wears out. Send them to the daemon with:")
    for sensor in settings.machines[name].sensors:
        print(f"{replay(sensor, sensor)} --start recorded --speed 0")
    print(f"After you have recorded the repair, send the new bearing's with:\n{replay(f'{worn}-repaired', worn)}")
