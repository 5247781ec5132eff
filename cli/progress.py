"""Progress and messages, all on standard error."""

import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager


def say(message: str) -> None:
    """Print a line for the user, above the progress bar if one is showing."""
    print(message, file=sys.stderr, flush=True)


@contextmanager
def progress_bar() -> Iterator[Callable[[str, float], None]]:
    """Yield `progress(stage, fraction)`: a bar on a terminal, and a line for each stage in a log."""
    with compile_notice(), _bar() if sys.stderr.isatty() else _lines() as progress:
        yield progress


def compile_notice() -> AbstractContextManager:
    """Within this block, say why the wait is long when the first kernel has to be compiled."""
    from numba.core import event

    class Notice(event.Listener):
        given = False

        def on_start(self, event: event.Event) -> None:
            if not self.given:
                self.given = True
                say("Compiling kernels for this machine. This takes some seconds, on the first run only.")

        def on_end(self, event: event.Event) -> None:
            pass

    return event.install_listener("numba:compile", Notice())


@contextmanager
def _lines() -> Iterator[Callable[[str, float], None]]:
    told: set[tuple[str, int]] = set()

    def progress(stage: str, fraction: float) -> None:
        if (key := (stage, int(fraction * 4))) not in told:
            told.add(key)
            say(f"{fraction:4.0%} {stage}")

    yield progress


@contextmanager
def _bar() -> Iterator[Callable[[str, float], None]]:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    columns = (
        BarColumn(),
        TaskProgressColumn(),
        TimeElapsedColumn(),
        TextColumn("{task.description}", markup=False),
    )
    console = Console(stderr=True)
    with Progress(
        *columns, console=console, transient=True, redirect_stdout=False, refresh_per_second=4
    ) as bar:
        task = bar.add_task("Starting", total=1.0)
        yield lambda stage, fraction: bar.update(task, description=stage, completed=fraction)
