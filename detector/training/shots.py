"""Whole labelled frames: rendered people in the real scene, as the detector will see them."""

from typing import NamedTuple

import cv2
import numpy as np

from ...generator import Composer, Population
from ...scenes import InputError
from ..scanning.perspective import Perspective
from ..scanning.plan import WindowPlan
from ..settings import TrainingSettings
from .mishaps import mishandled, nudged
from .takes import Take, seen_against

RUN = 4
"""Shots that are made together, each lending its people to the next one's plate."""
_COVER = 0.3  # of the places where people can be, that a usual shot's boxes cover
_MOST_PEOPLE = 45


class Shot(NamedTuple):
    planes: np.ndarray
    """(h, w, 2) brightness and novelty."""
    boxes: np.ndarray
    visibility: np.ndarray
    drawn: np.ndarray
    """(h / 4, w / 4): where something was rendered. The rest is footage, and may hold real people."""


class Studio:
    def __init__(
        self, takes: list[Take], plan: WindowPlan, occluders: list[np.ndarray], settings: TrainingSettings
    ):
        perspective, smallest = plan.perspective, plan.smallest
        self._takes, self._smallest = takes, smallest
        camera, population = perspective.camera, Population(look=settings.look, **POPULATION)
        self._composers = [
            Composer(camera, take.ambience, population, settings.renderer, perspective.walkable, occluders)
            for take in takes
        ]
        self._feet, sizes = _places(perspective, smallest)
        # Small people are the many; and more are put where the footage shows something moving.
        weights = sizes**-1.5 * (0.25 + _activity(takes, self._feet, sizes))
        self._odds = weights / weights.sum()
        room = len(sizes) * (max(camera.size) / 160) ** 2 + camera.width * (self._odds @ sizes)
        self._crowd = np.clip(_COVER * room / (0.36 * (self._odds @ sizes**2)), 4, _MOST_PEOPLE / 1.5)

    def run(self, rng: np.random.Generator, number: int) -> list[Shot]:
        take, composer = self._takes[number % len(self._takes)], self._composers[number % len(self._takes)]
        shots, earlier = [], None
        for _ in range(RUN):
            index = rng.integers(len(take.frames))
            empty = take.emptied(index, self._smallest)
            feet = self._feet[rng.choice(len(self._feet), 400, p=self._odds)]
            cluttered = composer.clutter(empty, rng, CLUTTER, feet) if rng.random() < 0.5 else empty
            count = round(self._crowd * rng.uniform(0.5, 1.5))
            frame = composer.compose(cluttered, rng, count, feet)
            plate = take.plate_for(empty)
            if earlier is not None and rng.random() < 0.4:  # people who have left since the plate was made
                _imprint(plate, earlier.image, earlier.person, rng.random(len(earlier.boxes)) < 0.5, rng)
            if rng.random() < STILL:  # and people who have stood there ever since
                still = rng.random(len(frame.boxes)) < 0.6
                _imprint(plate, frame.image, frame.person, still, rng, rng.normal(0, self._smallest / 50, 2))
            planes = seen_against(*mishandled(frame.image, plate, rng)).levels[0]
            drawn = cv2.absdiff(frame.image, empty)[::4, ::4].max(axis=2) > 12
            shots.append(Shot(planes, frame.boxes, frame.visibility, drawn | (frame.person[::4, ::4] >= 0)))
            earlier = frame
        return shots


STILL = 0.3
POPULATION = dict(children=0.1, crowds=0.12)
CLUTTER = 3


def _imprint(
    plate: np.ndarray,
    image: np.ndarray,
    person: np.ndarray,
    chosen: np.ndarray,
    rng: np.random.Generator,
    shift: np.ndarray | None = None,
) -> None:
    """Copy the `chosen` people of `image` into `plate`, as blurred as a median leaves them."""
    mask = cv2.dilate(np.append(chosen, False)[person].view(np.uint8), np.ones((3, 3), np.uint8))
    image = cv2.GaussianBlur(image, (5, 5), rng.uniform(0.2, 1.0))
    if shift is not None:
        image, mask = nudged(image, shift), nudged(mask, shift)
    cv2.copyTo(image, mask, plate)


def _places(perspective: Perspective, smallest: float) -> tuple[np.ndarray, np.ndarray]:
    """A grid of feet of people whom the plan looks for, and their sizes."""
    width, height = perspective.camera.size
    step = max(width, height) / 160
    feet = np.mgrid[-0.3 * width : 1.3 * width : step, -0.3 * height : 1.6 * height : step].reshape(2, -1).T
    sizes = perspective.size_at(feet)
    stance = perspective.stance_at(feet, 1.0)
    middles = feet - stance.down * (stance.reach * sizes)[:, None]
    fits = (sizes >= 0.95 * smallest) & (sizes <= 1.25 * height)
    fits &= ((middles > 0) & (middles < (width, height))).all(axis=1)
    fits &= perspective.walks(stance._replace(centre=feet, size=np.zeros(len(feet))))
    if not fits.any():
        raise InputError("no person large enough to detect can stand on the walkable ground in this view")
    return feet[fits], sizes[fits]


def _activity(takes: list[Take], feet: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """0..1 for each of `feet`: how often the footage changes there."""
    changes = [
        cv2.absdiff(frame[::4, ::4, 1], take.plate[::4, ::4, 1]) > 20
        for take in takes
        for frame in take.frames
    ]
    often = cv2.GaussianBlur(np.mean(changes, axis=0, dtype=np.float32), (0, 0), 2)
    x, y = (feet / 4).clip(0, np.array(often.shape[::-1]) - 1).astype(int).T
    return (often[y, x] / 0.03).clip(0, 1)
