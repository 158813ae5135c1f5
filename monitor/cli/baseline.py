import json
from dataclasses import asdict
from typing import Annotated

import typer

from monitor.cli.operating import AsJson, By, Config, End, Note, Start, Target, parse_period, send
from monitor.condition.baseline import RangeSummary
from monitor.condition.sensor import SensorCondition
from monitor.records import SensorId
from monitor.settings.loading import load_settings
from monitor.store.database import visit_store
from monitor.store.sensors import SensorRecord, load_records

app = typer.Typer(
    help="Show, reset or accept what a sensor takes as normal.", no_args_is_help=True, add_completion=False
)

_SHOWN = ("rms_g", "envelope_g", "velocity_mm_s")


@app.command()
def show(
    config: Config,
    target: Annotated[str | None, typer.Argument(metavar="[MACHINE[/SENSOR]]")] = None,
    as_json: AsJson = False,
) -> None:
    """What has been learnt, for each speed range."""
    settings = load_settings(config)
    sensors = settings.select(target) if target else list(settings.sensors())
    records: dict[SensorId, SensorRecord] = {}
    for folder in {settings.folder_of(sensor.machine) for sensor in sensors}:
        with visit_store(folder) as db:
            records |= load_records(db)
    learnt = {
        str(sensor): SensorCondition(
            settings.condition_of(sensor), False, records[sensor].memory.condition
        ).baseline_summary()
        if sensor in records
        else []
        for sensor in sensors
    }
    if as_json:
        print(json.dumps({name: [asdict(summary) for summary in ranges] for name, ranges in learnt.items()}, indent=2))
        return
    for name, ranges in learnt.items():
        print(name, *(map(_line, ranges) if ranges else ["nothing learnt yet"]), sep="\n  ")


@app.command()
def reset(target: Target, config: Config, by: By = None, note: Note = None) -> None:
    """Archive the baseline and learn it again."""
    send(config, "baseline_reset", target, by, note=note)


@app.command()
def accept(target: Target, config: Config, start: Start, end: End = None, by: By = None, note: Note = None) -> None:
    """Take a period of running as normal, such as after a change of duty."""
    send(config, "baseline_accept", target, by, note=note, period=parse_period(start, end))


def _line(summary: RangeSummary) -> str:
    speeds = f"{summary.low_rpm:.0f}-{summary.high_rpm:.0f} rpm" if summary.low_rpm else "any speed"
    progress = "fixed" if summary.fixed else f"{summary.progress:.0%} learnt"
    levels = "".join(f", {name} {summary.levels[name]:.3g}" for name in _SHOWN if name in summary.levels)
    return f"{speeds}: {progress}, {summary.readings} readings{levels}"
