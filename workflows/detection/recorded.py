"""Detecting people in a video, a folder of images or one image."""

import sys
import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from ...detector import Detector
from ...scenes import Footage, InputError, InputWarning
from ...scenes.ahead import ahead
from ...scenes.files import replacing
from ...scenes.progress import Progress
from ...scenes.video_writer import VIDEO_ENDINGS, VideoWriter
from ..outputs import check_outputs
from .annotate import annotate
from .formats import STANDARD_OUTPUT, Result, Write, is_live_log, json_lines, writer_for

_PIXELS_AHEAD = 6_500_000  # decoded and waiting; beside decoding a larger frame, detecting takes no time
MEANINGS = {
    "moved": "the view is not the one that the model was trained for",
    "blind": "the picture is too dark, too bright or covered",
}


@dataclass
class Tally:
    """Frames by status, the number of each status's first frame, and people summed over all frames."""

    frames: Counter[str] = field(default_factory=Counter)
    first: dict[str, int] = field(default_factory=dict)
    people: int = 0


def detect_footage(
    model: Path,
    source: Path,
    out: Path,
    video: Path | None = None,
    min_score: float | None = None,
    threads: int = 1,
    progress: Progress | None = None,
) -> Tally:
    """Write the people of every frame to `out`, in the format of its ending, or as JSON Lines to "-".

    Decoding, detecting and encoding overlap. The files appear only once they are whole.
    """
    _check(out, video, [model, source])
    footage = Footage.open(source)
    tally = Tally()
    depth = min(_PIXELS_AHEAD // (footage.size[0] * footage.size[1]), 3)
    with ExitStack() as stack:
        detector = Detector.load(model, threads=threads, min_score=min_score)
        write = stack.enter_context(_writing(out))
        film = video and stack.enter_context(VideoWriter(stack.enter_context(replacing(video)), footage.fps))
        for frame in stack.enter_context(closing(ahead(footage.frames(), depth))):
            found = detector.detect(frame.image, frame.time_s)
            number, size = frame.index + 1, (frame.image.shape[1], frame.image.shape[0])
            image = frame.name if Path(frame.name).suffix else None
            write(Result(model.stem, number, frame.time_s, image, size, found))
            if film:
                film.write(annotate(frame.image, found))
            tally.frames[found.status] += 1
            tally.first.setdefault(found.status, number)
            tally.people += len(found.scores)
            if progress:
                progress("Detecting", min(number / footage.count, 1.0))
            del frame  # before the next is decoded: at 4K each is 25 MB
    for status, count in tally.frames.items():
        if status != "ok":
            warnings.warn(
                f"{source}: no people are reported for {count} of {tally.frames.total()} frames, first at "
                f'frame {tally.first[status]}: "{status}", {MEANINGS[status]}',
                InputWarning,
                stacklevel=2,
            )
    return tally


def _check(out: Path, video: Path | None, inputs: list[Path]) -> None:
    if video:
        check_outputs([video], inputs)
        if video.suffix.lower() not in VIDEO_ENDINGS:
            raise InputError(f"{video}: the video's name must end in one of {', '.join(VIDEO_ENDINGS)}")
    if out != STANDARD_OUTPUT:
        check_outputs([out], inputs)
        writer_for(out)
        if is_live_log(out):
            raise InputError(
                f"{out}: holds a live camera's history, which would be lost; choose another name"
            )


@contextmanager
def _writing(out: Path) -> Iterator[Write]:
    if out == STANDARD_OUTPUT:
        with json_lines(sys.stdout) as write:
            yield write
        return
    with (
        replacing(out) as draft,
        draft.open("w", encoding="utf-8", errors="replace", newline="") as file,
        writer_for(out)(file) as write,
    ):
        yield write
