"""The report on a model: its scores, its confusion matrices and how it learnt."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.ticker import MaxNLocator

from monitor.report.drawing import INK, SIGNAL, canvas, svg_of
from monitor.report.page import Chapter, Picture, Section, write_page
from monitor.training.recipe import Curve
from monitor.training.results import Confusion, Evaluation, Training
from monitor.training.summary import evaluation_tables, scores_table, training_tables

_LONGEST_LABEL = 28
_MOST_NUMBERED_CELLS = 900
_PLOTS_A_ROW = 3
_LETTERS_ACROSS = 110
_SAME_RECORDINGS = (
    "The model learnt from the earlier parts of these recordings, so it will do less well on another bearing or "
    "another day. `evaluate` judges it on other recordings."
)


def write_model_report(result: Training | Evaluation, name: str, path: Path, notes: Sequence[str] = ()) -> None:
    if isinstance(result, Evaluation):
        sections = [_test("Result", result), Section("Data", parts=[next(evaluation_tables(result))])]
        write_page(path, "Model evaluation", name, [Chapter(name, (), _scores(result), notes, sections)])
        return
    sections = [_test("Tested on the last fifth of each recording", result.test, _SAME_RECORDINGS)]
    if result.new_recordings:
        sections.append(_test("A twin of the model, tested on whole recordings kept from it", result.new_recordings))
    sections.append(Section("Training", parts=[_curves_picture(result.curves), next(training_tables(result))]))
    facts = [("Pipeline", result.pipeline), ("Layers", "–".join(map(str, result.layers))), *_scores(result.test)]
    write_page(path, "Model training", name, [Chapter(name, (), facts, (*result.notes, *notes), sections)])


def _scores(evaluation: Evaluation) -> list[tuple[str, str]]:
    readings = evaluation.readings
    return [
        ("Right part", f"{readings.right} of {readings.count} readings"),
        ("False alarms", str(readings.false_alarms)),
        ("Falsely healthy", str(readings.false_healthy)),
        ("Unknown", str(readings.unknown)),
    ]


def _test(title: str, evaluation: Evaluation, text: str = "") -> Section:
    windows = evaluation.windows
    what, confusion = ("windows", windows.confusion) if windows else ("readings", evaluation.readings.confusion)
    pictures = [_confusion_picture(confusion, what)] if confusion.true else []
    return Section(title, text, [*pictures, scores_table("Scores", evaluation)])


def _confusion_picture(confusion: Confusion, what: str) -> Picture:
    counts = np.array(confusion.counts)
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    right = np.equal.outer(confusion.true, confusion.said)
    with canvas(min(1.7 + 0.3 * len(confusion.true), 12)) as figure:
        axes = figure.subplots()
        # Any mistake at all is tinted, so that a rare one is seen.
        tints = np.where(right, shares, -np.where(counts, 0.2 + 0.8 * shares, 0))
        axes.pcolormesh(tints, cmap="RdBu", vmin=-1.2, vmax=1.2, edgecolors="white")
        for row, column in np.argwhere(counts)[:_MOST_NUMBERED_CELLS]:
            colour = "white" if abs(tints[row, column]) > 0.6 else INK
            axes.text(column + 0.5, row + 0.5, str(counts[row, column]), ha="center", va="center", color=colour)
        said, true = ([_cut(name) for name in names] for names in (confusion.said, confusion.true))
        axes.set_xticks(np.arange(len(said)) + 0.5, said)
        if len(said) * max(map(len, said)) > _LETTERS_ACROSS:
            axes.set_xticklabels(said, rotation=30, ha="right", rotation_mode="anchor")
        axes.set_yticks(np.arange(len(true)) + 0.5, true)
        axes.set(xlabel="The model's class", ylabel="True class", ylim=(len(true), 0))
        axes.tick_params(length=0, labelcolor=INK)
        axes.spines[:].set_visible(False)
        axes.grid(False)
        caption = f"Counts of {what}: blue where the model gave the true class, and red where it gave another."
        return Picture("Confusion matrix", caption, svg_of(figure))


def _cut(name: str) -> str:
    name = "".join(filter(str.isprintable, name))
    return name if len(name) <= _LONGEST_LABEL else f"{name[:12]}…{name[13 - _LONGEST_LABEL :]}"


def _curves_picture(curves: Sequence[Curve]) -> Picture:
    """A stage's curves of one quantity, such as its training and validation loss, share a plot."""
    plots: dict[tuple[str, str], list[Curve]] = {}
    for curve in curves:
        plots.setdefault((curve.stage, curve.measure.split()[-1]), []).append(curve)
    rows = -(-len(plots) // _PLOTS_A_ROW)
    with canvas(2.1 * rows) as figure:
        for number, ((stage, quantity), lines) in enumerate(plots.items(), 1):
            axes = figure.add_subplot(rows, _PLOTS_A_ROW, number)
            for curve in lines:
                colour = "#d55e00" if curve.measure.startswith("validation") else SIGNAL
                axes.plot(range(1, len(curve.values) + 1), curve.values, color=colour, label=curve.measure)
            axes.set(title=stage, xlabel="Epoch", ylabel=quantity if len(lines) > 1 else lines[0].measure)
            axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
            if len(lines) > 1:
                axes.legend()
        caption = "Errors and losses should level off. A validation loss that turns upwards asks for more recordings."
        return Picture("Learning curves", caption, svg_of(figure))
