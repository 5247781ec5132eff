"""Every descriptor with every classifier, over splits and seeds."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from time import perf_counter

import numpy as np

from ....scenes.errors import InputError
from ....scenes.progress import Progress
from ...results import ResultFolder
from ..runs import Runner, Study, checked_seeds, chosen
from .classifier import ImageClassifier
from .data import Split, Task
from .describing import DESCRIPTORS, Descriptor
from .report import FILES, Outcome, write_outcomes
from .rules import CLASSIFIERS, Rule

MAX_WORDS = 10_000


def study_descriptors(
    task: Task,
    out: str | Path,
    *,
    descriptors: Sequence[str] | Mapping[str, Descriptor] = DESCRIPTORS,
    classifiers: Sequence[str] = CLASSIFIERS,
    words: int = 300,
    seeds: Sequence[int] = range(5),
    threads: int | None = None,
    progress: Progress | None = None,
) -> Study:
    """Compare descriptors, given by name or as your own, and save the best built-in pair as classifier.npz.

    `words` is the size of a local descriptor's code book.
    """
    if not isinstance(descriptors, Mapping):
        descriptors = {name: DESCRIPTORS[name] for name in chosen("descriptor", descriptors, DESCRIPTORS)}
    kinds, seeds = chosen("classifier", classifiers, CLASSIFIERS), checked_seeds(seeds)
    if not (descriptors and kinds and 2 <= words <= MAX_WORDS):
        raise InputError(f"the study needs a descriptor, a classifier, and from 2 to {MAX_WORDS:,} words")
    folder = ResultFolder(out, "Descriptors", ("classifier.npz", *FILES), task.inputs)
    runner, count = Runner(threads, progress), len(task.labels)
    jobs = [(seed, split) for seed in seeds for split in task.splits(seed)]
    outcomes: list[Outcome] = []
    best: tuple[Outcome, list[np.ndarray]] | None = None
    for step, (name, descriptor) in enumerate(descriptors.items()):
        start, middle, end = 0.95 * (step + np.array([0, 0.3, 1])) / len(descriptors)
        timed = runner.map(name, (start, middle), partial(_measure, task, descriptor), range(count))
        measures, measuring_s = [each for each, _ in timed], float(np.median([time for _, time in timed]))
        runs = runner.map(name, (middle, end), partial(_test, task, descriptor, measures, kinds, words), jobs)
        for kind in kinds:
            confusions = np.zeros((len(seeds), len(task.classes), len(task.classes)), int)
            for (seed, (_, test)), run in zip(jobs, runs, strict=True):
                np.add.at(confusions[seeds.index(seed)], (task.labels[test], run[kind][0]), 1)
            seconds = measuring_s + float(np.median([run[kind][1] for run in runs]))
            outcomes.append(outcome := Outcome(name, kind, confusions, 1000 * seconds))
            if descriptor is DESCRIPTORS.get(name) and (not best or outcome.accuracy > best[0].accuracy):
                best = outcome, measures

    runner.tell("writing the report", 0.95)
    rows, header, summary = write_outcomes(folder, task, outcomes, seeds)
    if best:
        _fit_on_all(task, *best, words, seeds[0]).save(folder.file("classifier.npz"))
        folder.report.heading("The saved classifier").text(
            f"classifier.npz is {best[0].title}, fitted on all the training images. Apply it with "
            "passerby study classify. Having been picked as the best, it may do a little worse on new images."
        )
    return Study(rows, header, summary, folder.finish())


def _measure(task: Task, descriptor: Descriptor, index: int) -> tuple[np.ndarray, float]:
    image = task.image(index)
    start = perf_counter()
    return descriptor.measure(image), perf_counter() - start


def _learn(
    descriptor: Descriptor, measures: list[np.ndarray], rows: np.ndarray, words: int, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """The code book of these rows, and their vectors."""
    book = descriptor.learn([measures[row] for row in rows], words, seed)
    return book, np.array([descriptor.encode(measures[row], book) for row in rows])


def _test(
    task: Task,
    descriptor: Descriptor,
    measures: list[np.ndarray],
    kinds: list[str],
    words: int,
    job: tuple[int, Split],
) -> dict[str, tuple[np.ndarray, float]]:
    """Each classifier's answers on the test images, and its seconds an image from measure to answer."""
    seed, (train, test) = job
    book, vectors = _learn(descriptor, measures, train, words, seed)
    start = perf_counter()
    asked = np.array([descriptor.encode(measures[row], book) for row in test])
    encoding_s, results = perf_counter() - start, {}
    for kind in kinds:
        rule = Rule.fit(kind, vectors, task.labels[train])
        start = perf_counter()
        results[kind] = rule.predict(asked), (encoding_s + perf_counter() - start) / len(test)
    return results


def _fit_on_all(
    task: Task, best: Outcome, measures: list[np.ndarray], words: int, seed: int
) -> ImageClassifier:
    book, vectors = _learn(DESCRIPTORS[best.descriptor], measures, task.learnable, words, seed)
    rule = Rule.fit(best.classifier, vectors, task.labels[task.learnable])
    return ImageClassifier(best.descriptor, task.classes, book, rule)
