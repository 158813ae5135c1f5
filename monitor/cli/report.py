"""`report`: one HTML page from the daemon's store."""

import time
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any

import typer

from monitor.cli.board import read_board
from monitor.cli.operating import Config, End, parse_period
from monitor.errors import BadInput
from monitor.report.page import check_destination
from monitor.settings.loading import load_settings
from monitor.settings.root import Settings


def command(
    config: Config,
    target: Annotated[str | None, typer.Argument(metavar="[MACHINE[/SENSOR]]", help="By default, all.")] = None,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE.html")] = Path("bearing-report.html"),
    start: Annotated[
        str | None, typer.Option("--from", metavar="TIME", help="Report on a period: 7d, or 2027-01-31T08:00.")
    ] = None,
    end: End = None,
    dated: Annotated[bool, typer.Option("--dated", help="Add today's date to the file's name.")] = False,
    send: Annotated[bool, typer.Option("--send", help="Send a period's report to the receivers in `notify`.")] = False,
) -> None:
    """Write one HTML page that needs nothing else: each sensor's verdict and evidence, or a period's news."""
    check_destination(output)
    if start is None and (end or send):
        raise BadInput(f"{'--to' if end else '--send'} is for a period's report. Add --from, such as --from 7d.")
    output = output.with_stem(f"{output.stem}-{datetime.now():%Y-%m-%d}") if dated else output
    settings = load_settings(config)
    if start is None:
        write_report(settings, output, target)
        print(f"Wrote {output}.")
    else:
        _report_period(settings, output, target, *parse_period(start, end), send)


def write_report(settings: Settings, path: Path, target: str | None = None) -> None:
    from monitor.report.plant import write_plant_report

    rows, running = _present(settings, target)
    write_plant_report(settings, rows, target or "All machines", path, running)


def _report_period(settings: Settings, path: Path, target: str | None, start: float, end: float, send: bool) -> None:
    from monitor.report.period import read_period, write_period_report

    if start >= time.time():
        raise BadInput("--from is in the future. Write 7d for seven days ago.")
    rows, running = _present(settings, target)
    period = read_period(settings, rows, start, min(end, time.time()), running)
    write_period_report(period, target or "All machines", path)
    print(f"Wrote {path}.")
    if not send:
        return
    # The weekly timer always asks to send, so that the configuration alone decides.
    if any(receiver.takes_reports for receiver in settings.notify):
        from monitor.notices.sending import send_report

        count = send_report(settings, f"Bearing report, {period.title}", period.summary(), path)
        print(f"Sent it to {count} receiver{'s' * (count != 1)}.")
    else:
        print("It was not sent, because no receiver in `notify` takes reports.")


def _present(settings: Settings, target: str | None) -> tuple[list[dict[str, Any]], bool]:
    """The sensors' states, and whether their daemons run."""
    wanted = set(settings.select(target) if target else settings.sensors())
    board = read_board(settings)
    rows = [row for row in board.sensors if (row["machine"], row["sensor"]) in wanted]
    if not rows:
        raise BadInput(
            f'"{target}" is watched by an instance that has not run on this computer. Make the report there.'
        )
    return rows, all(each["running"] for each in board.daemons)
