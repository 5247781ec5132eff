"""Running a study's jobs, and summing up their results over seeds."""

import os
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np
from scipy.special import stdtrit
from threadpoolctl import threadpool_limits

from ...scenes.errors import InputError
from ...scenes.progress import Progress

Job = TypeVar("Job")
Result = TypeVar("Result")

MAX_SEEDS, MAX_ROUNDS = 1000, 100_000
_MOST_THREADS = 8  # unless asked: each holds a training set


@dataclass(frozen=True)
class Study:
    """`rows` are those of results.csv; `header` and `summary` are the report's main table."""

    rows: list[dict[str, Any]]
    header: list[str]
    summary: list[list[str]]
    report: Path


@dataclass(frozen=True)
class Runner:
    """Results never depend on the number of threads: each job has its own seed and one thread of BLAS."""

    threads: int | None = None
    progress: Progress | None = None

    def __post_init__(self) -> None:
        if self.threads is not None and self.threads < 1:
            raise InputError(f"the number of threads must be 1 or more, not {self.threads}")

    def map(
        self, stage: str, span: tuple[float, float], work: Callable[[Job], Result], jobs: Sequence[Job]
    ) -> list[Result]:
        """Do the jobs in threads. `span` is the part of the whole study's progress that they make up."""
        threads = self.threads or min(os.cpu_count() or 1, _MOST_THREADS)
        # OpenMP's limit belongs to each thread, and BLAS's to the process.
        pool = ThreadPoolExecutor(threads, initializer=threadpool_limits, initargs=(1, "openmp"))
        results: list[Result] = []
        with threadpool_limits(1, "blas"):
            try:
                self.tell(stage, span[0])
                for result in pool.map(work, jobs):
                    results.append(result)
                    self.tell(stage, span[0] + (span[1] - span[0]) * len(results) / len(jobs))
            finally:
                pool.shutdown(cancel_futures=True)
        return results

    def tell(self, stage: str, fraction: float) -> None:
        if self.progress:
            self.progress(stage, fraction)


def checked_seeds(seeds: Sequence[int]) -> list[int]:
    if not 1 <= len(seeds) <= MAX_SEEDS or not all(0 <= seed < 2**32 for seed in seeds):
        raise InputError(f"a study takes from 1 to {MAX_SEEDS} seeds, each from 0 to 2**32 - 1")
    return list(dict.fromkeys(seeds))


def checked_rounds(rounds: int) -> int:
    if not 1 <= rounds <= MAX_ROUNDS:
        raise InputError(f"the rounds must number from 1 to {MAX_ROUNDS:,}, not {rounds}")
    return rounds


def chosen(kind: str, names: Iterable[str], known: Iterable[str]) -> list[str]:
    """The distinct `names`, which must be among the `known`."""
    names, known = list(dict.fromkeys(name.lower() for name in names)), list(known)
    if unknown := [name for name in names if name not in known]:
        raise InputError(f"there is no {kind} {unknown[0]!r}; choose from {', '.join(known)}")
    return names


class Estimate(NamedTuple):
    """A mean over seeds, and half of its 95% interval by Student's t (0 for one seed)."""

    mean: float
    margin: float

    @classmethod
    def of(cls, values: Iterable[float]) -> "Estimate":
        array = np.fromiter(values, float)
        count = len(array)
        margin = stdtrit(count - 1, 0.975) * array.std(ddof=1) / count**0.5 if count > 1 else 0
        return cls(float(array.mean()), float(margin))

    def percent(self) -> str:
        return f"{100 * self.mean:.1f}" + (f" ± {100 * self.margin:.1f}" if self.margin else "")


def about_seeds(seeds: Sequence[int]) -> str:
    if len(seeds) == 1:
        return f"One run, with seed {seeds[0]}, so there are no intervals."
    return (
        f"Means over {len(seeds)} seeds, with 95% intervals. These cover the seeds, not the choice of data."
    )
