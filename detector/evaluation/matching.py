"""Greedy matching of detections to labels, frame by frame."""

import numpy as np

from ...scenes.kernels import kernel
from ..boxes import overlap
from .annotations import Annotations

FALSE_ALARM, HIT, IGNORED = 0, 1, 2


def match(labels: Annotations, found: Annotations, least_ious: np.ndarray, like_coco: bool) -> np.ndarray:
    """(len(least_ious), detections) outcomes. `found` is in order of frame, then of falling score.

    A detection takes the free label that it overlaps most. Failing that, any ignored label may excuse it:
    by IoU or, `like_coco`, by the share of the detection that it covers.
    """
    # Of labels that overlap a detection equally, the kernel takes the first, and COCO the last.
    rows = np.arange(len(labels.boxes))[:: -1 if like_coco else 1]
    labels = labels.take(rows[np.argsort(labels.frame_index[rows], kind="stable")])
    starts = np.searchsorted(labels.frame_index, np.arange(len(labels.frames) + 1))
    taken = np.zeros((len(least_ious), len(labels.boxes)), bool)
    outcomes = np.empty((len(least_ious), len(found.boxes)), np.uint8)
    near, ious = np.empty(len(labels.boxes), np.int64), np.empty(len(labels.boxes))
    truth, boxes = np.ascontiguousarray(labels.boxes), np.ascontiguousarray(found.boxes)
    frames = found.frame_index.astype(np.int64)
    _match(truth, labels.ignored, starts, boxes, frames, least_ious, like_coco, near, ious, taken, outcomes)
    return outcomes


@kernel
def _match(
    truth: np.ndarray,
    ignored: np.ndarray,
    starts: np.ndarray,
    boxes: np.ndarray,
    frames: np.ndarray,
    least_ious: np.ndarray,
    by_cover: bool,
    near: np.ndarray,
    ious: np.ndarray,
    taken: np.ndarray,
    outcomes: np.ndarray,
) -> None:
    for d in range(len(boxes)):
        count, excuse = 0, 0.0
        for g in range(starts[frames[d]], starts[frames[d] + 1]):
            width = min(boxes[d, 2], truth[g, 2]) - max(boxes[d, 0], truth[g, 0])
            height = min(boxes[d, 3], truth[g, 3]) - max(boxes[d, 1], truth[g, 1])
            if width <= 0 or height <= 0:
                continue
            if not ignored[g]:
                near[count], ious[count] = g, overlap(boxes, d, truth, g)
                count += 1
            elif by_cover:
                area = (boxes[d, 2] - boxes[d, 0]) * (boxes[d, 3] - boxes[d, 1])
                excuse = max(excuse, width * height / area)
            else:
                excuse = max(excuse, overlap(boxes, d, truth, g))
        for t in range(len(least_ious)):
            best, most = 0, 0.0
            for k in range(count):
                if ious[k] > most and not taken[t, near[k]]:
                    best, most = near[k], ious[k]
            if most >= least_ious[t]:
                taken[t, best] = True
                outcomes[t, d] = HIT
            else:
                outcomes[t, d] = IGNORED if excuse >= least_ious[t] else FALSE_ALARM
