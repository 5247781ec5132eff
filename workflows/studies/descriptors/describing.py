"""The descriptor interface, and the descriptors that come with it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from sklearn.cluster import KMeans

from ....detector.features import hog
from ....generator.export.crops import CROP_SIZE
from ....scenes.errors import InputError
from ....scenes.footage.clip import scaled, size_within
from . import texture

_MOST_PIXELS, _LEAST_SIDE = 512 * 512, 16
_MOST_KEYPOINTS = 1000  # in an image
_POINTS_A_WORD = 40  # how many keypoints k-means sees


@dataclass(frozen=True)
class Descriptor:
    """`measure` turns a BGR uint8 image into a vector of a fixed length.

    If `local`, it gives one row for each keypoint instead. The vector is then the histogram of their nearest
    words, in a code book learnt from the training images alone.
    """

    measure: Callable[[np.ndarray], np.ndarray]
    local: bool = False

    def learn(self, measures: Sequence[np.ndarray], words: int, seed: int) -> np.ndarray:
        """The (words, length) code book, which is empty unless the descriptor is local."""
        if not self.local:
            return np.empty((0, 0), np.float32)
        points = np.concatenate(measures)
        if len(points) < words:
            raise InputError(f"the training images have {len(points)} keypoints, too few for {words} words")
        some = np.random.default_rng(seed).permutation(len(points))[: _POINTS_A_WORD * words]
        means = KMeans(words, init="random", n_init=1, max_iter=10, random_state=seed)  # pyright: ignore[reportArgumentType]
        return means.fit(points[some].astype(np.float32)).cluster_centers_

    def encode(self, measure: np.ndarray, book: np.ndarray) -> np.ndarray:
        if not self.local:
            return np.ravel(measure).astype(np.float32)
        nearest = (measure.astype(np.float32) @ book.T - np.square(book).sum(axis=1) / 2).argmax(axis=1)
        return np.bincount(nearest, minlength=len(book)).astype(np.float32) / max(len(nearest), 1)


def prepared(image: np.ndarray) -> np.ndarray:
    """The image at a size that every descriptor can take, and takes quickly."""
    width, height = size_within((image.shape[1], image.shape[0]), _MOST_PIXELS)
    return scaled(image, (max(width, _LEAST_SIDE), max(height, _LEAST_SIDE)))


def _on_grey(measure: Callable[[np.ndarray], np.ndarray], local: bool = False) -> Descriptor:
    return Descriptor(lambda image: measure(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)), local)


def _sift(grey: np.ndarray) -> np.ndarray:
    _, rows = cv2.SIFT.create(_MOST_KEYPOINTS).detectAndCompute(grey, None)
    return np.empty((0, 128), np.uint8) if rows is None else np.asarray(rows, np.uint8)


def _colour_histogram(image: np.ndarray) -> np.ndarray:
    """The share of the pixels in each of 4 x 4 x 4 colours."""
    counts = cv2.calcHist([image], [0, 1, 2], None, [4] * 3, [0, 256] * 3).ravel()
    return counts / counts.sum()


DESCRIPTORS = {
    "hog": _on_grey(lambda grey: hog(scaled(grey, CROP_SIZE))),
    "dglac": _on_grey(texture.dglac),
    "lbp": _on_grey(texture.lbp),
    "improved-lbp": _on_grey(texture.improved_lbp),
    "uniform-lbp": _on_grey(texture.uniform_lbp),
    "glac-0": _on_grey(texture.glac0),
    "glac-1": _on_grey(texture.glac1),
    "bag-of-keypoints": _on_grey(_sift, local=True),
    "colour-histogram": Descriptor(_colour_histogram),
}
