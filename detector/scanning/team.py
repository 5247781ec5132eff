"""Sharing one frame's work among threads."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np

_WORTH_SHARING = 32


class Team:
    """The calling thread, and `threads - 1` more. Results do not depend on their number."""

    def __init__(self, threads: int = 1) -> None:
        self._threads = threads
        self._pool = ThreadPoolExecutor(threads - 1) if threads > 1 else None

    def apply(self, work: Callable[[np.ndarray], np.ndarray], rows: np.ndarray) -> np.ndarray:
        """`work(rows)`, for work that treats each row on its own."""
        if self._pool is None or len(rows) < _WORTH_SHARING:
            return work(rows)
        own, *others = np.array_split(rows, min(self._threads, 2 * len(rows) // _WORTH_SHARING))
        futures = [self._pool.submit(work, part) for part in others]
        return np.concatenate([work(own), *(future.result() for future in futures)])


ALONE = Team()
