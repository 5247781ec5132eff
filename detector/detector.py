"""A trained model at work on one stream."""

import math
import os
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from ..scenes import Camera, InputError
from ..scenes.limits import check_frame_size
from .features import Pyramid, fill
from .following.background import Background
from .following.tracks import Tracks
from .model import Model
from .scanning.perspective import Perspective
from .scanning.plan import WindowPlan
from .scanning.scanner import Scanner, probability
from .scanning.team import Team
from .settings import TrainingSettings


@dataclass(frozen=True, eq=False)
class Detections:
    """The people in one frame, the surest first."""

    boxes: np.ndarray
    """(n, 4) x1, y1, x2, y2 in the frame's pixels: the whole body, hidden parts included."""
    scores: np.ndarray
    """(n,) from 0 to 1."""
    ground: np.ndarray
    """(n, 2) metres."""
    status: str = "ok"
    """Or why there are no boxes: "moved" or "blind"."""

    def __len__(self) -> int:
        return len(self.scores)


class Detector:
    """Follows one stream, on one calling thread."""

    def __init__(self, model: Model, threads: int | None = 1, min_score: float | None = None) -> None:
        self.model, self.min_score = model, min_score
        self._perspective = Perspective(model.camera.resized(model.working_size), model.walkable)
        plan = WindowPlan.for_camera(self._perspective, model.smallest)
        self._scanner = Scanner(plan, model.coarse, model.fine, model.settings.features)
        self._background = Background(model.plates)
        self._team = Team(threads or os.cpu_count() or 1)
        self._pyramid = Pyramid(*model.working_size)
        self.reset()

    @classmethod
    def load(cls, path: str | Path, threads: int | None = 1, min_score: float | None = None) -> "Detector":
        """Read a model file. `threads` share each frame's work; None means all cores."""
        model = Model.load(path)
        try:
            return cls(model, threads, min_score)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None

    def save(self, path: str | Path) -> None:
        self.model.save(path)

    @property
    def camera(self) -> Camera:
        return self.model.camera

    @property
    def settings(self) -> TrainingSettings:
        return self.model.settings

    @property
    def threshold(self) -> float:
        """The least score reported while `min_score` is None."""
        return self.model.threshold

    @property
    def fps(self) -> float:
        return self.model.fps

    def reset(self) -> None:
        """Let the next frame start a new stream."""
        self._background.reset()
        self._scanner.sweep.forget()
        self._tracks = Tracks(self.model.working_size)
        self._time_s: float | None = None

    def warm_up(self) -> None:
        """Load or compile every kernel now, and `reset`."""
        for time_s in (0, 1):
            self.detect(self.model.plates[0], time_s)
        self.reset()

    def detect(self, frame: np.ndarray, time_s: float | None = None) -> Detections:
        """Find the people in the stream's next frame: BGR uint8, of any size that shows the same view.

        Without `time_s`, frames come at the rate of the training footage.
        """
        image = self._working_image(frame)
        elapsed_s = self._elapsed(time_s)
        status, image, shift = self._background.match(image)
        if status != "ok":
            self._tracks = Tracks(self.model.working_size)
            return Detections(np.zeros((0, 4)), np.zeros(0), np.zeros((0, 2)), status)
        fill(self._pyramid, image, self._background.plate, self._background.noise)
        boxes, odds = self._tracks.follow(*self._scanner.scan(self._pyramid, self._team), elapsed_s)
        scores = probability(odds)
        self._background.learn(image, self._pyramid, boxes[odds > 0], elapsed_s)
        wanted = scores >= (self.threshold if self.min_score is None else self.min_score)
        boxes, scores = boxes[wanted], scores[wanted]
        ground = self._perspective.ground(self._perspective.stance_of(boxes))
        zoom = frame.shape[1] / image.shape[1], frame.shape[0] / image.shape[0]
        return Detections((boxes + np.array([*shift, *shift])) * (*zoom, *zoom), scores, ground)

    def _working_image(self, frame: np.ndarray) -> np.ndarray:
        if not isinstance(frame, np.ndarray):
            raise InputError(f"a frame must be a NumPy array, not {type(frame).__name__}")
        if frame.dtype != np.uint8 or frame.ndim < 2 or frame.shape[2:] not in ((), (3,)):
            raise InputError(
                "a frame must be uint8 of shape (height, width, 3) in BGR order, or grey; "
                f"not {frame.dtype} of shape {frame.shape}"
            )
        check_frame_size((frame.shape[1], frame.shape[0]), "detect")
        if min(frame.shape[:2]) < 32:
            raise InputError(f"a frame of {frame.shape[1]}x{frame.shape[0]} is too small to show a person")
        size = self.model.working_size
        # Bilinear, not by areas: the same at half size, and its cost hardly grows with a larger frame.
        image = frame if frame.shape[1::-1] == size else cv2.resize(frame, size)
        image = image if image.flags.carray else image.copy()  # another layout would be compiled anew
        return image if image.ndim == 3 else cv2.cvtColor(image, cv2.COLOR_GRAY2BGR)

    def _elapsed(self, time_s: float | None) -> float:
        """Seconds since the last frame. A clock that stands or runs back counts as the usual step."""
        if time_s is not None and not math.isfinite(time_s):
            raise InputError(f"time_s must be a finite number of seconds, not {time_s}")
        before, self._time_s = self._time_s, time_s
        if before is None or time_s is None or time_s <= before:
            return 1 / self.fps
        return float(time_s - before)
