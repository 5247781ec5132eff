"""Whole labelled frames: rendered people in the real scene, as the detector will see them."""

from typing import NamedTuple

import cv2
import numpy as np

from ...generator import ComposedFrame, Composer, Population
from ...scenes import InputError, Scene
from ..scanning.perspective import Perspective
from ..scanning.plan import WindowPlan
from ..settings import TrainingSettings
from .mishaps import imprint, mishandled
from .takes import Take, seen_against

RUN = 4
"""Shots that are made together, each lending its people to the next one's plate."""
_COVER = 0.3  # of the places where people can be, that a usual shot's boxes cover
_FEWEST_PEOPLE, _MOST_PEOPLE = 4, 30
_PLACES = 160  # along the frame's longer side
_CLUTTERED, _CLUTTER = 0.5, 5  # the share of shots with things that are not people, and their number
_TRAFFIC = ("car", "car", "car", "van", "dog", "tree", "shadow", "headlights")
_JAMMED = 0.15  # the share of shots with all that traffic: the side of a car is much like a person
_HAUNTED = 0.4  # the share of shots whose plate holds people who have left,
_STILL = 0.25  # and people who have not


class Shot(NamedTuple):
    planes: np.ndarray
    """(h, w, 2) brightness and novelty."""
    boxes: np.ndarray
    visibility: np.ndarray
    drawn: np.ndarray
    """(h / 4, w / 4): where something was rendered. The rest is footage, and may hold real people."""

    def is_drawn(self, boxes: np.ndarray) -> np.ndarray:
        """Whether so much of each box was rendered that it holds no real person."""
        sums = cv2.integral(self.drawn.view(np.uint8))
        x1, y1, x2, y2 = (boxes / 4).round().clip(0, np.tile(self.drawn.shape[::-1], 2)).astype(int).T
        return sums[y2, x2] - sums[y1, x2] - sums[y2, x1] + sums[y1, x1] > 0.2 * (x2 - x1) * (y2 - y1)


class Studio:
    def __init__(self, scene: Scene, takes: list[Take], plan: WindowPlan, settings: TrainingSettings) -> None:
        perspective, camera = plan.perspective, plan.perspective.camera
        self._takes, self._smallest, self._settings = takes, plan.smallest, settings
        population = Population(look=settings.look, children=0.08, crowds=0.1)
        occluders = [polygon * camera.height / scene.size[1] for polygon in scene.occluders]
        self._composers = [
            Composer(camera, take.ambience, population, settings.renderer, perspective.walkable, occluders)
            for take in takes
        ]
        self._feet, sizes = _places(perspective, plan.smallest)
        # Small people are the many; and more are put where the footage shows something moving.
        weights = sizes**-1.5 * (0.25 + _activity(takes, self._feet))
        self._odds = weights / weights.sum()
        room = len(sizes) * (max(camera.size) / _PLACES) ** 2 + camera.width * (self._odds @ sizes)
        self._crowd = np.clip(_COVER * room / (0.36 * (self._odds @ sizes**2)), _FEWEST_PEOPLE, _MOST_PEOPLE)

    def compose(self, rng: np.random.Generator, number: int) -> tuple[np.ndarray, ComposedFrame]:
        """A frame of the numbered take, counting round, and the same with people and things in it."""
        take, composer = self._takes[number % len(self._takes)], self._composers[number % len(self._takes)]
        index = int(rng.integers(len(take.frames)))
        real = take.emptied(index, self._smallest) if self._settings.empty_frames else take.frames[index]
        feet = self._feet[rng.choice(len(self._feet), 400, p=self._odds)]
        background, count = real, round(self._crowd * rng.uniform(0.5, 1.5))
        chance = rng.random() if self._settings.look == "clothed" else 1
        if chance < _JAMMED:
            background, count = composer.clutter(real, rng, feet_px=feet, kinds=_TRAFFIC * 2), count // 3
        elif chance < _JAMMED + _CLUTTERED:
            background = composer.clutter(real, rng, _CLUTTER, feet)
        return real, composer.compose(background, rng, count, feet)

    def run(self, rng: np.random.Generator, number: int) -> list[Shot]:
        shots, earlier = [], None
        for _ in range(RUN):
            real, frame = self.compose(rng, number)
            plate = self._takes[number % len(self._takes)].plate_for(real)
            if earlier is not None and rng.random() < _HAUNTED:
                imprint(plate, earlier, 0.5, 0, rng)
            if rng.random() < _STILL:
                imprint(plate, frame, 0.6, self._smallest / 50, rng)
            planes = seen_against(*mishandled(frame.image, plate, rng)).levels[0].copy()
            drawn = np.abs(frame.image[::4, ::4].astype(np.int16) - real[::4, ::4]).max(axis=2) > 12
            shots.append(Shot(planes, frame.boxes, frame.visibility, drawn | (frame.person[::4, ::4] >= 0)))
            earlier = frame
        return shots


def _places(perspective: Perspective, smallest: float) -> tuple[np.ndarray, np.ndarray]:
    """A grid of feet of people whom the plan looks for, and their sizes."""
    width, height = perspective.camera.size
    step = max(width, height) / _PLACES
    feet = np.mgrid[-0.3 * width : 1.3 * width : step, -0.3 * height : 1.6 * height : step].reshape(2, -1).T
    sizes = perspective.size_at(feet)
    stance = perspective.stance_at(feet, 1.0)
    middles = feet - (stance.feet - feet) * sizes[:, None]
    fits = (sizes >= 0.95 * smallest) & (sizes <= 1.25 * height)
    fits &= ((middles > 0) & (middles < (width, height))).all(axis=1)
    fits &= perspective.walks(perspective.stance_at(feet, 0))
    if not fits.any():
        raise InputError("no person large enough to detect can stand on the walkable ground in this view")
    return feet[fits], sizes[fits]


def _activity(takes: list[Take], feet: np.ndarray) -> np.ndarray:
    """0..1 for each of `feet`: how often the footage changes there."""
    changes = [
        cv2.absdiff(frame[::4, ::4, 1], take.plate[::4, ::4, 1]) > 20
        for take in takes
        for frame in take.frames
    ]
    often = cv2.GaussianBlur(np.array(changes).mean(axis=0), (0, 0), 2)
    x, y = (feet / 4).clip(0, np.array(often.shape[::-1]) - 1).astype(int).T
    return (often[y, x] / 0.03).clip(0, 1)
