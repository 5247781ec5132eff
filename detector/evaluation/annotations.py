"""Boxes on frames, as read from any file of labels or detections."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from ...scenes.errors import InputError

MAX_COORDINATE = 1e9


@dataclass(frozen=True)
class Frames:
    """The frames that a file speaks of. They are known by at least one of name, number and id."""

    names: tuple[str, ...] | None = None  # image files
    numbers: np.ndarray | None = None  # places in the footage, from 1
    ids: np.ndarray | None = None  # COCO's, which mean something only beside their own labels
    sizes: np.ndarray | None = None  # (m, 2) width and height in pixels
    complete: bool = False  # frames without boxes are listed too

    def __len__(self) -> int:
        return next(len(keys) for keys in (self.names, self.numbers, self.ids) if keys is not None)


@dataclass(frozen=True)
class Annotations:
    """Labels or detections. `source` names them in messages."""

    source: str
    frames: Frames
    frame_index: np.ndarray  # (n,) into `frames`
    boxes: np.ndarray  # (n, 4) x1 y1 x2 y2
    scores: np.ndarray  # (n,); of a label, 0 means that it is ignored
    relative: bool = False  # boxes are in fractions of the frame, as YOLO has them
    categories: Mapping[int, str] = field(default_factory=dict)  # COCO's names by id

    def __post_init__(self) -> None:
        sides = self.boxes[:, 2:] - self.boxes[:, :2]
        for bad, cause in [
            (~(np.abs(self.boxes) < MAX_COORDINATE).all(axis=1), "a missing or impossible coordinate"),
            ((sides < 0).any(axis=1), "a negative width or height"),
            (~np.isfinite(self.scores), "a missing or infinite score"),
        ]:
            if bad.any():
                raise InputError(f"{self.source}: box {bad.argmax() + 1} has {cause}")

    @classmethod
    def numbered(
        cls,
        numbers: np.ndarray,
        boxes: np.ndarray,
        scores: np.ndarray | None = None,
        source: str = "boxes",
    ) -> Self:
        """From each box's frame number (n,), its corners (n, 4) and its score (n,), by default 1."""
        listed, index = np.unique(np.asarray(numbers, np.int64), return_inverse=True)
        scores = np.ones(len(index)) if scores is None else np.asarray(scores, float)
        return cls(source, Frames(numbers=listed), index, np.asarray(boxes, float).reshape(-1, 4), scores)

    @property
    def ignored(self) -> np.ndarray:
        return self.scores == 0

    def take(self, rows: np.ndarray) -> Self:
        return replace(
            self, frame_index=self.frame_index[rows], boxes=self.boxes[rows], scores=self.scores[rows]
        )

    def with_size(self, size: tuple[float, float]) -> Self:
        sizes = np.broadcast_to(np.array(size, float), (len(self.frames), 2))
        return replace(self, frames=replace(self.frames, sizes=sizes))

    def in_pixels(self, sizes: np.ndarray) -> Self:
        """Given the (m, 2) sizes of the frames, turn relative boxes into pixels."""
        if not self.relative:
            return self
        return replace(self, boxes=self.boxes * np.tile(sizes[self.frame_index], 2), relative=False)


def corners(left_top_size: np.ndarray) -> np.ndarray:
    """(n, 4) x, y, width, height as x1 y1 x2 y2."""
    return np.hstack([left_top_size[:, :2], left_top_size[:, :2] + left_top_size[:, 2:]])
