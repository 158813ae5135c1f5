"""`bearing-monitor evaluate`."""

from typing import Annotated

import typer

from monitor.cli import file_options as files
from monitor.cli import model_work as work
from monitor.diagnosis.model_file import load_model
from monitor.recordings.options import ReadOptions
from monitor.report.page import check_destination
from monitor.shipped import find_model
from monitor.training.evaluation import evaluate
from monitor.training.selection import select
from monitor.training.summary import evaluation_tables


def command(
    model: Annotated[str, typer.Argument(help="A model file, or a shipped model's name.")],
    manifest: work.Manifest,
    label: work.Label = None,
    where: work.Where = None,
    workers: work.Workers = None,
    cluster: work.Cluster = None,
    as_json: work.Json = False,
    report: work.Report = None,
    rate: files.Rate = None,
    rpm: work.Rpm = None,
    channel: files.Channels = None,
    unit: files.Unit = None,
    scale: files.Scale = None,
    tach: files.Tach = None,
    pulses_per_turn: files.PulsesPerTurn = None,
) -> None:
    """Judge a model on labelled recordings. Without --label, the class is in the column that it was trained on."""
    options = ReadOptions(rate, rpm, tuple(channel or ()), unit, scale, tach, pulses_per_turn)
    path = find_model(model)
    chosen = select(work.read_labelled(manifest, label, load_model(path).label, options), where or ())
    if report:
        check_destination(report)
    with work.working(workers, cluster) as (pool, progress):
        result = evaluate(path, chosen, pool, progress)
    seen, listed = sum(recording.trained_on for recording in result.recordings), len(result.recordings)
    notes = [f"The model was trained on {seen} of these {listed} recordings, so the scores flatter it."] if seen else []
    if as_json:
        work.print_json(result)
    else:
        work.print_tables(evaluation_tables(result), notes)
    if report:
        work.write_report(result, path.stem, report, notes)
