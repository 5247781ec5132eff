"""Windows of 64x128 pixels, upright and at a person's size: round rendered people, or cut from footage."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from ...scenes import PERSON_HEIGHT_M, Camera, InputError
from ...scenes.kernels import kernel
from ..body.skeleton import HELD
from ..composer import ComposedFrame, Composer

CROP_SIZE = (64, 128)
PERSON_PX = 96  # of a crop's height
LEAST_VISIBILITY = 0.75
_PEOPLE_TRIED = 80  # in each frame, of whom those are drawn who do not hide one another
_FRUITLESS_FRAMES = 50


@dataclass(frozen=True)
class Crop:
    """A positive: one person, upright and `PERSON_PX` tall in the middle of `image`."""

    image: np.ndarray
    parts: np.ndarray  # uint8: 1 + the index into PARTS of what is seen of this person; 0 elsewhere
    height_px: float  # in the frame
    visibility: float
    heading_deg: float
    ground_m: tuple[float, float]

    @property
    def silhouette(self) -> np.ndarray:
        """255 on the person, 0 elsewhere."""
        return cv2.threshold(self.parts, 0, 255, cv2.THRESH_BINARY)[1]


@dataclass(frozen=True)
class Negative:
    """A window of the footage, which may hold a real person. A bag is one window at different times."""

    image: np.ndarray
    bag: int
    frame: int  # which of the frames given
    centre_px: tuple[float, float]
    height_px: float  # of a person there
    angle_deg: float  # clockwise, of that person from the picture's vertical


@dataclass(frozen=True)
class Windows:
    """Where to cut: `centres` (n, 2) in pixels, and `ups` (n, 2) from a person's feet to their head."""

    centres: np.ndarray
    ups: np.ndarray

    @classmethod
    def standing(
        cls, camera: Camera, ground: np.ndarray, heights_m: np.ndarray | float = PERSON_HEIGHT_M
    ) -> "Windows":
        """Round people at `ground` (n, 2). One seen from overhead gets the room that their stride takes."""
        points = np.zeros((2, len(ground), 3))
        points[..., :2], points[1, :, 2] = ground, heights_m
        feet, heads = camera.project(points)
        ups = heads - feet + (0, -1e-6)
        stride = 1.1 * camera.lens.focal_px[0] / np.linalg.norm(points.mean(axis=0) - camera.position, axis=1)
        return cls((feet + heads) / 2, ups * np.maximum(stride / np.hypot(*ups.T), 1)[:, None])

    @classmethod
    def round_boxes(cls, boxes: np.ndarray) -> "Windows":
        """Upright, round (n, 4) x1 y1 x2 y2 of labelled people."""
        return cls((boxes[:, :2] + boxes[:, 2:]) / 2 - 0.5, (boxes[:, :2] - boxes[:, 2:]) * (0, 1))

    @property
    def heights_px(self) -> np.ndarray:
        return np.hypot(*self.ups.T)

    def within(self, size: tuple[int, int]) -> np.ndarray:
        """Whether each window's person is wholly inside a frame of `size`."""
        reach = np.abs(self.ups) / 2 + 0.2 * np.abs(self.ups[:, ::-1])
        return np.asarray(((self.centres >= reach) & (self.centres + reach < size)).all(axis=1))

    def cut(self, image: np.ndarray, index: int) -> np.ndarray:
        """One window of a picture, its edge repeated if need be."""
        # A large window is cut finer and then averaged, since warping alone would skip pixels.
        fine = min(max(round(math.hypot(*self.ups[index].tolist()) / PERSON_PX), 1), 8)
        size, flags = (CROP_SIZE[0] * fine, CROP_SIZE[1] * fine), cv2.WARP_INVERSE_MAP | cv2.INTER_LINEAR
        crop = cv2.warpAffine(image, self._to_frame(index, fine), size, None, flags, cv2.BORDER_REPLICATE)
        return crop if fine == 1 else cv2.resize(crop, CROP_SIZE, interpolation=cv2.INTER_AREA)

    def cut_parts(self, frame: ComposedFrame, index: int) -> np.ndarray:
        """`Crop.parts` of the frame's person `index`, in the window of that number."""
        parts = np.zeros(CROP_SIZE[::-1], np.uint8)
        _own_parts(frame.person, frame.part, index, self._to_frame(index, 1), parts)
        return parts

    def _to_frame(self, index: int, fine: int) -> np.ndarray:
        """The (2, 3) map to the frame's pixels from those of a crop that is `fine` times the usual size."""
        (x, y), (up_x, up_y) = self.centres[index].tolist(), self.ups[index].tolist()
        cos, sin = -up_y / PERSON_PX / fine, up_x / PERSON_PX / fine
        across, down = (CROP_SIZE[0] * fine - 1) / 2, (CROP_SIZE[1] * fine - 1) / 2
        return np.array(
            [(cos, -sin, x - cos * across + sin * down), (sin, cos, y - sin * across - cos * down)]
        )


