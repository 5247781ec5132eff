"""`passerby fleet`: train a model for each of many cameras."""

from pathlib import Path
from typing import Annotated

import typer

from .common import Preset, Scheduler, Seed
from .progress import progress_bar


def fleet(
    scenes: Annotated[list[Path], typer.Argument(help="A scene file for each camera.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="For the models, their reports and fleet.csv.")],
    scheduler: Scheduler = None,
    preset: Preset = "default",
    seed: Seed = None,
    threads: Annotated[
        int | None,
        typer.Option(
            min=1, max=256, metavar="N", help="For each camera.  [default: all here, 1 on a cluster]"
        ),
    ] = None,
) -> None:
    """Train a model for each of many cameras, skipping those that are up to date."""
    from ..workflows.fleet import Outcome, train_fleet
    from ..workflows.report import text_table
    from ..workflows.training import Recipe

    recipe = Recipe.checked(preset, seed=seed)
    with progress_bar() as progress:
        outcomes = train_fleet(scenes, out, recipe, scheduler, threads, progress)
    print(text_table(Outcome._fields, outcomes))
    if any(outcome.status == "failed" for outcome in outcomes):
        raise typer.Exit(1)
