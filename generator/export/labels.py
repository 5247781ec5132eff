"""What is recorded about each person who can be seen in a frame."""

from dataclasses import dataclass

import cv2
import numpy as np

from ..body.skeleton import HELD, KEYPOINTS
from ..composer import ComposedFrame

_FEWEST_PIXELS = 12  # fewer are no person to anyone
# How far below the surface a keypoint may lie and still count as seen.
_DEPTHS_M = np.array([0.06 if name.endswith(("nose", "eye", "ear")) else 0.2 for name in KEYPOINTS])


@dataclass(frozen=True)
class Label:
    """Boxes are x1 y1 x2 y2 within the frame, whose top left corner is (0, 0)."""

    identity: int
    box: tuple[int, int, int, int]  # tight round the mask
    full_box: tuple[float, float, float, float]  # with the hidden parts
    mask: np.ndarray  # bool, the size of `box`
    visibility: float
    keypoints: np.ndarray  # (17, 3) x, y, and 2 if seen, 1 if hidden; all 0 outside the frame
    heading_deg: float
    ground_m: tuple[float, float]
    height_m: float


@dataclass(frozen=True)
class Sample:
    """One frame of a data set. `doubtful` says that a real, unlabelled person may be in it."""

    index: int
    image: np.ndarray
    labels: list[Label]
    doubtful: bool


def label_people(frame: ComposedFrame) -> list[Label]:
    size = frame.person.shape[::-1]
    windows = (np.nan_to_num(frame.extents) + np.array([-2, -2, 3, 3])).clip(0, size * 2).astype(int).tolist()
    keypoints, labels = _keypoints(frame), []
    for person in np.flatnonzero(frame.visibility > 0).tolist():
        left, top, right, bottom = windows[person]
        mask = (frame.person[top:bottom, left:right] == person) & (frame.part[top:bottom, left:right] != HELD)
        if np.count_nonzero(mask) < _FEWEST_PIXELS:
            continue
        x, y, width, height = cv2.boundingRect(mask.view(np.uint8))
        box = (left + x, top + y, left + x + width, top + y + height)
        x1, y1, x2, y2 = frame.boxes[person].clip(0, size * 2).round(1).tolist()
        ground_x, ground_y = frame.ground[person].round(3).tolist()
        label = Label(
            identity=int(frame.identities[person]),
            box=box,
            full_box=(min(x1, box[0]), min(y1, box[1]), max(x2, box[2]), max(y2, box[3])),
            mask=mask[y : y + height, x : x + width],
            visibility=round(float(frame.visibility[person]), 3),
            keypoints=keypoints[person],
            heading_deg=round(float(frame.heading_deg[person]), 1),
            ground_m=(ground_x, ground_y),
            height_m=round(float(frame.heights_m[person]), 3),
        )
        labels.append(label)
    return labels


def _keypoints(frame: ComposedFrame) -> np.ndarray:
    pixels, distances = frame.keypoints[..., :2].round(1), frame.keypoints[..., 2]
    inside = np.asarray(((pixels >= 0) & (pixels < frame.person.shape[::-1])).all(axis=-1))
    pixels = np.where(inside[..., None], pixels, 0)
    at = pixels[..., 1].astype(int), pixels[..., 0].astype(int)
    own = frame.person[at] == np.arange(len(pixels))[:, None]
    # A point on the very outline may fall on no one's pixel; nothing hides it then.
    seen = np.isinf(frame.depth[at]) | (own & (distances - frame.depth[at] < _DEPTHS_M))
    return np.dstack([pixels, inside * (1 + seen)])
