"""`report`: one HTML page from the daemon's store."""

from pathlib import Path
from typing import Annotated

import typer

from monitor.cli.board import read_board
from monitor.cli.operating import Config
from monitor.errors import BadInput
from monitor.report.page import check_destination
from monitor.settings.loading import load_settings
from monitor.settings.root import Settings


def command(
    config: Config,
    target: Annotated[str | None, typer.Argument(metavar="[MACHINE[/SENSOR]]", help="By default, all.")] = None,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE.html")] = Path("bearing-report.html"),
) -> None:
    """Write one self-contained HTML page: each sensor's verdict and advice, its history and its evidence."""
    check_destination(output)
    write_report(load_settings(config), output, target)
    print(f"Wrote {output}.")


def write_report(settings: Settings, path: Path, target: str | None = None) -> None:
    from monitor.report.plant import write_plant_report

    wanted = set(settings.select(target) if target else settings.sensors())
    board = read_board(settings)
    rows = [row for row in board.sensors if (row["machine"], row["sensor"]) in wanted]
    if not rows:
        raise BadInput(
            f'"{target}" is watched by an instance that has not run on this computer. Make the report there.'
        )
    write_plant_report(settings, rows, target or "All machines", path, all(each["running"] for each in board.daemons))
