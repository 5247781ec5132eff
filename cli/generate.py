"""`passerby generate`."""

import re
from pathlib import Path
from typing import Annotated

import typer

from .common import Scheduler, Seed, Threads
from .options import SceneOptions, with_scene
from .progress import progress_bar, say


def _span(text: str) -> tuple[int, int]:
    if not (match := re.fullmatch(r"(\d{1,9})(?:-(\d{1,9}))?", text.strip())):
        raise typer.BadParameter(
            f"give a number or a range such as 4-16, not {text!r}", param_hint="--per-frame"
        )
    return int(match[1]), int(match[2] or match[1])


@with_scene
def generate(
    source: SceneOptions,
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new or empty folder, or an interrupted run's.")],
    count: Annotated[int, typer.Option(metavar="N", help="Frames, or for crops, positives.")],
    format: Annotated[str, typer.Option(metavar="coco|yolo|crops|mot", help="The layout.")] = "coco",
    size: Annotated[
        str | None, typer.Option(metavar="WxH", help="The frame, when there is no footage.")
    ] = None,
    per_frame: Annotated[str, typer.Option(metavar="N|N-M", help="People in each frame.")] = "4-16",
    holdout: Annotated[int, typer.Option(metavar="N", help="Real frames to set aside for labelling.")] = 0,
    negatives: Annotated[
        int | None, typer.Option(metavar="N", help="For crops; by default, as many as positives.")
    ] = None,
    boxes: Annotated[
        str,
        typer.Option(metavar="visible|full", help="COCO's and YOLO's box: what is seen, or the whole body."),
    ] = "visible",
    fps: Annotated[float, typer.Option(metavar="RATE", help="Of a mot clip.")] = 10.0,
    image_format: Annotated[str, typer.Option(metavar="jpg|png", help="Of the pictures.")] = "jpg",
    backgrounds: Annotated[
        str | None, typer.Option(metavar="DIR|plain|plaza", help="In place of the footage, or of the plaza.")
    ] = None,
    textures: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Pictures to cut clothes from.")
    ] = None,
    motion: Annotated[
        list[Path] | None,
        typer.Option(metavar="BVH", help="Captured motion, a file or folder; may be repeated."),
    ] = None,
    look: Annotated[str, typer.Option(metavar="clothed|silhouette", help="Of the people.")] = "clothed",
    model: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Finds the real people to remove; else one is trained."),
    ] = None,
    search: Annotated[
        bool, typer.Option(help="Without the search, only what moves is removed, and every image is flagged.")
    ] = True,
    renderer: Annotated[str, typer.Option(metavar="numba|pyrender", help="The back end.")] = "numba",
    seed: Seed = None,
    threads: Threads = None,
    scheduler: Scheduler = None,
) -> None:
    """Write a labelled data set of rendered people in the camera's own scene."""
    from ..generator.export import DatasetSettings, check_folder
    from ..workflows import dataset

    settings = DatasetSettings.of(
        count=count,
        format=format.lower(),
        seed=seed or 0,
        renderer=renderer,
        look=look,
        per_frame=_span(per_frame),
        boxes=boxes,
        image_format=image_format,
        fps=fps,
        negatives=negatives,
        holdout=holdout,
        backgrounds=backgrounds,
        textures=textures,
        motions=motion or (),
        model=model,
        search=search,
    )
    check_folder(out, settings)
    scene = source.open(out, size)
    with progress_bar() as progress:
        manifest = dataset.generate(scene, settings, out, threads, scheduler, progress)
    kind = "positives" if settings.format == "crops" else "frames"
    say(f"Wrote {count:,} {kind} to {out}; see contact-sheet.jpg there.")
    if doubtful := len(manifest["doubtful_images"]):
        say(f"{doubtful:,} of them may hold a real, unlabelled person; manifest.json says where and why.")
