"""Where a job's tasks run: in threads here, or on the workers of a Dask cluster."""

import os
from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager

from ..scenes.errors import InputError

CONNECT_TIMEOUT_S = 10
WORKER_TIMEOUT_S = 120


@contextmanager
def executor(scheduler: str | None, threads: int | None = None) -> Iterator[Executor]:
    """Yield the cluster behind `scheduler`, or without one a pool of `threads` (default: one a core).

    A cluster runs a task again if its worker dies, so tasks must be safe to repeat.
    Tasks not yet started when the block ends are dropped.
    """
    if scheduler is None:
        pool = ThreadPoolExecutor(threads or os.cpu_count())
        try:
            yield pool
        finally:
            pool.shutdown(cancel_futures=True)
        return
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            '--scheduler needs the extra "cluster": in the checkout, pip install ".[cluster]"'
        ) from None
    try:
        client = Client(scheduler, timeout=CONNECT_TIMEOUT_S, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"{scheduler}: no Dask scheduler answers there ({error})") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=WORKER_TIMEOUT_S)
        except TimeoutError:
            raise InputError(f"{scheduler}: the scheduler has no workers") from None
        yield client.get_executor(pure=False)
