"""`bearing-monitor experiment`: a subcommand for each paper."""

from pathlib import Path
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


@app.command("frft-ssa-dbn")
def frft_ssa_dbn(
    ottawa: Annotated[
        Path | None, typer.Argument(exists=True, file_okay=False, metavar="[FOLDER]", help="Of the Ottawa files.")
    ] = None,
    cwru: Annotated[Path | None, typer.Option(metavar="MANIFEST", help="Adds the stand-in made from CWRU.")] = None,
    repeats: Annotated[int, typer.Option(min=1, help="Seeds for each network.")] = 5,
    windows: Annotated[int, typer.Option(min=12, help="Of each class to train on; half as many test.")] = 240,
    seed: work.Seed = 0,
    workers: work.Workers = None,
    cluster: work.Cluster = None,
    as_json: work.Json = False,
) -> None:
    """SSA-DBN, DBN, BP and SVM on raw and filtered signal, tested on recordings and speed curves not trained on.

    Without a folder, the simulator stands in for the Ottawa files.
    """
    from monitor.training import frft_datasets, frft_experiment

    sets = [frft_datasets.ottawa(ottawa) if ottawa else frft_datasets.simulated()]
    if cwru:
        sets.append(frft_datasets.cwru(work.read_labelled(cwru, None, "fault")))
    with work.working(workers, cluster) as (pool, progress):
        results = [frft_experiment.run(data, windows, range(seed, seed + repeats), pool, progress) for data in sets]
    notes = [note for result in results for note in frft_experiment.notes(result)]
    if not ottawa:
        notes.append("This is not the paper's own table, which needs the Ottawa files.")
    if as_json:
        work.print_json({"results": results, "notes": notes})
    else:
        work.print_tables(map(frft_experiment.table, results), notes)
