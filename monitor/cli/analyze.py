"""`analyze`: diagnose recordings."""

import json
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Option

from monitor.cli import file_options as files
from monitor.errors import BadInput

if TYPE_CHECKING:
    from monitor.recordings.history import SensorAnalysis, Subject
    from monitor.recordings.options import ReadOptions
    from monitor.settings.machine import MachineSettings
    from monitor.settings.root import Settings

_MANY_FILES = 100


def command(
    paths: files.Paths,
    rate: files.Rate = None,
    rpm: files.Rpm = None,
    bearing: Annotated[
        list[str] | None,
        Option(
            metavar="TEXT",
            help="6205; or elements=9,element_mm=7.94,pitch_mm=39.04; or bpfo=..,bpfi=..,bsf=..,ftf=... Repeatable.",
        ),
    ] = None,
    channel: files.Channels = None,
    unit: files.Unit = None,
    scale: files.Scale = None,
    tach: files.Tach = None,
    pulses_per_turn: files.PulsesPerTurn = None,
    tach_ratio: files.TachRatio = None,
    interval: files.Interval = None,
    snapshots: files.Snapshots = None,
    vanes: Annotated[list[int] | None, Option(min=1, metavar="N", help="Vanes or blades on the shaft.")] = None,
    gear_teeth: Annotated[list[int] | None, Option(min=1, metavar="N", help="Teeth of a gear on the shaft.")] = None,
    line_hz: Annotated[float | None, Option(min=1, max=1e4, metavar="HZ", help="The supply's frequency.")] = None,
    band_hz: Annotated[
        float | None, Option(min=1, max=1e7, metavar="HZ", help="The sensor's bandwidth, if less than the rate allows.")
    ] = None,
    power_kw: Annotated[
        float | None, Option(metavar="KW", help="The nameplate's power. It chooses the velocity limits.")
    ] = None,
    foundation: Annotated[
        Literal["rigid", "flexible"] | None, Option(case_sensitive=False, help="It chooses the velocity limits too.")
    ] = None,
    model: Annotated[str | None, Option(metavar="NAME|FILE", help="A site model, beside the general one.")] = None,
    config: Annotated[
        Path | None, Option("--config", "-c", metavar="FILE", help="Has the settings of --sensor or --machine.")
    ] = None,
    sensor: Annotated[
        str | None, Option(metavar="MACHINE/SENSOR", help="The configured sensor that recorded them.")
    ] = None,
    machine: Annotated[
        str | None, Option(metavar="NAME", help="Judge all the sensors of this configured machine together.")
    ] = None,
    report: Annotated[Path | None, Option(metavar="FILE.html", help="Also write a report with plots.")] = None,
    as_json: Annotated[bool, Option("--json", help="Print the verdict, readings and alarms as JSON.")] = False,
    workers: Annotated[
        int | None, Option(min=1, max=1024, metavar="N", help="Default: all cores, for large jobs.")
    ] = None,
    cluster: Annotated[str | None, Option(metavar="ADDRESS", help="A Dask scheduler to do the work.")] = None,
) -> None:
    """Diagnose recordings. Several files, or a folder, are one sensor's history in time order.

    With --machine, each sensor reads the channel, subfolder or file of its own name, or --channel SENSOR=CHANNEL.
    """
    if workers != 1 and not cluster and _are_many(paths):
        from monitor.workers.process import start_fork_server

        start_fork_server()  # so that its imports run beside these

    from monitor.bearings.site_catalogue import read_catalogue
    from monitor.recordings.history import Subject
    from monitor.recordings.options import ReadOptions
    from monitor.settings.bearing_text import parse_bearing_text
    from monitor.shipped import find_model

    if report:
        from monitor.report.page import check_destination

        check_destination(report)
    if bool(config) != bool(sensor or machine) or (sensor and machine):
        raise BadInput("-c FILE and one of --sensor MACHINE/SENSOR and --machine NAME go together.")
    steady_rpm, range_rpm = files.parse_rpm(rpm)
    options = ReadOptions(
        rate, steady_rpm, tuple(channel or ()), unit, scale, tach, pulses_per_turn, tach_ratio, snapshots
    )
    settings = None
    if config:
        from monitor.settings.loading import load_settings

        settings = load_settings(config)
    catalogue = read_catalogue(settings.catalogue) if settings and settings.catalogue else ()
    of_one_sensor = {
        "bearings": tuple(each for text in bearing or () for each in parse_bearing_text(text, catalogue)),
        "vanes": tuple(vanes or ()),
        "gear_teeth": tuple(gear_teeth or ()),
    }
    given = of_one_sensor | {"line_hz": line_hz, "band_hz": band_hz, "site_model": model and find_model(model)}

    def with_options(subject: Subject, ratio: float = 1.0) -> Subject:
        speeds = {"range_rpm": range_rpm and (range_rpm[0] * ratio, range_rpm[1] * ratio)}
        changes: dict[str, Any] = {name: value for name, value in (given | speeds).items() if value}
        condition = subject.condition.for_nameplate(power_kw, foundation)
        return replace(subject, setup=replace(subject.setup, **changes), condition=condition)

    job = _Job(paths, files.parse_interval(interval), bool(range_rpm), workers, cluster, as_json, report)
    if not settings:
        job.for_sensor(with_options(Subject()), options)
        return
    chosen = settings.select(machine or sensor or "")
    if len(chosen) == 1 and machine not in settings.machines:
        configured = files.for_sensor(options, *settings.sensors()[chosen[0]])
        job.for_sensor(with_options(Subject.of(settings, chosen[0])), configured)
        return
    if any(of_one_sensor.values()):
        raise BadInput(
            "--bearing, --vanes and --gear-teeth describe one sensor. For a whole machine, put them in the "
            "configuration."
        )
    subjects = [Subject.of(settings, each) for each in chosen]
    job.for_machine([with_options(each, each.setup.ratio) for each in subjects], options, settings)


