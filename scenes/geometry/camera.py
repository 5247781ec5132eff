"""A lens placed in the world: metres, z up, the ground at z = 0."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..errors import InputError
from .lens import Lens

PERSON_HEIGHT_M = 1.719


@dataclass(frozen=True, eq=False)
class Camera:
    """One fixed camera.

    `rotation` (3, 3) turns world directions into the lens's axes, and `position` (3,) is in metres.
    `approximate` says that the metres were inferred from people's heights rather than measured.
    `size_error` is the relative standard error of a person's predicted height in pixels.
    """

    lens: Lens
    rotation: np.ndarray
    position: np.ndarray
    approximate: bool = False
    size_error: float = 0.0

    def __post_init__(self) -> None:
        for name, shape in (("rotation", (3, 3)), ("position", (3,))):
            values = np.array(getattr(self, name), float)
            if values.shape != shape or not (np.abs(values) < 1e9).all():
                raise InputError(f"the camera's {name} must be {'x'.join(map(str, shape))} ordinary numbers")
            values.flags.writeable = False
            object.__setattr__(self, name, values)
        if (
            np.abs(self.rotation @ self.rotation.T - np.eye(3)).max() > 1e-3
            or np.linalg.det(self.rotation) < 0
        ):
            raise InputError("the camera's rotation matrix is not a rotation")
        if self.position[2] <= 0:
            raise InputError(
                f"the camera must be above the ground, not at a height of {self.position[2]:g} m"
            )
        if not 0 <= self.size_error <= 1:
            raise InputError(f"the camera's size_error must lie between 0 and 1, not {self.size_error:g}")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Camera) and self.to_dict() == other.to_dict()

    def __hash__(self) -> int:
        return hash((self.lens, *self.position))

    @classmethod
    def from_pose(
        cls,
        size: tuple[int, int],
        height_m: float,
        tilt_deg: float,
        fov_deg: float,
        roll_deg: float = 0.0,
        fisheye: bool = False,
        distortion: tuple[float, ...] = (),
    ) -> "Camera":
        """`mounted`, with a centred lens that spans `fov_deg` from left to right."""
        return cls.mounted(Lens.from_fov(size, fov_deg, fisheye, distortion), height_m, tilt_deg, roll_deg)

    @classmethod
    def mounted(cls, lens: Lens, height_m: float, tilt_deg: float, roll_deg: float = 0.0) -> "Camera":
        """A camera above the origin that faces along y, with x to its right.

        Tilt is 0 when level and 90 straight down. A positive roll turns the camera clockwise as seen
        from behind it, so that the horizon rises to the right.
        """
        if not -90 <= tilt_deg <= 90:
            raise InputError(
                f"the tilt must lie between -90 and 90 degrees (straight down), not {tilt_deg:g}"
            )
        if not -360 <= roll_deg <= 360:
            raise InputError(f"the roll must lie between -360 and 360 degrees, not {roll_deg:g}")
        rotation = mount_rotation(math.radians(tilt_deg), math.radians(roll_deg))
        return cls(lens, rotation, np.array([0, 0, height_m]))

    @property
    def size(self) -> tuple[int, int]:
        """(width, height) in pixels."""
        return self.lens.size

    @property
    def width(self) -> int:
        return self.lens.size[0]

    @property
    def height(self) -> int:
        return self.lens.size[1]

    @property
    def tilt_deg(self) -> float:
        return math.degrees(math.asin(np.clip(-self.rotation[2, 2], -1, 1)))

    @property
    def roll_deg(self) -> float:
        return math.degrees(math.atan2(-self.rotation[0, 2], 1e-12 - self.rotation[1, 2]))

    def to_camera(self, points_m: ArrayLike) -> np.ndarray:
        """(..., 3) world points in the camera's axes: x right, y down, z ahead."""
        points = np.asarray(points_m, float)
        # An axis to a row: NumPy is several times slower along rows of three.
        axes = self.rotation @ points.reshape(-1, 3).T - (self.rotation @ self.position)[:, None]
        return axes.T.reshape(points.shape)

    def project(self, points_m: ArrayLike) -> np.ndarray:
        """(..., 3) world points to (..., 2) pixels; NaN where the lens cannot see the point."""
        return self.lens.project(self.to_camera(points_m))

    def rays(self, pixels: ArrayLike) -> np.ndarray:
        """(..., 2) pixels to (..., 3) unit directions in the world."""
        return self.lens.rays(pixels) @ self.rotation

    def ground(self, pixels: ArrayLike, z: float | np.ndarray = 0.0) -> np.ndarray:
        """Where (..., 2) pixels meet the plane at height `z`: (..., 2) metres, NaN if they never do."""
        rays = self.rays(pixels)
        with np.errstate(all="ignore"):
            reach = (z - self.position[2]) / rays[..., 2]
        reach = np.where((reach > 0) & (reach < 1e9), reach, np.nan)
        return self.position[:2] + rays[..., :2] * reach[..., None]

    def heads(self, feet_px: ArrayLike, height_m: float = PERSON_HEIGHT_M) -> np.ndarray:
        """The top of the head, in pixels, of a person at each of (..., 2) `feet_px`; NaN off the ground."""
        places = self.ground(feet_px)
        return self.project(np.concatenate([places, np.full_like(places[..., :1], height_m)], axis=-1))

    def resized(self, size: tuple[int, int]) -> "Camera":
        """The camera of the same view, stretched to fill frames of another (width, height)."""
        return replace(self, lens=self.lens.resized(size))

    def describe(self) -> str:
        """One line for people to read."""
        # Overhead, roll is only a heading.
        roll = f"rolled {self.roll_deg:z.1f}, " if self.tilt_deg < 85 else ""
        text = (
            f"{self.position[2]:.1f} m high, tilted {self.tilt_deg:z.1f} degrees, "
            f"{roll}{'fisheye of ' if self.lens.fisheye else ''}{self.lens.fov_deg:.0f} degrees wide"
        )
        if self.approximate:
            text += f"; metres are approximate, and people's sizes good to about {self.size_error:.0%}"
        return text

    def to_dict(self) -> dict[str, Any]:
        """Plain lists and numbers, for JSON or TOML."""
        return {
            "size": list(self.size),
            "focal_px": list(map(float, self.lens.focal_px)),
            "centre_px": list(map(float, self.lens.centre_px)),
            "distortion": list(map(float, self.lens.distortion)),
            "fisheye": bool(self.lens.fisheye),
            "rotation": self.rotation.tolist(),
            "position_m": self.position.tolist(),
            "approximate": bool(self.approximate),
            "size_error": float(self.size_error),
        }

    @classmethod
    def from_dict(cls, values: Any) -> "Camera":
        """The inverse of `to_dict`. Anything that is not a camera raises `InputError`."""
        try:
            (width, height), (fx, fy), (cx, cy) = values["size"], values["focal_px"], values["centre_px"]
            lens = Lens(
                (int(width), int(height)),
                (float(fx), float(fy)),
                (float(cx), float(cy)),
                tuple(map(float, values.get("distortion", ()))),
                bool(values.get("fisheye")),
            )
            error = float(values.get("size_error", 0))
            return cls(lens, values["rotation"], values["position_m"], bool(values.get("approximate")), error)
        except InputError:
            raise
        except KeyError as error:
            raise InputError(f"the camera lacks {error}") from None
        except (TypeError, ValueError, OverflowError, IndexError) as error:
            raise InputError(f"the camera is malformed: {error}") from None


def mount_rotation(tilt: float, roll: float) -> np.ndarray:
    """The rotation of `Camera.mounted`, from angles in radians."""
    ahead = np.array([0, math.cos(tilt), -math.sin(tilt)])
    right, down = np.array([1.0, 0, 0]), np.array([0, -math.sin(tilt), -math.cos(tilt)])
    cos, sin = math.cos(roll), math.sin(roll)
    return np.array([cos * right + sin * down, cos * down - sin * right, ahead])
