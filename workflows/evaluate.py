"""Several sets of detections side by side: a table, plots and a report."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ..detector.evaluation import Annotations, Evaluation, Protocol
from .results import ResultFolder, new_plot, plot_text

_TITLES = {
    "ap": "AP",
    "ap_50_95": "AP 50:95",
    "miss_rate": "miss rate",
    "precision": "precision",
    "recall": "recall",
    "f1": "F1",
    "best_f1": "best F1",
    "best_score": "at score",
}
_PROTOCOLS = {
    "coco": "COCO's rules: boxes as they are, and precision sampled at 101 recalls",
    "caltech": "the Caltech rules: boxes clipped to the frame and given an aspect ratio of 0.41",
}
_PLOTTED_POINTS = 2000


def evaluation_folder(path: str | Path, inputs: Sequence[Path] = ()) -> ResultFolder:
    names = ("results.csv", "precision-recall.png", "miss-rate.png")
    return ResultFolder(path, "Evaluation", names, filter(Path.is_file, inputs))


def describe(labels: Annotations, protocol: Protocol, iou: float) -> str:
    ignored = np.count_nonzero(labels.ignored)
    return (
        f"{labels.source}: {len(labels.boxes) - ignored:,} people and {ignored:,} ignored boxes in "
        f"{len(labels.frames):,} frames; IoU {iou:g}, {_PROTOCOLS[protocol]}"
    )


def summary(results: Sequence[Evaluation]) -> tuple[list[str], list[list[object]]]:
    """A header, and a row for each result, without the figures that none of them has."""
    figures = [result.figures() for result in results]
    keys = [key for key in _TITLES if any(row[key] is not None for row in figures)]
    rows = [
        [*(row[key] for key in keys), result.source] for result, row in zip(results, figures, strict=True)
    ]
    return [*(_TITLES[key] for key in keys), "detections"], rows


def write_evaluation(folder: ResultFolder, description: str, results: Sequence[Evaluation]) -> Path:
    """Fill an `evaluation_folder`, and return the report's path."""
    folder.csv("results.csv", ["detections", *_TITLES], ([r.source, *r.figures().values()] for r in results))
    folder.report.text(f"{description}.").table(*summary(results))
    folder.report.text(
        "Miss rate is the log-average from 0.01 to 1 false alarms a frame. Precision, recall and F1 are of "
        "each file as a whole; the best F1 is reached by keeping its detections from the given score up."
    )
    folder.report.bullets(f"{result.source}: {note}" for result in results for note in result.notes)
    precision_plot, precisions = new_plot("recall", "precision")
    miss_plot, misses = new_plot("false alarms a frame", "miss rate")
    for result in results:
        # Denser at the start, which the logarithmic axis stretches.
        steps = np.linspace(0, 1, _PLOTTED_POINTS if len(result.scores) else 0) ** 3
        shown = np.unique((steps * (len(result.scores) - 1)).astype(int))
        name, recalls = plot_text(result.source), result.recalls[shown]
        precisions.plot(recalls, result.precisions[shown], label=f"{name}: {result.ap:.3f}")
        rates = np.maximum(result.false_alarms[shown] / result.frames, 1e-4)
        misses.plot(rates, np.maximum(1 - recalls, 1e-4), label=f"{name}: {result.miss_rate:.3f}")
    precisions.set(xlim=(0, 1), ylim=(0, 1.02))
    misses.set(xscale="log", yscale="log", xlim=(0.005, 20), ylim=(0.01, 1.05))
    for axes in (precisions, misses):
        axes.legend(loc="lower left", fontsize="small")
    folder.plot("precision-recall.png", precision_plot, "Precision against recall, with AP.")
    folder.plot("miss-rate.png", miss_plot, "Miss rate against false alarms, with its log-average.")
    return folder.finish()
