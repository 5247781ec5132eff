"""`passerby body`."""

from pathlib import Path
from typing import Annotated

import typer

from .progress import say


def body(
    out: Annotated[Path, typer.Option(metavar="FILE.glb", help="Where to write the binary glTF.")],
    motion: Annotated[
        Path | None, typer.Option(metavar="BVH", help="Pose it from this file, not the gait.")
    ] = None,
    phase: Annotated[
        float, typer.Option(metavar="0..1", help="How far through the stride, or the file.")
    ] = 0.0,
    height: Annotated[float, typer.Option(metavar="M", help="Stature.")] = 1.719,
    seed: Annotated[
        int | None, typer.Option(min=0, metavar="N", help="A random, clothed person; else bare.")
    ] = None,
) -> None:
    """Write the posed 19-part body as glTF, to look at."""
    from ..generator.body.gltf import posed_body, write_gltf

    write_gltf(posed_body(height, phase, motion, seed), out)
    say(f"Wrote {out}")
