"""Writing frames as an H.264 video that browsers and players accept."""

from concurrent.futures import Future, ThreadPoolExecutor
from fractions import Fraction
from pathlib import Path
from typing import Self

import cv2
import numpy as np

VIDEO_ENDINGS = (".mp4", ".mov", ".mkv")


class VideoWriter:
    """Encodes in a thread of its own. The first frame sets the size, and others are resized to it.

    H.264 needs even sides, so an odd one has its last row or column repeated.
    """

    def __init__(self, path: str | Path, fps: float) -> None:
        import av

        self._container = av.open(Path(path).absolute().as_posix(), "w")
        rate = Fraction(fps).limit_denominator(1001)
        # Looking ahead, or coding several frames at once, would take three times the memory.
        options = {"preset": "superfast", "tune": "zerolatency", "crf": "23"}
        self._stream = self._container.add_stream("libx264", rate, options)
        self._stream.codec_context.thread_count = 2
        self._pool = ThreadPoolExecutor(1, thread_name_prefix="encode")
        self._last: Future[None] | None = None
        self._size: tuple[int, int] | None = None

    def write(self, image: np.ndarray) -> None:
        """Add a BGR uint8 frame, which the caller must leave unchanged afterwards."""
        self._wait()
        self._last = self._pool.submit(self._encode, image)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, *_: object) -> None:
        with self._container, self._pool:
            if kind is None and self._last is not None:
                self._wait()
                self._container.mux(self._stream.encode())

    def _wait(self) -> None:
        if self._last is not None:
            self._last.result()

    def _encode(self, image: np.ndarray) -> None:
        from av import VideoFrame

        height, width = image.shape[:2]
        if self._size is None:
            self._size = width, height
            self._stream.width, self._stream.height = width + width % 2, height + height % 2
            # OpenCV converts by BT.601, and players assume BT.709 for large frames unless told.
            self._stream.codec_context.colorspace = 6
        elif (width, height) != self._size:
            image = cv2.resize(image, self._size, interpolation=cv2.INTER_AREA)
        width, height = self._size
        if width % 2 or height % 2:
            image = cv2.copyMakeBorder(image, 0, height % 2, 0, width % 2, cv2.BORDER_REPLICATE)
        planes = np.asarray(cv2.cvtColor(image, cv2.COLOR_BGR2YUV_I420), np.uint8)
        self._container.mux(self._stream.encode(VideoFrame.from_ndarray(planes, "yuv420p")))
