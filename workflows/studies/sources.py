"""The paper's first experiment: where the positives and the negatives should come from."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ...detector.boosting.estimator import NegativeBagMILBoost
from ...scenes import InputError
from ...scenes.progress import Progress
from ..results import ResultFolder
from .crops import CropSet, Samples
from .curves import Det, det_plot
from .noise.methods import PAPER_BAG_SIZE
from .runs import Estimate, Runner, Study, about_seeds, checked_rounds, checked_seeds
from .site import Site

PAPER_POSITIVES, PAPER_NEGATIVES = 2416, 12_180
MAX_SAMPLES = 100_000
PAIRINGS = (
    ("general people", "scene negatives"),
    ("real scene people", "scene negatives"),
    ("rendered silhouettes", "general negatives"),
    ("rendered silhouettes", "scene negatives"),
    ("rendered clothed people", "scene negatives"),
)
_FALSE_RATES = (1e-2, 1e-3)
_SHOWN = 12


class _Run(NamedTuple):
    positives: str
    negatives: str
    seed: int
    counts: tuple[int, int]
    det: Det

    @property
    def figures(self) -> list[float]:
        return [self.det.equal_error_rate, *self.det.miss_rate_at(np.array(_FALSE_RATES)).tolist()]


def study_sources(
    site: Site,
    out: str | Path,
    *,
    general: CropSet | None = None,
    positives: int = PAPER_POSITIVES,
    negatives: int = PAPER_NEGATIVES,
    seeds: Sequence[int] = range(3),
    rounds: int = 300,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Study:
    """Train one learner on each pairing of sources, and test all on the site's labelled people.

    `general` stands where the paper has INRIA; without it, its two pairings are left out. A source with
    fewer samples than `positives` or `negatives` gives all that it has.
    """
    known, seeds, runner = site.require_labels(), checked_seeds(seeds), Runner(threads, progress)
    rounds = checked_rounds(rounds)
    if not (1 <= positives <= MAX_SAMPLES and 1 <= negatives <= MAX_SAMPLES):
        raise InputError(f"the positives and the negatives must each number from 1 to {MAX_SAMPLES:,}")
    inputs = (*site.inputs, *(general.inputs if general else ()))
    folder = ResultFolder(out, "Sources of training samples", ("results.csv", "det.png"), inputs)
    makers = {
        "scene negatives": lambda rng: site.unlabelled(negatives, rng),
        "rendered silhouettes": lambda rng: site.rendered(positives, rng, silhouettes=True),
        "rendered clothed people": lambda rng: site.rendered(positives, rng),
        "real scene people": lambda rng: known.people.some(positives, rng),
    }
    if general:
        makers["general people"] = lambda rng: Samples.join(general.parts[::2]).some(positives, rng)
        makers["general negatives"] = lambda rng: Samples.join(general.parts[1::2]).some(negatives, rng)
    pairings = [pairing for pairing in PAIRINGS if set(pairing) <= set(makers)]
    tests = runner.map("describing the test", (0, 0.05), lambda part: part.described.values, known.parts[2:])
    examples: dict[str, np.ndarray] = {}
    features: dict[str, np.ndarray] = {}

    def make(job: tuple[str, int]) -> None:
        name, seed = job
        rng = np.random.default_rng([seed, list(makers).index(name)])
        samples = makers[name](rng)
        examples[name], features[name] = samples.some(_SHOWN, rng).values, samples.described.values

    def train(job: tuple[str, str, int]) -> _Run:
        people, others = features[job[0]], features[job[1]]
        model = NegativeBagMILBoost(rounds, bag_size=PAPER_BAG_SIZE, random_state=job[2])
        model.fit(np.concatenate([people, others]), np.arange(len(people) + len(others)) < len(people))
        return _Run(*job, (len(people), len(others)), Det.of(*map(model.decision_function, tests)))

    runs: list[_Run] = []
    for step, seed in enumerate(seeds):
        start, middle, end = 0.05 + 0.93 * (step + np.array([0, 0.7, 1])) / len(seeds)
        runner.map("making samples", (start, middle), make, [(name, seed) for name in makers])
        runs += runner.map("training", (middle, end), train, [(*pairing, seed) for pairing in pairings])

    columns = ["positives", "negatives", "seed", "eer", *(f"miss_rate_at_{rate:g}" for rate in _FALSE_RATES)]
    columns += ["positive_count", "negative_count", "rounds"]
    table = [[*run[:3], *run.figures, *run.counts, rounds] for run in runs]
    folder.csv("results.csv", columns, table)
    folder.report.text(
        f"{known.about} The test has {len(tests[0]):,} people, and {len(tests[1]):,} windows that overlap "
        f"no label. Each pairing trains Negative-Bag MILBoost on HOG, with {rounds} rounds and random bags "
        f"of {PAPER_BAG_SIZE}. {about_seeds(seeds)}"
    ).text(
        f"General samples: {general.about}"
        if general
        else "Without --crops, the general samples are left out."
    )
    header, summary = _write_results(folder, runs, len(tests[1]))
    folder.report.heading("Samples")
    for name in makers:
        folder.report.text(name.capitalize()).gallery(examples[name])
    folder.report.text("Test people").gallery(known.test_people.some(_SHOWN, np.random.default_rng(0)).values)
    return Study([dict(zip(columns, row, strict=True)) for row in table], header, summary, folder.finish())


def _write_results(
    folder: ResultFolder, runs: list[_Run], negatives: int
) -> tuple[list[str], list[list[str]]]:
    grouped: dict[str, list[_Run]] = {}
    for run in runs:
        grouped.setdefault(f"{run.positives} + {run.negatives}", []).append(run)
    header = ["pairing", "samples", "EER, %", *(f"missed at {rate:g} FPPW, %" for rate in _FALSE_RATES)]
    summary = [
        [name, "{:,}+{:,}".format(*own[0].counts)]
        + [Estimate.of(column).percent() for column in zip(*(run.figures for run in own), strict=True)]
        for name, own in grouped.items()
    ]
    best = min(grouped, key=lambda name: sum(run.det.equal_error_rate for run in grouped[name]))
    folder.report.heading("Results").table(header, summary).text(
        f"The lowest EER here is that of {best}. In the paper (Tsuchiya, Yamauchi and Fujiyoshi, MIRU 2012), "
        "rendered silhouettes + scene negatives appear to be the best. It has no clothed people."
    )
    curves = {name: [run.det for run in own] for name, own in grouped.items()}
    folder.plot(
        "det.png", det_plot(curves, negatives), "DET curves. A band runs from the best seed to the worst."
    )
    return header, summary
