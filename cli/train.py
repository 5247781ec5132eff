"""`passerby train`: make a model for one camera."""

from pathlib import Path
from typing import Annotated

import typer

from .common import Preset, Seed, Threads
from .options import SceneOptions, with_scene
from .progress import progress_bar, say


@with_scene
def train(
    source: SceneOptions,
    out: Annotated[Path, typer.Option(metavar="MODEL.npz", help="The model; a report is written beside it.")],
    preset: Preset = "default",
    seed: Seed = None,
    threads: Threads = None,
    renderer: Annotated[
        str | None, typer.Option(metavar="numba|pyrender", help="Of the training people.  [default: numba]")
    ] = None,
) -> None:
    """Train a detector for one camera from its unlabelled footage."""
    from ..workflows.training import Recipe, check_model_path, report_path, train_to_file

    recipe = Recipe.checked(preset, seed=seed, renderer=renderer)
    check_model_path(out)
    scene = source.open(out)
    with progress_bar() as progress:
        run = train_to_file(scene, out, recipe, threads, progress)
    for note in run.notes:
        say(note)
    say(f"Wrote the model {out} and its report {report_path(out)}")
