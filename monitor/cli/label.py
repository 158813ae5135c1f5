import shutil
from pathlib import Path
from typing import Annotated, Literal

import typer

from monitor.bearings import Bearing
from monitor.cli.operating import Config, End, Start, Target, parse_period
from monitor.errors import BadInput
from monitor.recordings.manifest import append_to_manifest
from monitor.records import Fault
from monitor.settings.loading import load_settings
from monitor.store.captures import file_name, list_captures

Found = Literal["healthy", Fault]


def command(
    target: Target,
    config: Config,
    fault: Annotated[Found, typer.Option(help="What the bearing was found to be in that period.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE.csv", help="The manifest to make or extend.")],
    start: Start = "1970-01-02",
    end: End = None,
    name: Annotated[str | None, typer.Option("--as", help="A finer class name. By default, the fault.")] = None,
) -> None:
    """Add the waveforms saved in a period to a manifest for `train`.

    They are copied to a folder beside the manifest, out of reach of the cap on captures.
    """
    settings = load_settings(config)
    first, last = parse_period(start, end)
    rows: list[dict[str, str | Path]] = []
    for sensor in settings.select(target):
        copies = output.parent / f"{output.stem}-recordings" / file_name(sensor.machine) / file_name(sensor.sensor)
        saved = list_captures(settings.folder_of(sensor.machine), sensor)
        # One span may have been saved on two occasions, and must not land on both sides of a split.
        spans = {each.time: each for each in saved if first <= each.time <= last and each.occasion != "failed"}
        bearing = "+".join(map(_as_orders, settings.sensors()[sensor][1].bearing))
        for capture in spans.values():
            copies.mkdir(parents=True, exist_ok=True)
            path = shutil.copyfile(capture.path, copies / capture.path.name)
            rows.append({"path": path, "bearing": bearing, "fault": fault, "label": name or fault, "rig": str(sensor)})
    if not rows:
        raise BadInput(f"{target} has no saved waveform in that period. `bearing-monitor capture` saves one.")
    append_to_manifest(output, rows)
    print(f"{len(rows)} recordings are in {output} as {name or fault}.")


def _as_orders(bearing: Bearing) -> str:
    return ",".join(f"{name}={getattr(bearing, name):.5g}" for name in ("bpfo", "bpfi", "bsf", "ftf", "ratio"))
