"""The plate of a running stream: it follows the light and the furniture, but not the people."""

import math

import cv2
import numpy as np
from numpy import add, maximum, minimum, subtract

from ...scenes.kernels import kernel
from ..features import Pyramid
from .landmarks import Landmarks, Sighting
from .light import fit_colours

_PROBES = 700
_LEARN_EVERY_S = 0.25
_SLOW, _FAST = 4.0, 400.0  # grey levels a second: always, and for each whole frame that is unexplained
_USUALLY_UNEXPLAINED = 0.1
_RESURVEY_S = 20.0
_MOVED_BELOW, _BLIND_BELOW = 0.25, 0.12
_PROTECTED_S = 3.0
_MAP_LEVEL = 3


@kernel
def distance(a: np.ndarray, b: np.ndarray) -> float:
    """The median difference of contiguous (n, 3) uint8 colours, in grey levels."""
    counts = np.zeros(3 * 255 + 1, np.int64)
    for i in range(len(a)):
        apart = 0
        for k in range(3):
            apart += abs(np.int64(a[i, k]) - np.int64(b[i, k]))
        counts[apart] += 1
    apart, passed = 0, counts[0]
    while 0 < len(a) >= 2 * passed:
        apart += 1
        passed += counts[apart]
    return apart / 3


def noise_floor(usual_distance: float) -> int:
    """For `features.fill`."""
    return round(1.5 * usual_distance)


class Background:
    def __init__(self, plates: np.ndarray) -> None:
        """`plates` are the (k, h, w, 3) plates of training, one for each clip."""
        self._trained = [(plate, Landmarks(plate)) for plate in plates]
        height, width = plates.shape[1:3]
        pixels = np.sort(np.random.default_rng(0).integers(0, height * width, _PROBES))
        self._probes = 3 * pixels[:, None] + np.arange(3)
        self.reset()

    def reset(self) -> None:
        self.plate, self._landmarks = self._trained[0][0].copy(), self._trained[0][1].anew()
        self.noise = 0
        self._settled = -np.inf  # the usual median distance from frame to plate
        self._anchor = self._probe(self.plate)
        self._unlearnt_s = self._unsurveyed_s = 0.0
        self._protected_s = np.zeros([(side >> _MAP_LEVEL) + 1 for side in self.plate.shape[:2]], np.float32)

    def _probe(self, image: np.ndarray) -> np.ndarray:
        return image.take(self._probes)

    def match(self, image: np.ndarray) -> tuple[str, np.ndarray, tuple[int, int]]:
        """The view's status, the frame moved into line with the plate, and the shift that this undid.

        After a sudden change of light, the plate becomes whichever known one best turns into the frame.
        """
        sighting = self._landmarks.find(image)
        if _status(sighting, image) != "ok":
            for plate, landmarks in self._trained:
                other = landmarks.anew().find(image)
                if other is not None and _status(other, image) == "ok":
                    self.plate, self._landmarks, sighting = plate.copy(), landmarks.anew(), other
                    self._settled = -np.inf
                    break
            else:
                return _status(sighting, image), image, (0, 0)
        x, y = sighting.shift if sighting else (0, 0)
        if x or y:
            height, width = image.shape[:2]
            shown = image[max(y, 0) : height + min(y, 0), max(x, 0) : width + min(x, 0)]
            image = self.plate.copy()
            image[max(-y, 0) : height - max(y, 0), max(-x, 0) : width - max(x, 0)] = shown
        seen = self._probe(image)
        apart = distance(seen, self._probe(self.plate))
        if apart > 1.25 * self._settled + 1:
            self._relight(seen)
            self._settled = apart = distance(seen, self._probe(self.plate))
        elif apart < self._settled:
            self._settled += 0.2 * (apart - self._settled)
        # A floor that flickered between two values would make every tile look changed.
        if abs((noise := noise_floor(apart)) - self.noise) > 1:
            self.noise = noise
        return "ok", image, (x, y)

    def _relight(self, seen: np.ndarray) -> None:
        plates = [self.plate] + [plate for plate, _ in self._trained]
        fits = [fit_colours(self._probe(plate), seen) for plate in plates]
        best = int(np.argmin([miss * (1.25 if k else 1) for k, (_, miss) in enumerate(fits)]))
        self.plate = cv2.transform(plates[best], fits[best][0])
        self._anchor = self._probe(self.plate)
        if best:
            self._landmarks = self._trained[best - 1][1].anew()

    def learn(self, image: np.ndarray, pyramid: Pyramid, people: np.ndarray, elapsed_s: float) -> None:
        """Move the plate towards the matched `image`, except where the boxes `people` are or lately were."""
        self._unlearnt_s += elapsed_s
        if self._unlearnt_s < _LEARN_EVERY_S:
            return
        elapsed_s, self._unlearnt_s = self._unlearnt_s, 0.0
        _protect(self._protected_s, people, elapsed_s)
        free = self._protected_s <= 0
        unexplained = 0.0
        if len(pyramid.levels) > _MAP_LEVEL:
            novel = (pyramid.levels[_MAP_LEVEL][..., 1] > 80)[free[:-1, :-1]]
            unexplained = np.count_nonzero(novel) / max(len(novel), 1)
        rate = _SLOW + _FAST * max(unexplained - _USUALLY_UNEXPLAINED, 0)
        steps = free * np.uint8(min(math.ceil(rate * min(elapsed_s, 2)), 255))
        steps = cv2.resize(steps, None, None, 3 << _MAP_LEVEL, 1, cv2.INTER_NEAREST)
        _approach(self.plate.reshape(len(image), -1), image.reshape(len(image), -1), steps)
        # The hidden ground behind someone who stands still gets the light that the rest has drifted to.
        now = self._probe(self.plate)
        if distance(now, self._anchor) > 4:
            hidden = cv2.resize(
                (~free[:-1, :-1]).view(np.uint8), image.shape[1::-1], interpolation=cv2.INTER_NEAREST
            )
            cv2.copyTo(cv2.transform(self.plate, fit_colours(self._anchor, now)[0]), hidden, self.plate)
            self._anchor = self._probe(self.plate)
        self._unsurveyed_s += min(elapsed_s, 1)
        if self._unsurveyed_s > _RESURVEY_S:
            self._landmarks, self._unsurveyed_s = Landmarks(self.plate), 0.0


