"""`bearing-monitor experiment`: a subcommand for each paper."""

from typing import Annotated

import typer

from monitor.cli import model_work as work
from monitor.training.selection import select

app = typer.Typer(add_completion=False, rich_markup_mode=None, no_args_is_help=True, name="experiment")


@app.callback()
def papers() -> None:
    """Run one of the two papers' experiments."""


@app.command("eemd-gbdbn")
def eemd_gbdbn(
    manifest: work.Manifest,
    label: work.Label = None,
    where: work.Where = None,
    repeats: Annotated[int, typer.Option(min=1, help="Of the paper's split, and of the split by time.")] = 10,
    settings: work.Settings = None,
    seed: work.Seed = 0,
    workers: work.Workers = None,
    cluster: work.Cluster = None,
    as_json: work.Json = False,
) -> None:
    """GBDBN, BP and binary DBN on the paper's split, and by time, load and bearing.

    Without --label, the class is in the column `condition`, if there is one.
    """
    from monitor.training import eemd_experiment

    entries = select(work.read_labelled(manifest, label, "condition"), where or ())
    with work.working(workers, cluster) as (pool, progress):
        result = eemd_experiment.run(entries, repeats, seed, work.parse_settings(settings), pool, progress)
    if as_json:
        work.print_json(result)
    else:
        work.print_tables(eemd_experiment.tables(result), result.notes)
