"""The descriptor study's tables and plots."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from ...results import ResultFolder, new_plot, plot_text
from ..runs import Estimate, about_seeds
from .data import Task

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FILES = ("results.csv", "classes.csv", "confusion.csv", "accuracy.png", "confusion.png")
_MOST_NUMBERED_CLASSES, _MOST_NAMED_CLASSES = 15, 60


@dataclass(frozen=True, eq=False)
class Outcome:
    descriptor: str
    classifier: str
    confusions: np.ndarray  # (seeds, true class, answer)
    ms_per_image: float

    @property
    def title(self) -> str:
        return f"{self.descriptor} with {self.classifier}"

    @property
    def accuracy(self) -> Estimate:
        return Estimate.of(np.trace(each) / each.sum() for each in self.confusions)

    @property
    def by_class(self) -> np.ndarray:
        """(classes, 3) recall, precision and F, over all seeds. A class never answered has precision 0."""
        counts = self.confusions.sum(axis=0)
        true, answered = counts.sum(axis=1), counts.sum(axis=0)
        return np.diag(counts)[:, None] / np.column_stack([true, answered, (true + answered) / 2]).clip(0.5)


def write_outcomes(
    folder: ResultFolder, task: Task, outcomes: list[Outcome], seeds: Sequence[int]
) -> tuple[list[dict[str, Any]], list[str], list[list[str]]]:
    """Returns the rows of results.csv, and the report's main table."""
    rows = [
        {"descriptor": each.descriptor, "classifier": each.classifier, "accuracy": each.accuracy.mean}
        | {"ms_per_image": each.ms_per_image, "accuracy_margin": each.accuracy.margin, "seeds": len(seeds)}
        for each in outcomes
    ]
    folder.csv("results.csv", list(rows[0]), (list(row.values()) for row in rows))
    folder.csv(
        "classes.csv",
        ["descriptor", "classifier", "class", "recall", "precision", "f"],
        ([each.descriptor, each.classifier, *row] for each in outcomes for row in _class_rows(task, each)),
    )
    folder.csv(
        "confusion.csv",
        ["descriptor", "classifier", "class", "answer", "count"],
        (
            [each.descriptor, each.classifier, task.classes[true], task.classes[answer], counts[true, answer]]
            for each in outcomes
            for counts in [each.confusions.sum(axis=0)]
            for true, answer in np.argwhere(counts)
        ),
    )
    kinds = list(dict.fromkeys(each.classifier for each in outcomes))
    table = [outcomes[at : at + len(kinds)] for at in range(0, len(outcomes), len(kinds))]
    header = ["accuracy in %", *kinds, "ms an image"]
    summary = [
        [
            row[0].descriptor,
            *(each.accuracy.percent() for each in row),
            f"{min(e.ms_per_image for e in row):.1f}",
        ]
        for row in table
    ]
    folder.report.text(f"{task.about} {about_seeds(seeds)}").heading("Accuracy").table(header, summary)
    folder.plot("accuracy.png", _accuracy_plot(table), "Accuracy, with 95% intervals.")
    best = max(outcomes, key=lambda each: each.accuracy)
    folder.report.heading(f"The best pair: {best.title}").text(
        "classes.csv and confusion.csv have every pair's."
    )
    folder.plot("confusion.png", _confusion_plot(task, best), "Test images over all folds and seeds.")
    folder.report.table(["class", "recall", "precision", "F"], _class_rows(task, best))
    return rows, header, summary


def _class_rows(task: Task, outcome: Outcome) -> list[list[object]]:
    return [[name, *figures] for name, figures in zip(task.classes, outcome.by_class.tolist(), strict=True)]


def _accuracy_plot(table: list[list[Outcome]]) -> "Figure":
    figure, axes = new_plot("accuracy, %", "", (7.5, 1.4 + 0.5 * len(table)))
    places, thickness = np.arange(len(table)), 0.8 / len(table[0])
    for offset, column in enumerate(zip(*table, strict=True)):
        means, margins = 100 * np.array([each.accuracy for each in column]).T
        axes.barh(
            places - 0.4 + (offset + 0.5) * thickness,
            means,
            thickness,
            xerr=margins,
            label=column[0].classifier,
        )
    axes.set_yticks(places, [plot_text(row[0].descriptor) for row in table])
    axes.set(xlim=(0, 100), ylim=(len(table) - 0.5, -0.5), axisbelow=True)
    figure.legend(loc="outside lower center", ncols=3)
    return figure


def _confusion_plot(task: Task, outcome: Outcome) -> "Figure":
    counts, classes = outcome.confusions.sum(axis=0), len(task.classes)
    side = float(np.clip(3 + 0.15 * classes, 5, 9))
    figure, axes = new_plot("answer", "true class", (side + 1, side))
    axes.grid(False)
    figure.colorbar(axes.imshow(counts, cmap="Blues", vmin=0), shrink=0.7)
    if classes <= _MOST_NAMED_CLASSES:
        names = [plot_text(name) for name in task.classes]
        axes.set_xticks(range(classes), names, rotation=90, fontsize="small")
        axes.set_yticks(range(classes), names, fontsize="small")
    if classes <= _MOST_NUMBERED_CLASSES:
        for (true, answer), count in np.ndenumerate(counts):
            colour = "white" if count > counts.max() / 2 else "black"
            axes.text(answer, true, str(count), ha="center", va="center", color=colour)
    return figure
