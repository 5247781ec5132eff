"""Finding the real people in footage, so that a data set's backgrounds can be rid of them."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import cv2
import numpy as np

from ...detector import Detector, TrainingSettings, train
from ...generator.export import DatasetSettings
from ...scenes import InputError, Scene
from ...scenes.footage import scaled

_EFFORT = 0.25
_SUSPECT = 0.8  # of the detector's threshold: removing a bin costs less than leaving a person
_SURE = 0.25  # of the way from the threshold to 1: what never moved is seldom a person


@dataclass(frozen=True)
class Search:
    detector: Detector

    @classmethod
    def of(
        cls, scene: Scene, settings: DatasetSettings, threads: int | None, progress: Callable[[float], None]
    ) -> "Search":
        """With the user's model, or one that is trained in haste."""
        if not settings.model:
            quick = TrainingSettings.preset(seed=settings.seed, effort=_EFFORT)
            return cls(train(scene, quick, threads, lambda _, done: progress(done)))
        detector, clip = Detector.load(settings.model), scene.clips[0]
        if all(detector.detect(frame).status != "ok" for frame in clip.read(clip.spread(3))):
            raise InputError(f"{settings.model}: was trained on another view than {clip.path} shows")
        return cls(detector)

    def people(self, image: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The boxes of everyone who may be in a frame, and the feet of those who surely are."""
        detector = self.detector
        detector.reset()
        detector.min_score = _SUSPECT * detector.threshold
        found = detector.detect(image)
        sure = found.ground[found.scores >= detector.threshold]
        camera = detector.camera.resized((image.shape[1], image.shape[0]))
        return found.boxes, camera.project(np.column_stack([sure, np.zeros(len(sure))]))

    def standing_still(self, plate: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The boxes of people who are part of the plate, and of things in it that may be people.

        A detector heeds what differs from its own plate. So it gets one from which all that is as narrow as
        a person has been wiped, and has only their shape to tell them from posts and bins.
        """
        model = self.detector.model
        wiped = cv2.medianBlur(scaled(plate, model.working_size), min(min(model.working_size) // 11, 254) | 1)
        found = Detector(replace(model, plates=wiped[None])).detect(plate)
        sure = found.scores >= model.threshold + _SURE * (1 - model.threshold)
        return found.boxes[sure], found.boxes[~sure]
