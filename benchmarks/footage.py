"""The real scenes: training on one, running a detector over frames, and scoring it."""

import time
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np
from passerby.detector import Detections, Detector
from passerby.detector.evaluation import Annotations, evaluate, read_labels
from passerby.scenes import Footage, Scene, fit_camera, read_camera, read_people
from trained import SCENES

NAMES = ("pets09-s2l1", "pets09-s2l2", "tud-stadtmitte", "mot17-04", "mot17-09")
_BATCH = 50  # frames decoded at a time, so that the decoder's threads rest while the detector is timed


class Run(NamedTuple):
    found: dict[int, Detections]
    """By frame number, from 1."""
    ms: float
    """The mean time of `detect`."""


def scene_of(name: str) -> Scene:
    """With the published calibration if there is one, and else the camera that fits twelve people."""
    clip, calibration = Footage.open(SCENES / name / "train.mp4"), SCENES / name / "camera.xml"
    if calibration.exists():
        return Scene((clip,), read_camera(calibration))
    return Scene((clip,), fit_camera(clip.size, *read_people(SCENES / name / "people.csv")))


def frames_of(name: str) -> Iterator[np.ndarray]:
    return (frame.image for frame in Footage.open(SCENES / name / "test.mp4").frames())


def run(detector: Detector, frames: Iterable[np.ndarray]) -> Run:
    """Everything that the detector finds in a new stream."""
    detector.min_score = 0
    detector.warm_up()
    found, seconds = {}, 0.0
    numbered = enumerate(frames, 1)
    while batch := list(islice(numbered, _BATCH)):
        start = time.perf_counter()
        found |= {number: detector.detect(frame) for number, frame in batch}
        seconds += time.perf_counter() - start
    return Run(found, 1000 * seconds / len(found))


def annotations(found: dict[int, Detections]) -> Annotations:
    numbers = np.repeat(list(found), [len(each) for each in found.values()])
    boxes, scores = zip(*((each.boxes, each.scores) for each in found.values()), strict=True)
    return Annotations.numbered(numbers, np.concatenate(boxes), np.concatenate(scores))


def figures(
    name: str, found: dict[int, Detections], protocol: str = "caltech", min_score: float | None = None
) -> dict[str, float]:
    """The "caltech" protocol gives the figures of ../shared/score.py; "coco" uses the boxes' own widths."""
    labels = read_labels(SCENES / name / "labels.txt")
    return evaluate(labels, annotations(found), protocol, min_score=min_score).figures()
