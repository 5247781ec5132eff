"""The sweep over noise, methods and seeds."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ....scenes.errors import InputError
from ....scenes.progress import Progress
from ...results import ResultFolder
from ..crops import CropSet
from ..runs import Runner, Study, checked_rounds, checked_seeds
from .methods import ADAPTIVE, SVM, methods_of
from .mixing import Mix, mixes, sample_sizes
from .report import FILES, NoiseReport
from .trials import Trial

LEVELS = (0, 0.1, 0.15, 0.2, 0.3)


def study_noise(
    data: CropSet,
    out: str | Path,
    *,
    preset: str = "default",
    noise: Sequence[float] = LEVELS,
    seeds: Sequence[int] = range(5),
    bag_sizes: Sequence[int] = (2, 4, 10),
    rules: Sequence[str] = ("gradient", "plus", "minus"),
    baggings: Sequence[str] = ("random", "source"),
    positives: int | None = None,
    negatives: int | None = None,
    rounds: int = 300,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Study:
    """Replace each share in `noise` of the negatives by people, and compare the learners' equal error rates.

    The `paper` preset compares only Real AdaBoost and random bags of the first size.
    """
    levels, seeds, runner = sorted(set(map(float, noise))), checked_seeds(seeds), Runner(threads, progress)
    if not levels or not all(0 <= level < 1 for level in levels):
        raise InputError("noise is a share of the negatives, from 0 to under 1: write 0.15, or 15%")
    methods, rounds = methods_of(preset, bag_sizes, rules, baggings), checked_rounds(rounds)
    folder = ResultFolder(out, "Label noise", ("results.csv", *FILES), data.inputs)
    sizes = sample_sizes(data, positives, negatives)
    jobs = [
        (method, level, seed, mix)
        for seed in seeds
        for level, mix in zip(levels, mixes(data, *sizes, levels, seed), strict=True)
        for method in methods
    ]
    if ADAPTIVE in methods:  # one more, on all the data as it was given, for the user to clean it by
        everything = Mix(np.arange(len(data.people)), np.empty(0, int), np.arange(len(data.negatives)))
        jobs.append((ADAPTIVE, 0.0, seeds[0], everything))
    runner.map("describing", (0, 0.03), lambda part: part.described, data.parts)
    trials = runner.map("training", (0.03, 0.97), lambda job: Trial.run(data, rounds, *job), jobs)
    as_given = trials.pop() if ADAPTIVE in methods else None

    runner.tell("writing the report", 0.97)
    trials.sort(key=lambda trial: (methods.index(trial.method), trial.noise))
    rows = [_row(trial, rounds, data.people.described.values.shape[1]) for trial in trials]
    folder.csv("results.csv", list(rows[0]), (list(row.values()) for row in rows))
    header, summary = NoiseReport(folder, data, trials, seeds).write(as_given)
    return Study(rows, header, summary, folder.finish())


def _row(trial: Trial, rounds: int, features: int) -> dict[str, Any]:
    method, mix = trial.method, trial.mix
    return {
        "method": method.name,
        "noise": trial.noise,
        "seed": trial.seed,
        "eer": trial.det.equal_error_rate,
        "rule": method.rule,
        "bagging": method.bagging,
        "bag_size": method.bag_size,
        "rounds": None if method.name == SVM else rounds,
        "features": features,
        "people": len(mix.positives),
        "negatives": len(mix.strays) + len(mix.negatives),
        "strays": len(mix.strays),
        "estimated_noise": trial.estimated_noise,
        "suspect_precision": trial.suspect_precision,
        "suspect_recall": trial.suspect_recall,
    }
