"""Keeping a sample of a live stream to learn from."""

import itertools
import time
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ..errors import InputError, InputWarning
from ..files import replacing
from ..progress import Progress
from ..video_writer import VideoWriter
from .clip import scaled
from .movers import find_movers, motion_size
from .stream import LiveFrame, Stream

SHORTEST_S, LONGEST_S = 30.0, 600.0
_ENOUGH_SIGHTINGS = 100
_MOST_FPS = 10.0
_JUDGED_FRAMES = 30


def record_sample(
    address: str,
    beside: Path,
    seconds: float | None = None,
    password_env: str | None = None,
    progress: Progress | None = None,
) -> Path:
    """Record to a new file named after `beside`, for `seconds`, or else until enough people have passed."""
    if seconds is not None and not 0 < seconds <= 86_400:
        raise InputError(f"the sample must last between 0 and 86,400 seconds, not {seconds:g}")
    names = (f"{beside.stem}-sample{f'-{n}' if n > 1 else ''}.mp4" for n in itertools.count(1))
    path = next(path for name in names if not (path := beside.with_name(name)).exists())
    with Stream(address, password_env) as stream:
        first = stream.first()
        size, fps = (first.image.shape[1], first.image.shape[0]), min(stream.fps or _MOST_FPS, _MOST_FPS)
        tally, written = _Tally(size), 0
        with replacing(path) as draft, VideoWriter(draft, fps) as video:
            for frame in itertools.chain([first], _frames(stream, seconds or LONGEST_S)):
                elapsed_s = frame.time_s - first.time_s
                written = max(written, int((elapsed_s - 1) * fps))  # no burst to make up for an outage
                if written <= (elapsed_s + 0.5) * fps:
                    video.write(scaled(frame.image, size))
                    written += 1
                if seconds is None:
                    tally.add(frame)
                done = elapsed_s / seconds if seconds else min(elapsed_s / SHORTEST_S, tally.share)
                if progress:
                    progress("recording", min(done, 1.0))
                if done >= 1:
                    break
    if seconds is None and tally.share < 1:
        message = f"{stream.address}: few people passed in {LONGEST_S:.0f} s; try a busier hour"
        warnings.warn(message, InputWarning, stacklevel=2)
    return path


def _frames(stream: Stream, seconds: float) -> Iterator[LiveFrame]:
    deadline = time.monotonic() + seconds
    while (left_s := deadline - time.monotonic()) > 0:
        if frame := stream.read(min(left_s, 1.0)):
            if frame.gap_s:
                message = f"{stream.address}: the sample has a gap of {frame.gap_s:.1f} s"
                warnings.warn(message, InputWarning, stacklevel=2)
            yield frame
    if not stream.online:
        warnings.warn(
            f"{stream.address}: the sample ends early: {stream.problem}", InputWarning, stacklevel=2
        )


class _Tally:
    """Counts sightings of people, in two frames a second."""

    def __init__(self, size: tuple[int, int]) -> None:
        self._size, self._frames, self._due_s, self._sightings = motion_size(size), [], 0.0, 0

    @property
    def share(self) -> float:
        return self._sightings / _ENOUGH_SIGHTINGS

    def add(self, frame: LiveFrame) -> None:
        if frame.time_s >= self._due_s:
            self._frames.append(scaled(frame.image, self._size))
            self._due_s = frame.time_s + SHORTEST_S / 2 / _JUDGED_FRAMES
        if len(self._frames) == _JUDGED_FRAMES:
            self._sightings += len(find_movers(np.stack(self._frames)))
            self._frames.clear()
