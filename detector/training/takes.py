"""The frames of the footage that training looks at, and their plates."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from ...generator import Ambience
from ...generator.backgrounds import plate_without
from ...scenes import Footage, InputError, background_plate
from ..features import Pyramid, pyramid_of
from ..following.background import distance, noise_floor
from ..following.light import fit_colours
from ..model import MAX_PLATES
from .crew import Crew

_FRAMES, _FEWEST_FRAMES = 64, 20


@dataclass(frozen=True, eq=False)
class Take:
    """Frames spread evenly over one clip, at the working size."""

    frames: np.ndarray
    plate: np.ndarray
    ambience: Ambience

    def plate_for(self, image: np.ndarray) -> np.ndarray:
        """The plate in the light of `image`."""
        before, after = (_probes(picture) for picture in (self.plate, image))
        return cv2.transform(self.plate, fit_colours(before, after)[0])

    def pyramid(self, index: int) -> Pyramid:
        return seen_against(self.frames[index], self.plate_for(self.frames[index]))

    def emptied(self, index: int, smallest: float) -> np.ndarray:
        """A frame with the plate in place of all that is new in it and as thick as a limb."""
        image = self.frames[index]
        plate = self.plate_for(image)
        limb = max(round(smallest / 14), 2)
        novel = (seen_against(image, plate).levels[0][..., 1] > 90).view(np.uint8)
        novel = cv2.morphologyEx(novel, cv2.MORPH_OPEN, np.ones((limb + 1, limb + 1), np.uint8))
        novel = cv2.dilate(novel, np.ones((6 * limb + 1, 6 * limb + 1), np.uint8))
        share = cv2.blur(novel.astype(np.float32), (2 * limb + 1, 2 * limb + 1))
        return cv2.blendLinear(plate, image, share, 1 - share)

    def without(self, people: list[np.ndarray]) -> "Take":
        """With a plate from the frames in which none of the boxes `people`, one array a frame, hid it."""
        plate, views = plate_without(self.frames, people)
        seen = (views >= max(len(people) // 25, 2))[..., None]
        return replace(self, plate=np.where(seen, plate, self.plate))


def read_takes(clips: tuple[Footage, ...], size: tuple[int, int], crew: Crew) -> tuple[list[Take], list[str]]:
    """A take of each clip, or of as many as a model has plates for; and notes for the user."""
    if not clips:
        raise InputError("training needs footage of the scene")
    used = [clips[i] for i in np.unique(np.linspace(0, len(clips) - 1, MAX_PLATES).round().astype(int))]
    count = max(_FRAMES // len(used), _FEWEST_FRAMES)

    def read(clip: Footage) -> Take:
        frames = clip.read(clip.spread(count), size)
        plate = background_plate(frames)
        return Take(frames, plate, Ambience.measure(frames, plate))

    unused = [f"{len(used)} of the {len(clips)} clips were used, evenly spread."] * (len(used) < len(clips))
    return crew.map(read, used), unused


def seen_against(image: np.ndarray, plate: np.ndarray) -> Pyramid:
    """`image` as a detector with this plate would see it."""
    return pyramid_of(image, plate, noise_floor(distance(_probes(image), _probes(plate))))


def _probes(image: np.ndarray) -> np.ndarray:
    return image[::17, ::19].reshape(-1, 3).copy()
