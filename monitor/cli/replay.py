"""`replay`: publish recordings as a configured sensor would."""

import math
import sys
import time
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from monitor.cli import file_options as files
from monitor.errors import BadInput, Failure

if TYPE_CHECKING:
    from monitor.cli.playback import Due
    from monitor.mqtt.visit import Visit


def command(
    paths: files.Paths,
    config: Annotated[Path, Option("--config", "-c", metavar="FILE", help="The configuration.")],
    sensor: Annotated[str, Option(metavar="MACHINE/SENSOR", help="The sensor to publish as.")],
    speed: Annotated[float, Option(metavar="N", help="Times real time; 0 is as fast as the broker takes them.")] = 1.0,
    start: Annotated[
        str, Option(metavar="TIME", help="The first sample's time: now, recorded, 2027-01-31T08:00Z, or 7d (ago).")
    ] = "now",
    rate: files.Rate = None,
    rpm: files.Rpm = None,
    channel: files.Channels = None,
    unit: files.Unit = None,
    scale: files.Scale = None,
    tach: files.Tach = None,
    pulses_per_turn: files.PulsesPerTurn = None,
    tach_ratio: files.TachRatio = None,
    interval: files.Interval = None,
    snapshots: files.Snapshots = None,
) -> None:
    """Publish recordings in a sensor's own message shape, with their speed if its machine has a speed topic."""
    from monitor.cli.playback import messages_of
    from monitor.mqtt.visit import Visit
    from monitor.recordings.options import ReadOptions
    from monitor.recordings.series import Series
    from monitor.settings.loading import load_settings

    if not speed >= 0:
        raise BadInput(f"--speed is {speed:g}, but must be 0 or more.")
    settings = load_settings(config)
    sensor_id = settings.sensor(sensor)
    machine, configured = settings.sensors()[sensor_id]
    steady_rpm, _ = files.parse_rpm(rpm)
    options = ReadOptions(
        rate, steady_rpm, tuple(channel or ()), unit, scale, tach, pulses_per_turn, tach_ratio, snapshots
    )
    series = Series(paths, files.for_sensor(options, machine, configured), files.parse_interval(interval))
    if not series.first.calibrated:
        raise BadInput(
            f"{series.first.source}: its samples are not in g, and the daemon would take them for g. Give --scale."
        )
    first_time = _start_time(start, series.dated)
    if machine.speed.topic and not (series.first.shaft.curve or series.first.shaft.steady):
        files.print_notes(["The recording has no speed to publish. --rpm or --tach gives one."])
    with Visit(settings.mqtt) as visit:
        count = _publish(visit, messages_of(series, configured, machine.speed, first_time), speed or math.inf)
    files.print_notes(series.notes)
    if not _daemon_may_run(settings.folder_of(sensor_id.machine)):
        files.print_notes(
            ["No daemon is running here with this configuration. Without one, nothing judges these messages."]
        )
    print(f"Published {count} message{'s' * (count != 1)} as {sensor_id}.", file=sys.stderr)


def _daemon_may_run(state_dir: Path) -> bool:
    from monitor.store.lock import is_held

    try:
        return is_held(state_dir)
    except OSError:  # the service's folder is closed to other users
        return True


def _start_time(text: str, dated: bool) -> float | None:
    from monitor.cli.operating import parse_time
    from monitor.sampling.dates import LATEST_UNIX_S

    if text == "now":
        return time.time()
    if text == "recorded":
        if not dated:
            raise BadInput("--start recorded needs files with a time, and these have none.")
        return None
    if text.replace(".", "", 1).isdecimal() and float(text) < LATEST_UNIX_S:
        return float(text)
    try:
        return parse_time(text)
    except BadInput as error:
        raise BadInput(f"--start: {error}") from None


def _publish(visit: "Visit", messages: Iterable["Due"], speed: float) -> int:
    """Returns once the broker has taken every message."""
    began, count, doubt = time.monotonic(), 0, None
    for after_s, topic, payload in messages:
        if (wait_s := began + after_s / speed - time.monotonic()) > 0:
            visit.pause(wait_s)
        if count:
            visit.publish(topic, payload)
        else:
            doubt = next(iter(visit.prove({topic: payload})), None)
        count += 1
        # A login that only cannot read may still be delivering, so that doubt waits for the end.
        if visit.refusals or (doubt and not doubt.unproven):
            break
    visit.flush()
    if refusal := doubt.refusal if doubt else next(iter(visit.refusals), None):
        raise Failure(refusal)
    return count
