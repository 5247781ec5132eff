"""What every kind of footage offers."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from ..errors import InputError
from .address import is_address, redact

DEFAULT_FPS = 10.0  # for sources that state none


@dataclass(frozen=True, eq=False)
class Frame:
    """`image` is (h, w, 3) BGR uint8, upright. `index` counts from 0 and skips frames that were lost.

    `name` is an image's file name, or a video frame's number from 1, as in "000001".
    """

    image: np.ndarray
    time_s: float
    name: str
    index: int = 0


class Footage(ABC):
    """A video, a folder of images or one image. It holds no open file, so it can be shared and pickled."""

    path: Path
    size: tuple[int, int]
    fps: float
    pixel_aspect = 1.0  # width over height: recorders often store frames squeezed, and say so

    @staticmethod
    def open(path: str | Path) -> "Footage":
        from .images import IMAGE_ENDINGS, Images
        from .video import Video

        if is_address(str(path)):
            raise InputError(f"{redact(str(path))}: is an address, where a file or a folder is needed")
        path = Path(path)
        if path.is_dir():
            return Images(path)
        if not path.is_file():
            raise InputError(f"{path}: {'is not a file' if path.exists() else 'no such file or folder'}")
        if path.stat().st_size == 0:
            raise InputError(f"{path}: is empty")
        return Images(path) if path.suffix.lower() in IMAGE_ENDINGS else Video(path)

    @property
    @abstractmethod
    def count(self) -> int:
        """The number of frames."""

    @abstractmethod
    def frames(self) -> Iterator[Frame]:
        """Every good frame in order. Damage is reported as an `InputWarning` that says where it is."""

    @abstractmethod
    def _pick(self, indices: list[int]) -> Iterator[Frame]:
        """The good frames among ascending, distinct `indices`."""

    def read(self, indices: Iterable[int], size: tuple[int, int] | None = None) -> np.ndarray:
        """(n, h, w, 3) frames, scaled to `size`. The nearest good one stands in for one that is lost."""
        wanted = np.fromiter(indices, np.int64)
        if len(wanted) and not 0 <= wanted.min() <= wanted.max() < self.count:
            raise IndexError(f"{self.path} has frames 0 to {self.count - 1}")
        width, height = size or self.size
        images = np.empty((len(wanted), height, width, 3), np.uint8)
        done = np.zeros(len(wanted), bool)
        for frame in self._pick(np.unique(wanted).tolist()):
            slots = wanted == frame.index
            images[slots] = scaled(frame.image, (width, height))
            done |= slots
        good = np.flatnonzero(done)
        for slot in np.flatnonzero(~done):
            if len(good):
                images[slot] = images[good[np.abs(wanted[good] - wanted[slot]).argmin()]]
            else:
                images[slot] = scaled(next(self.frames()).image, (width, height))
        return images

    def spread(self, count: int) -> np.ndarray:
        """The indices of at most `count` frames, evenly spread from the first to the last."""
        return np.linspace(0, self.count - 1, min(count, self.count)).round().astype(np.int64)

    def __repr__(self) -> str:
        return f"Footage.open({str(self.path)!r})"


def size_within(size: tuple[int, int], most_pixels: int) -> tuple[int, int]:
    """A (width, height) of the same shape, shrunk if need be to about `most_pixels`."""
    scale = min(1.0, (most_pixels / (size[0] * size[1])) ** 0.5)
    return max(round(size[0] * scale), 1), max(round(size[1] * scale), 1)


def scaled(image: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """`image` at (width, height), by averaging areas; itself if it has that size."""
    if (image.shape[1], image.shape[0]) == size:
        return image
    return cv2.resize(image, size, interpolation=cv2.INTER_AREA)
