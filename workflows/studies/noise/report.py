"""The noise study's tables, plots and suspects."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from ...results import ResultFolder, new_plot
from ..crops import CropSet
from ..curves import det_plot
from ..runs import Estimate, about_seeds
from .methods import BASELINE, DEFAULT
from .trials import Trial

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FILES = ("eer.png", "det.png", "rounds.png", "suspects.csv")
_PAPER_LEVEL, _PAPER_GAIN = 0.15, 6.1
_SHOWN = 96


class NoiseReport:
    def __init__(
        self, folder: ResultFolder, data: CropSet, trials: list[Trial], seeds: Sequence[int]
    ) -> None:
        self.folder, self.page, self.data, self.seeds = folder, folder.report, data, seeds
        self.trials: dict[str, dict[float, list[Trial]]] = defaultdict(lambda: defaultdict(list))
        for trial in trials:
            self.trials[trial.method.name][trial.noise].append(trial)
        self.levels = list(self.trials[DEFAULT])
        # Single runs and DET curves are shown at the paper's level of noise, or the nearest with strays.
        self.focus = min(self.levels, key=lambda level: (level == 0, abs(level - _PAPER_LEVEL)))
        self.example = self.trials[DEFAULT][self.focus][0]

    def write(self, as_given: Trial | None) -> tuple[list[str], list[list[str]]]:
        """Fill the report, and return its main table. Only the paper's comparison has no `as_given`."""
        mix, (_, _, test_people, test_negatives) = self.example.mix, self.data.parts
        self.page.text(
            f"{self.data.about} Each run learns from {len(mix.positives):,} people and "
            f"{len(mix.strays) + len(mix.negatives):,} negatives, some of which are replaced by people from "
            f"other photos, and is tested on {len(test_people):,} people and {len(test_negatives):,} "
            f"negatives. The boosters share their features and {self.example.model.n_estimators} rounds. "
            f"{about_seeds(self.seeds)}"
        )
        header = ["EER in %, at noise of", *(f"{100 * level:g}%" for level in self.levels)]
        summary = [[name, *(each.percent() for each in self._errors(name))] for name in self.trials]
        summary.append([f"gain of {DEFAULT} on {BASELINE}", *(self._gain(x).percent() for x in self.levels)])
        self.page.heading("Equal error rate").table(header, summary)
        if as_given:
            self.page.text(
                f"{DEFAULT} estimates the noise and forms its bags to suit, with one setting for every "
                "level. The other nb- methods are named after their weight rule, how their bags are "
                "formed, and bag size."
            )
        self.folder.plot("eer.png", self._error_plot(), "Equal error rate against noise, with 95% intervals.")
        curves = {name: [trial.det for trial in runs[self.focus]] for name, runs in self.trials.items()}
        caption = f"DET curves at {self.focus:.0%} noise. A band runs from the best seed to the worst."
        self.folder.plot("det.png", det_plot(curves, len(test_negatives)), caption)
        if len(mix.strays) and len(mix.negatives):
            self._follow_two()
        if as_given:
            self._planted_suspects()
            self._own_suspects(as_given)
        else:
            self._departures()
        return header, summary

    def _errors(self, name: str) -> list[Estimate]:
        return [
            Estimate.of(trial.det.equal_error_rate for trial in runs) for runs in self.trials[name].values()
        ]

    def _gain(self, level: float) -> Estimate:
        pairs = zip(self.trials[BASELINE][level], self.trials[DEFAULT][level], strict=True)
        return Estimate.of(base.det.equal_error_rate - ours.det.equal_error_rate for base, ours in pairs)

    def _error_plot(self) -> "Figure":
        figure, axes = new_plot("people among the negatives, %", "equal error rate, %", (7.5, 5.4))
        for name in self.trials:
            means, margins = 100 * np.array(self._errors(name)).T
            main = name in (BASELINE, DEFAULT)
            style = {"lw": 2.5, "zorder": 3} if main else {"lw": 1, "ms": 3, "alpha": 0.8}
            axes.errorbar(
                100 * np.array(self.levels), means, margins, marker="o", capsize=2, label=name, **style
            )
        axes.set_ylim(bottom=0)
        figure.legend(loc="outside lower center", ncols=3, fontsize="small")
        return figure

    def _follow_two(self) -> None:
        from matplotlib.figure import Figure

        rows, kinds = self.example.typical_rows(self.data), ("a stray person", "a true negative")
        figure = Figure((8.5, 5.4), layout="constrained")
        grid = figure.subplots(2, 2, sharex=True, sharey="row", squeeze=False)
        for name in (BASELINE, DEFAULT):
            scores, weights = self.trials[name][self.focus][0].history(self.data, rows)
            for column, kind in enumerate(kinds):
                for axes, values in zip(grid[:, column], (scores, weights.clip(1e-6)), strict=True):
                    axes.plot(np.arange(1, len(values) + 1), values[:, column], label=name)
                    axes.grid(True, alpha=0.3)
                grid[0, column].set(title=kind)
                grid[1, column].set(xlabel="round", yscale="log")
        grid[0, 0].set(ylabel="score")
        grid[1, 0].set(ylabel="weight / mean weight")
        grid[0, 0].legend()
        self.page.heading("One stray person and one true negative")
        caption = f"The first seed at {self.focus:.0%} noise. Each has its kind's median score by {DEFAULT}."
        self.folder.plot("rounds.png", figure, caption)
        self._show(self.example, rows, kinds)

    def _planted_suspects(self) -> None:
        def mean(trials: list[Trial], figure: str) -> str:
            values = [value for trial in trials if (value := getattr(trial, figure)) is not None]
            return Estimate.of(values).percent() if values else ""

        figures = ("estimated_noise", "suspect_precision", "suspect_recall")
        self.page.heading("Finding the strays that were planted").table(
            ["noise, %", "estimated, %", "precision of the suspects, %", "recall, %"],
            (
                [f"{100 * x:g}", *(mean(runs, each) for each in figures)]
                for x, runs in self.trials[DEFAULT].items()
            ),
        )
        if len(suspects := self.example.suspects) and self.data.people.are_crops:
            rows = suspects[:: -(-len(suspects) // (_SHOWN // 2))]
            self.page.text(
                f"From the first to the last of {len(suspects):,} suspects, at {self.focus:.0%} noise:"
            )
            self._show(self.example, rows, np.where(self.example.mix.stray[rows], "stray", "WRONG"))

    def _own_suspects(self, trial: Trial) -> None:
        self.page.heading("Suspects in the data as it was given")
        if trial.estimated_noise is None:
            self.page.text(
                "There are too few samples or source photos to tell: it takes about 50 of each class."
            )
            return
        names = trial.mix.pick(self.data.people.names, self.data.negatives.names)[trial.suspects].tolist()
        self.folder.csv("suspects.csv", ["rank", "name"], enumerate(names, 1))
        self.page.text(
            f"{len(names):,} of the {len(self.data.negatives):,} training negatives "
            f"({trial.estimated_noise:.1%}) score as people do. suspects.csv lists them, the likeliest "
            "first. Look before you remove any: on clean data, these are just the hardest negatives."
        )
        self._show(trial, trial.suspects[:_SHOWN], names)

    def _show(self, trial: Trial, rows: Sequence[int] | np.ndarray, captions: Iterable[str]) -> None:
        people, negatives = self.data.people, self.data.negatives
        if people.are_crops:
            places = trial.mix.pick(np.arange(len(people)), len(people) + np.arange(len(negatives)))[rows]
            crops = (
                people.values[at] if at < len(people) else negatives.values[at - len(people)] for at in places
            )
            self.page.gallery(crops, captions)

    def _departures(self) -> None:
        model, mix = self.example.model, self.example.mix
        self.page.heading("Departures from the paper").text(
            f"Tsuchiya, Yamauchi and Fujiyoshi (MIRU 2012) appear to report a gain of {_PAPER_GAIN} points "
            f"at {_PAPER_LEVEL:.0%} noise. Here it is {self._gain(self.focus).percent()} at "
            f"{self.focus:.0%}."
        ).bullets(
            [
                f"It had 1,200 people and 4,000 negatives from INRIA; this run has {len(mix.positives):,} "
                f"and {len(mix.strays) + len(mix.negatives):,}, and its test is not INRIA's own protocol.",
                "The signs in its weight equations are lost from our copy. The weights here are the "
                "gradient of the bags' likelihood, which follows its prose.",
                "Its bag size, rounds and bins are lost too. Ours are random bags of "
                f"{self.example.method.bag_size}, {model.n_estimators} rounds, and {model.n_bins} bins that "
                "hold equally many samples.",
                f"Each round chooses among {model.max_features} features, on about {model.max_samples:,} "
                "samples drawn by weight.",
                f"Its window is lost as well. A sample here has {model.n_features_in_:,} features; a crop's "
                "are its block-normalised HOG at 64x128.",
            ]
        )
