"""For testing the plumbing: frames in which each white rectangle is a person, and a full disk."""

import resource
from contextlib import contextmanager

import cv2
import numpy as np
from passerby.detector import Detections, Detector
from passerby.scenes import Camera

SIZE = (160, 120)


def picture(*boxes, size=SIZE, grey=80):
    image = np.full((size[1], size[0], 3), grey, np.uint8)
    for x1, y1, x2, y2 in boxes:
        image[y1:y2, x1:x2] = 255
    return image


class BlobDetector:
    """The ground position is a tenth of the box's first corner, and unknown in the top rows."""

    camera = Camera.from_pose(SIZE, 4, 20, 60)

    def warm_up(self):
        pass

    def detect(self, image, time_s=None):
        stats = cv2.connectedComponentsWithStats((image[..., 1] > 200).astype(np.uint8))[2][1:]
        boxes = np.hstack([stats[:, :2], stats[:, :2] + stats[:, 2:4]]).astype(np.float32)
        ground = np.where(boxes[:, 1:2] < 5, np.nan, boxes[:, :2] / 10)
        status = "blind" if image.max() < 20 else "ok"
        return Detections(boxes, np.full(len(boxes), 0.75, np.float32), ground, status)


def use_blobs(monkeypatch, kind=BlobDetector):
    """Make any existing file load as a `kind`."""

    def load(path, **_):
        path.read_bytes()
        return kind()

    monkeypatch.setattr(Detector, "load", load)


@contextmanager
def disk_full_at(size):
    """Within the block, no file can grow past `size` bytes."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
