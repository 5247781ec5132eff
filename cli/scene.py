"""passerby scene"""

from pathlib import Path
from typing import Annotated

import typer

from .options import SceneOptions, with_scene
from .progress import say


@with_scene
def scene(
    source: SceneOptions,
    out: Annotated[Path, typer.Option(help="The scene file to write.", metavar="FILE")] = Path("scene.toml"),
) -> None:
    """Write a scene file, and a preview picture that shows whether the camera is right."""
    from ..workflows.preview import check_ending, write_scene

    check_ending(out, ".toml")
    camera, picture = write_scene(source.open(out), out)
    say(f"Camera: {camera.describe()}.")
    say(f"The scene is in {out}. Look at {picture}: the rendered people should be as tall as real ones.")