def _status(sighting: Sighting | None, image: np.ndarray) -> str:
    if sighting is not None and sighting.match >= _MOVED_BELOW and sighting.contrast >= _BLIND_BELOW:
        return "ok"
    coarse = cv2.resize(image[::4, ::4, 1], (40, 30), interpolation=cv2.INTER_AREA)
    if sighting is None:
        return "blind" if coarse.max() < 8 else "ok"
    return "blind" if np.abs(cv2.Laplacian(coarse, cv2.CV_16S)).mean() < 4 else "moved"


@kernel
def _protect(protected_s: np.ndarray, people: np.ndarray, elapsed_s: float) -> None:
    """Count down each cell's time, and start it again under and around each box."""
    rows, columns = protected_s.shape
    for y in range(rows):
        for x in range(columns):
            protected_s[y, x] -= elapsed_s
    for i in range(len(people)):
        x1, y1, x2, y2 = people[i, 0], people[i, 1], people[i, 2], people[i, 3]
        margin = min(x2 - x1, y2 - y1) / 4
        left, right = int(x1 - margin) >> _MAP_LEVEL, int(x2 + margin) >> _MAP_LEVEL
        top, bottom = int(y1 - margin) >> _MAP_LEVEL, int(y2 + margin) >> _MAP_LEVEL
        for y in range(max(top, 0), min(bottom + 1, rows)):
            for x in range(max(left, 0), min(right + 1, columns)):
                protected_s[y, x] = _PROTECTED_S


@kernel
def _approach(plate: np.ndarray, image: np.ndarray, steps: np.ndarray) -> None:
    """Move each byte of `plate` towards `image` by up to its step. A row of `steps` serves several."""
    for y in range(len(plate)):
        old, new, most = plate[y], image[y], steps[y >> _MAP_LEVEL]
        for i in range(len(old)):
            up = minimum(subtract(maximum(new[i], old[i]), old[i]), most[i])
            down = minimum(subtract(old[i], minimum(new[i], old[i])), most[i])
            old[i] = subtract(add(old[i], up), down)
