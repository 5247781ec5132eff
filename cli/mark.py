"""passerby mark"""

from pathlib import Path
from typing import Annotated

import typer

from .options import SceneOptions, with_scene
from .progress import say


@with_scene
def mark(
    source: SceneOptions,
    out: Annotated[Path, typer.Option(help="The page to write.", metavar="FILE")] = Path("mark.html"),
) -> None:
    """Write a page on which to click heads and feet, and to draw the walkable area and occluders."""
    from ..workflows.preview import check_ending, write_marking_page

    check_ending(out, ".html")
    write_marking_page(source.open(out), out)
    say(f"Open {out} in a browser. It holds frames of the footage, and needs no server.")
