"""`passerby demo`: the whole job, with no data."""

from pathlib import Path
from typing import Annotated

import typer

from .common import Threads
from .progress import progress_bar, say


def demo(
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder to fill.")] = Path("passerby-demo"),
    threads: Threads = None,
) -> None:
    """Film a generated plaza, train on it without labels, and detect."""
    from ..workflows.demo import run_demo

    with progress_bar() as progress:
        verdict = run_demo(out, threads=threads, progress=progress)
    say(f"{verdict}\nWatch {out / 'found.mp4'}, and open {out / 'report.html'}")
