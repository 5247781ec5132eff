"""`passerby detect`: run a model over footage or a live stream."""

import sys
from importlib import import_module
from pathlib import Path
from typing import Annotated

import typer

from .common import Duration, MinScore
from .progress import compile_notice, progress_bar, say


def detect(
    model: Annotated[Path, typer.Argument(help="A model from `passerby train`.")],
    source: Annotated[
        str, typer.Argument(help="A video, a folder of images, one image, or an RTSP or HTTP address.")
    ],
    out: Annotated[
        Path,
        typer.Option(
            metavar="FILE",
            help="Ending in .txt (MOTChallenge), .csv, .jsonl or .json (COCO); - prints .jsonl.",
        ),
    ],
    min_score: MinScore = None,
    video: Annotated[
        Path | None, typer.Option(metavar="OUT.mp4", help="Also write the frames with their boxes.")
    ] = None,
    threads: Annotated[
        int, typer.Option(min=1, max=256, metavar="N", help="For detecting; decoding has its own.")
    ] = 1,
    duration: Duration = None,
) -> None:
    """Find the people in footage or in a live stream."""
    from ..scenes import InputError, is_address

    _start_numba_without_blas()
    if is_address(source):
        from ..workflows.live import watch_stream

        if video:
            raise InputError(f"{video}: a video cannot be appended to, so --video is not for live streams")
        with compile_notice():
            watch_stream(model, source, out, min_score, threads, duration, say)
        return
    if duration is not None:
        raise InputError("--duration is for live streams")
    from ..workflows.detection import detect_footage

    with progress_bar() as progress:
        tally = detect_footage(model, Path(source), out, video, min_score, threads, progress)
    say(f"Frames: {tally.frames.total():,}. People found in them: {tally.people:,}.")


def _start_numba_without_blas() -> None:
    """Numba imports SciPy's linear algebra only to see if it is there: a fifth of the time to start."""
    if "scipy.linalg" not in sys.modules:
        sys.modules["scipy.linalg"] = None  # pyright: ignore[reportArgumentType]
        try:
            import_module("numba.np.arraymath")
        finally:
            del sys.modules["scipy.linalg"]
