"""The inside of a camera: from directions in its own axes to pixels, and back."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from ..errors import InputError
from ..limits import check_frame_size

_TABLE_STEPS = 8192
_TANGENTIAL_ROUNDS = 8


@dataclass(frozen=True)
class Lens:
    """OpenCV's two lens models. Axes are x right, y down, z ahead; pixel centres are whole numbers.

    `distortion` is (k1, k2, p1, p2, k3, k4, k5, k6) or the start of that list. For a fisheye it is
    the (k1, k2, k3, k4) of `cv2.fisheye`, and the lens may see more than half a sphere.
    """

    size: tuple[int, int]
    focal_px: tuple[float, float]
    centre_px: tuple[float, float]
    distortion: tuple[float, ...] = ()
    fisheye: bool = False

    def __post_init__(self) -> None:
        check_frame_size(self.size, "camera")
        if not all(abs(value) < 1e9 for value in (*self.focal_px, *self.centre_px, *self.distortion)):
            raise InputError("the lens has a value that is not a number of ordinary size")
        if min(self.focal_px) < 1e-3:
            raise InputError(f"the focal length must be positive, not {min(self.focal_px):g}")
        if len(self.distortion) > (most := 4 if self.fisheye else 8):
            raise InputError(f"the lens has {len(self.distortion)} distortion terms; at most {most} are read")

    @classmethod
    def from_fov(
        cls,
        size: tuple[int, int],
        fov_deg: float,
        fisheye: bool = False,
        distortion: tuple[float, ...] = (),
        pixel_aspect: float = 1.0,
    ) -> "Lens":
        """A centred lens that, before distortion, spans `fov_deg` from left to right.

        `pixel_aspect` is a pixel's width over its height.
        """
        if not 1 <= fov_deg <= (widest := 360 if fisheye else 170):
            raise InputError(f"the field of view must lie between 1 and {widest} degrees, not {fov_deg:g}")
        width, height = int(size[0]), int(size[1])
        half = math.radians(fov_deg) / 2
        focal = width / 2 / (half if fisheye else math.tan(half))
        centre = ((width - 1) / 2, (height - 1) / 2)
        return cls(
            (width, height), (focal, focal * pixel_aspect), centre, tuple(map(float, distortion)), fisheye
        )

    @property
    def fov_deg(self) -> float:
        """The angle from left to right, before distortion."""
        half = self.size[0] / 2 / self.focal_px[0]
        return 2 * math.degrees(half if self.fisheye else math.atan(half))

    def resized(self, size: tuple[int, int]) -> "Lens":
        """The same view, stretched to fill frames of another (width, height)."""
        width, height = int(size[0]), int(size[1])
        if (width, height) == self.size:
            return self
        sx, sy = width / self.size[0], height / self.size[1]
        (fx, fy), (cx, cy) = self.focal_px, self.centre_px
        centre = ((cx + 0.5) * sx - 0.5, (cy + 0.5) * sy - 0.5)
        return replace(self, size=(width, height), focal_px=(fx * sx, fy * sy), centre_px=centre)

    def project(self, points: np.ndarray) -> np.ndarray:
        """(..., 3) points to (..., 2) pixels; NaN behind the lens, or where its distortion folds back."""
        x, y, z = points[..., 0], points[..., 1], points[..., 2]
        with np.errstate(all="ignore"):
            if self.fisheye:
                off_axis = np.hypot(x, y)
                scale = np.where(off_axis > 0, np.arctan2(off_axis, z) / off_axis, np.where(z > 0, 0, np.nan))
            else:
                scale = np.where(z > 0, 1 / z, np.nan)
            x, y = x * scale, y * scale
            if any(self.distortion):
                squared = x * x + y * y
                gain = np.where(squared <= self._radii[0][-1] ** 2, self._radial_gain(squared), np.nan)
                dx, dy = self._tangential_shift(x, y)
                x, y = x * gain + dx, y * gain + dy
            (fx, fy), (cx, cy) = self.focal_px, self.centre_px
            return np.stack([x * fx + cx, y * fy + cy], axis=-1)

    def rays(self, pixels: ArrayLike) -> np.ndarray:
        """(..., 2) pixels to (..., 3) unit directions; NaN where no direction lands."""
        plane = (np.asarray(pixels, float) - self.centre_px) / self.focal_px
        x, y = plane[..., 0], plane[..., 1]
        with np.errstate(all="ignore"):
            if any(self.distortion):
                x, y = self._undistort(x, y)
            if self.fisheye:
                angle = np.hypot(x, y)
                angle = np.where(angle <= np.pi, angle, np.nan)
                scale = np.sinc(angle / np.pi)
                return np.stack([x * scale, y * scale, np.cos(angle)], axis=-1)
            scale = 1 / np.sqrt(x * x + y * y + 1)
            return np.stack([x * scale, y * scale, scale], axis=-1)

    @cached_property
    def _terms(self) -> tuple[float, ...]:
        return (*self.distortion, *[0.0] * (8 - len(self.distortion)))

    def _radial_gain(self, squared: np.ndarray) -> np.ndarray:
        if self.fisheye:
            k1, k2, k3, k4 = self._terms[:4]
            return 1 + squared * (k1 + squared * (k2 + squared * (k3 + squared * k4)))
        k1, k2, _, _, k3, k4, k5, k6 = self._terms
        above = 1 + squared * (k1 + squared * (k2 + squared * k3))
        return above / (1 + squared * (k4 + squared * (k5 + squared * k6)))

    @property
    def _is_tangential(self) -> bool:
        return not self.fisheye and any(self._terms[2:4])

    def _tangential_shift(
        self, x: np.ndarray, y: np.ndarray
    ) -> tuple[np.ndarray | float, np.ndarray | float]:
        if not self._is_tangential:
            return 0.0, 0.0
        p1, p2 = self._terms[2:4]
        return 2 * p1 * x * y + p2 * (3 * x * x + y * y), 2 * p2 * x * y + p1 * (x * x + 3 * y * y)

    @cached_property
    def _radii(self) -> tuple[np.ndarray, np.ndarray]:
        """Ideal radii and their distorted ones, for as far out as the second still grows."""
        steps = np.linspace(0, 1, _TABLE_STEPS)
        ideal = steps * np.pi if self.fisheye else np.tan(steps * math.radians(88))
        with np.errstate(all="ignore"):
            distorted = ideal * self._radial_gain(ideal * ideal)
            folds = np.flatnonzero(~(np.diff(distorted) > 0))
        end = folds[0] + 1 if len(folds) else _TABLE_STEPS
        return ideal[:end], distorted[:end]

    def _undistort(self, seen_x: np.ndarray, seen_y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        ideal, distorted = self._radii
        x = y = radius = np.zeros_like(seen_x)
        for _ in range(_TANGENTIAL_ROUNDS if self._is_tangential else 1):
            dx, dy = self._tangential_shift(x, y)
            x, y = seen_x - dx, seen_y - dy
            radius = np.maximum(np.hypot(x, y), 1e-12)
            scale = np.interp(radius, distorted, ideal) / radius
            x, y = x * scale, y * scale
        unseen = np.where(radius <= distorted[-1], 0, np.nan)
        return x + unseen, y + unseen