@kernel
def _own_parts(
    person: np.ndarray, part: np.ndarray, index: int, to_frame: np.ndarray, parts: np.ndarray
) -> None:
    step_x, step_y = to_frame[0, 0], to_frame[1, 0]
    for v in range(parts.shape[0]):
        # One too large, so that truncating rounds; what is still negative wraps, and fails the same test.
        start_x = to_frame[0, 1] * v + to_frame[0, 2] + 1.5
        start_y = to_frame[1, 1] * v + to_frame[1, 2] + 1.5
        for u in range(parts.shape[1]):
            x, y = np.uint32(int(start_x + step_x * u) - 1), np.uint32(int(start_y + step_y * u) - 1)
            if y < person.shape[0] and x < person.shape[1] and person[y, x] == index and part[y, x] != HELD:
                parts[v, u] = part[y, x] + 1


def draw_crops(
    composer: Composer, background: np.ndarray, count: int, rng: np.random.Generator
) -> Iterator[Crop]:
    """Positives cut from whole composed frames, where people have neighbours, shadows and their real size."""
    camera, fruitless = composer.camera, 0
    while count > 0:
        spots = composer.population.spots(composer.places(), min(_PEOPLE_TRIED, 2 * count + 2), rng)
        windows = Windows.standing(camera, spots[:, :2])
        chosen = _unhidden(windows, windows.within(camera.size))[:count]
        frame = composer.draw(background, composer.population.crowd_at(spots[chosen], rng), rng)
        windows = _fitted(Windows.standing(camera, frame.ground, frame.heights_m), frame.boxes)
        wanted, heights_px = np.flatnonzero(frame.visibility >= LEAST_VISIBILITY).tolist(), windows.heights_px
        for index in wanted:
            x, y = frame.ground[index].tolist()
            yield Crop(
                windows.cut(frame.image, index),
                windows.cut_parts(frame, index),
                float(heights_px[index]),
                float(frame.visibility[index]),
                float(frame.heading_deg[index]),
                (x, y),
            )
        count, fruitless = count - len(wanted), 0 if wanted else fruitless + 1
        if fruitless > _FRUITLESS_FRAMES:
            raise InputError(
                "no whole, unhidden person fits in this camera's picture, so there are no crops to cut"
            )


def _unhidden(windows: Windows, usable: np.ndarray) -> list[int]:
    """Of the `usable` windows, each whose person overlaps little with those before."""
    heights, apart = windows.heights_px, np.abs(windows.centres[:, None] - windows.centres)
    larger = np.maximum(heights[:, None], heights)
    clash = (apart[..., 0] < 0.24 * larger) & (apart[..., 1] < 0.75 * larger)
    kept, free = [], usable.copy()
    for index in range(len(free)):
        if free[index]:
            kept.append(index)
            free[clash[index]] = False
    return kept


def _fitted(windows: Windows, boxes: np.ndarray) -> Windows:
    """Centred on the people's boxes and as tall, like labels; but not for one who leans in the picture."""
    boxed, heights = Windows.round_boxes(boxes), windows.heights_px
    upright = -windows.ups[:, 1] > 0.97 * heights
    stretch = np.where(upright, np.clip(boxed.heights_px / heights, 0.95, 1.2), 1.06)
    return Windows(np.where(upright[:, None], boxed.centres, windows.centres), windows.ups * stretch[:, None])


def cut_negatives(
    camera: Camera,
    ground: np.ndarray,
    frames: Sequence[np.ndarray],
    bags: int,
    rng: np.random.Generator,
    size: int = 2,
) -> Iterator[Negative]:
    """Bags of `size` windows: each the size of a person at one of the places `ground` (k, 2), and cut from
    frames evenly apart. Whoever passes is in one of a bag's windows at most; a lamp post is in all."""
    windows = Windows.standing(camera, ground)
    usable = np.flatnonzero(windows.within(camera.size))
    heights, angles = windows.heights_px, np.degrees(np.arctan2(windows.ups[:, 0], -windows.ups[:, 1]))
    for bag, index in enumerate(rng.choice(usable if len(usable) else len(ground), bags).tolist()):
        first, (x, y) = int(rng.integers(len(frames))), windows.centres[index].tolist()
        for member in range(size):
            frame = (first + member * len(frames) // size) % len(frames)
            image = windows.cut(frames[frame], index)
            yield Negative(image, bag, frame, (x, y), float(heights[index]), float(angles[index]))