def _are_many(paths: list[Path]) -> bool:
    entries = chain.from_iterable(path.rglob("*") if path.is_dir() else [path] for path in paths)
    return len(list(islice(entries, _MANY_FILES))) == _MANY_FILES


@dataclass(frozen=True)
class _Job:
    paths: list[Path]
    interval_s: float | None
    seeks_speed: bool  # in the vibration, so the nameplate's must not fill in
    workers: int | None
    cluster: str | None
    as_json: bool
    report: Path | None

    def for_sensor(self, subject: "Subject", options: "ReadOptions") -> None:
        from monitor.cli.analysis_output import as_message, print_analysis, progress_bar
        from monitor.recordings.history import analyse_series
        from monitor.recordings.series import Series

        series = Series(self.paths, self._reading(options), self.interval_s)
        with progress_bar("Analysing") as progress:
            analysis = analyse_series(series, subject, self.workers, self.cluster, progress)
        files.print_notes(analysis.notes)
        if self.as_json:
            print(json.dumps(as_message(analysis), indent=2))
        else:
            print_analysis(analysis, series)
        if self.report:
            from monitor.report.analysis import write_analysis_report

            write_analysis_report(analysis, self.report)

    def for_machine(self, subjects: list["Subject"], options: "ReadOptions", settings: "Settings") -> None:
        from monitor.cli.analysis_output import machine_as_message, machine_of, print_machine, progress_bar
        from monitor.recordings.history import analyse_machine
        from monitor.recordings.sensors import series_of_sensors

        name = subjects[0].sensor.machine
        wanted = _options_of_sensors(options, settings.machines[name])
        series = series_of_sensors(
            self.paths, {key: self._reading(each) for key, each in wanted.items()}, self.interval_s, name
        )
        recorded = [subject for subject in subjects if subject.sensor.sensor in series]
        with progress_bar("Analysing") as progress:
            analyses = analyse_machine(series, recorded, self.workers, self.cluster, progress)
        machine, missing = machine_of(analyses, settings), [sensor for sensor in wanted if sensor not in series]
        left_out = [f"{sensor} was not judged: no channel, folder or file is named after it." for sensor in missing]
        notes = [*left_out, *_notes_of(analyses)]
        files.print_notes(notes)
        if self.as_json:
            print(json.dumps(machine_as_message(machine, analyses, notes, missing), indent=2))
        else:
            print_machine(machine, analyses, series, missing)
        if self.report:
            from monitor.report.analysis import write_machine_report

            write_machine_report(machine, analyses, " ".join(left_out), self.report)

    def _reading(self, options: "ReadOptions") -> "ReadOptions":
        return replace(options, fallback_rpm=None) if self.seeks_speed else options


def _options_of_sensors(options: "ReadOptions", machine: "MachineSettings") -> dict[str, "ReadOptions"]:
    """--rpm and --tach give the machine's speed, and each sensor's `ratio` leads from that to its own shaft."""
    channels: dict[str, list[str]] = {name: [] for name in machine.sensors}
    for text in options.channels:
        name, _, channel = (part.strip() for part in text.partition("="))
        if name not in channels or not channel:
            raise BadInput(
                f'--channel is "{text}", but for a machine it is SENSOR=CHANNEL. The sensors are {", ".join(channels)}.'
            )
        channels[name].append(channel)
    return {
        name: replace(
            files.for_sensor(options, machine, sensor),
            channels=tuple(channels[name]),
            rpm=options.rpm and options.rpm * sensor.ratio,
            tach_ratio=(options.tach_ratio or 1) * sensor.ratio,
        )
        for name, sensor in machine.sensors.items()
    }


def _notes_of(analyses: list["SensorAnalysis"]) -> list[str]:
    """Each once, with its sensors unless it is about them all."""
    sensors: dict[str, list[str]] = {}
    for analysis in analyses:
        for note in analysis.notes:
            sensors.setdefault(note, []).append(analysis.subject.sensor.sensor)
    return [note if len(names) == len(analyses) else f"{', '.join(names)}: {note}" for note, names in sensors.items()]
