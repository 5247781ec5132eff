"""What every step of one training shares: settings, threads, random numbers and the progress bar."""

import zlib
from collections.abc import Callable, Iterable
from concurrent.futures import Executor, Future
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from ...scenes.progress import Progress
from ..settings import TrainingSettings

Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Crew:
    settings: TrainingSettings
    pool: Executor
    progress: Progress
    stage: str = ""
    span: tuple[float, float] = (0, 0)

    def during(self, stage: str, start: float, end: float) -> "Crew":
        """The crew of a named stage, which takes the whole from `start` to `end` done."""
        self.progress(stage, start)
        return replace(self, stage=stage, span=(start, end))

    def advance(self, share: float) -> None:
        if self.stage:
            self.progress(self.stage, self.span[0] + share * (self.span[1] - self.span[0]))

    def rng(self, purpose: str, number: int = 0) -> np.random.Generator:
        """A stream for one task, so that the order in which threads run changes nothing."""
        return np.random.default_rng([self.settings.seed, zlib.crc32(purpose.encode()), number])

    def amount(self, full: float) -> int:
        return max(round(full * self.settings.effort), 4)

    def results(self, futures: list[Future[Result]]) -> list[Result]:
        for done, future in enumerate(futures, 1):
            future.result()
            self.advance(done / len(futures))
        return [future.result() for future in futures]

    def map(self, task: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
        return self.results([self.pool.submit(task, item) for item in items])
