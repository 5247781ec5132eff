"""A camera from the heads and feet of some people in its view."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from ..errors import InputError
from .camera import PERSON_HEIGHT_M, Camera, mount_rotation
from .lens import Lens

MIN_PEOPLE = 4
_MOST_USED = 1000
_MOST_TRUSTED = 60  # more sightings than this are of the same people and share their errors
_CLICK_ERROR = 0.003  # of the frame's longer side, head and foot together
_STATURE_SPREAD, _LEAN_SPREAD = 0.05, 0.03  # of a person's height
_TAIL = 3.0  # degrees of freedom of the Student distribution that forgives bad clicks
_FISHEYE_COST = 16.0  # -2 ln of its prior odds: a fisheye has to be plain to see
_WORST_ERROR = 0.3


@dataclass(frozen=True)
class _Problem:
    """The unknowns are (ln height, tilt, roll, ln focal length), the last against a usual lens's."""

    usual_lens: Lens
    lens_is_known: bool
    heads: np.ndarray
    feet: np.ndarray
    upright: bool
    height_m: float | None

    def lens(self, unknowns: np.ndarray) -> Lens:
        if self.lens_is_known:
            return self.usual_lens
        zoom = math.exp(np.clip(unknowns[3], -3, 4))
        fx, fy = self.usual_lens.focal_px
        return replace(self.usual_lens, focal_px=(fx * zoom, fy * zoom))

    def misses(self, unknowns: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each predicted head's miss along and across the body, and the body's length, in pixels."""
        lens, up = self.lens(unknowns), mount_rotation(unknowns[1], unknowns[2])[:, 2]
        rays = lens.rays(self.feet)
        # Working with directions, not places on the ground, keeps this smooth across the horizon.
        rise = -(rays @ up) * PERSON_HEIGHT_M * math.exp(-np.clip(unknowns[0], -5, 8))
        miss = np.nan_to_num(lens.project(rays + rise[:, None] * up) - self.heads, nan=1e4).clip(-1e4, 1e4)
        bodies = self.heads - self.feet
        lengths = np.hypot(*bodies.T)
        x, y = bodies.T / lengths
        return miss[:, 0] * x + miss[:, 1] * y, miss[:, 0] * y - miss[:, 1] * x, lengths

    def residuals(self, unknowns: np.ndarray) -> np.ndarray:
        """Numbers whose squares sum to -2 ln of the posterior."""
        along, across, lengths = self.misses(unknowns)
        click = _CLICK_ERROR * max(self.usual_lens.size)
        along = along / np.hypot(_STATURE_SPREAD * lengths, click)
        # A box says nothing of lean, except that a person who leans far would not have been boxed so.
        lean = 0.5 if self.upright else _LEAN_SPREAD
        across = across / np.hypot(lean * lengths, click)
        squared = along**2 + across**2 + 1e-12
        weight = np.sqrt(
            (_TAIL + 2) * np.log1p(squared / _TAIL) / squared * min(1, _MOST_TRUSTED / len(along))
        )
        log_height, tilt, roll, log_zoom = unknowns
        # Most cameras are hung level; seen from overhead, roll is only a heading.
        level = roll * math.cos(tilt) / math.radians(2.5)
        rolled = level if self.upright else math.copysign(math.sqrt(2 * math.log1p(level**2)), level)
        high = (log_height - math.log(self.height_m or 4)) / (0.01 if self.height_m else 1.5)
        priors = [high, (tilt - 0.3) / 0.7, rolled, log_zoom / 0.45]
        return np.concatenate([along * weight, across * weight, priors])

    def solve(self) -> tuple[float, np.ndarray]:
        """The least cost, and the unknowns that have it."""
        from scipy.optimize import least_squares

        x, y = np.mean((self.heads - self.feet) / np.hypot(*(self.heads - self.feet).T)[:, None], axis=0)
        roll = 0.0 if self.upright else math.atan2(-x, -y)
        starts = [
            np.array([math.log(height_m), math.radians(tilt_deg), roll, 0])
            for tilt_deg in (-5, 3, 10, 20, 35, 55, 75, 88)
            for height_m in ([self.height_m] if self.height_m else (1, 1.6, 2.5, 4, 7, 12, 25))
        ]
        starts.sort(key=lambda start: np.square(self.residuals(start)).sum())
        fits = [
            least_squares(self.residuals, start, method="lm", xtol=1e-5, ftol=1e-6) for start in starts[:4]
        ]
        best = min(fits, key=lambda fit: fit.cost)
        return 2 * best.cost, best.x

    def camera(self, unknowns: np.ndarray) -> Camera:
        along, _, lengths = self.misses(unknowns)
        # People seen from straight above have no length to be wrong about.
        errors = np.abs(along) / np.maximum(lengths, np.median(lengths) / 2)
        error = 1.4826 * float(np.median(errors)) * math.sqrt(len(errors) / (len(errors) - 3))
        if error > _WORST_ERROR or not math.log(0.2) < unknowns[0] < math.log(500):
            raise InputError(
                "no camera above level ground fits these people: "
                "check that heads and feet are not swapped, and that all of them stand on one floor"
            )
        position = np.array([0, 0, self.height_m or math.exp(unknowns[0])])
        rotation = mount_rotation(*unknowns[1:3])
        if unknowns[1] > math.radians(80):  # from overhead, let the world's x follow the picture's
            cos, sin = rotation[0, :2] / np.hypot(*rotation[0, :2])
            rotation = rotation @ [[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]]
        return Camera(self.lens(unknowns), rotation, position, True, max(error, 0.02))


def fit_camera(
    size: tuple[int, int],
    heads_px: ArrayLike,
    feet_px: ArrayLike,
    lens: Lens | None = None,
    height_m: float | None = None,
    pixel_aspect: float = 1.0,
    fisheye: bool = False,
) -> Camera:
    """The camera that best explains people of average height with (n, 2) heads and feet in a frame of `size`.

    A few wrong people do no harm. If every head is straight above its feet, they are taken for the
    centre lines of boxes, and only their heights count. `lens` and the camera's `height_m` are kept if
    given. Otherwise the lens is a fisheye if `fisheye` says so, or if the people's lean plainly does.
    """
    heads, feet = np.asarray(heads_px, float).reshape(-1, 2), np.asarray(feet_px, float).reshape(-1, 2)
    usable = np.isfinite(heads + feet).all(axis=1) & (np.hypot(*(heads - feet).T) >= 1)
    if usable.sum() < MIN_PEOPLE:
        raise InputError(
            f"fitting a camera takes at least {MIN_PEOPLE} people, near and far, not {usable.sum()}"
        )
    used = np.flatnonzero(usable)[:: math.ceil(usable.sum() / _MOST_USED)]
    heads, feet = heads[used], feet[used]
    upright = bool(np.mean(np.abs(heads[:, 0] - feet[:, 0]) < 0.01) >= 0.8)
    if upright and np.median(heads[:, 1] - feet[:, 1]) > 0:
        raise InputError("the heads are below the feet: are the two swapped?")

    half = math.atan(min(size[0] * pixel_aspect / size[1], 1) * math.tan(math.radians(55 / 2)))
    ordinary = Lens.from_fov(size, max(2 * math.degrees(half), 1), pixel_aspect=pixel_aspect)
    wide = Lens.from_fov(size, 170, fisheye=True, pixel_aspect=pixel_aspect)
    lenses = (
        [lens.resized(size)] if lens else [wide] if fisheye else [ordinary] if upright else [ordinary, wide]
    )
    problems = [_Problem(each, lens is not None, heads, feet, upright, height_m) for each in lenses]
    costs, solutions = zip(*(problem.solve() for problem in problems), strict=True)
    best = int(np.argmin(np.add(costs, [_FISHEYE_COST * each.fisheye for each in lenses])))
    return problems[best].camera(solutions[best])
