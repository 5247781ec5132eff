"""`passerby watch`: run many live cameras in one process."""

from pathlib import Path
from typing import Annotated

import typer

from .common import Duration, MinScore
from .progress import compile_notice, say


def watch(
    scenes: Annotated[list[Path], typer.Argument(help="A scene file for each camera, with its stream.")],
    models: Annotated[Path, typer.Option(metavar="DIR", help="The folder that `passerby fleet` wrote.")],
    out: Annotated[
        Path, typer.Option(metavar="FILE.jsonl", help="The log to append to; - is standard output.")
    ] = Path("-"),
    min_score: MinScore = None,
    duration: Duration = None,
) -> None:
    """Watch many live cameras, and count the people in their zones."""
    from ..workflows.live import watch_scenes

    with compile_notice():
        watch_scenes(scenes, models, out, min_score, duration, say)
