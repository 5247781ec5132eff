"""Pictures of what training learns from, for its report."""

import cv2
import numpy as np

from ..features import CELL
from ..scanning.plan import WindowPlan
from ..scanning.stance import Stance
from ..scanning.window import Window
from .labels import LEAST_VISIBLE, match
from .lessons import some
from .shots import Studio

_SHOWN = Window(rows=28, columns=14, person=96)
_FRAMES, _NEGATIVES = 3, 15


def example_pictures(
    studio: Studio, plan: WindowPlan, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A composed frame, and crops of positives and of negatives."""
    positives, negatives, windows = [], [], plan.windows.usual_boxes()
    frames = [studio.compose(rng, number)[1] for number in range(_FRAMES)]
    for frame in frames:
        people = plan.perspective.stance_of(frame.boxes[frame.visibility >= LEAST_VISIBLE])
        apart = match(windows, frame.boxes, frame.visibility, plan.perspective).any_overlap < 0.3
        positives += _crops(frame.image, people)
        negatives += _crops(frame.image, plan.windows.take(some(apart, _NEGATIVES, rng)))
    return frames[0].image, np.array(positives), np.array(negatives)


def _crops(image: np.ndarray, stance: Stance) -> list[np.ndarray]:
    size, flags = (_SHOWN.columns * CELL, _SHOWN.rows * CELL), cv2.WARP_INVERSE_MAP | cv2.INTER_LINEAR
    maps = _SHOWN.grids(stance).reshape(-1, 3, 2)[:, [1, 2, 0]].transpose(0, 2, 1)
    return [cv2.warpAffine(image, np.ascontiguousarray(each), size, flags=flags) for each in maps]
