"""A generated place, for a camera without footage: paving, grass, buildings and street furniture."""

import math

import cv2
import numpy as np
from numpy.typing import ArrayLike

from ...scenes import Camera
from ..ambience import Ambience
from ..body.fabrics import TILE, smooth_noise
from ..composer import Composer
from ..population import Places
from ..render.light import Light

PLAZA_AMBIENCE = Ambience(black=((6.0,),), blur_px=0.5, noise=1.5, light=Light(215, 48, 0.45, 0.26))
_VERGE_M = 2.6  # of grass before the buildings
_LARGEST_PX = 1280  # the picture is drawn at twice this at most, then scaled


def paper_camera(size: tuple[int, int] = (768, 576)) -> Camera:
    """The paper's height and tilt. The field of view is this project's choice."""
    return Camera.from_pose(size, 6.2, 21, 42)


def plaza(camera: Camera, seed: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """The empty plaza as a BGR picture, and a mask of its walkable ground."""
    rng = np.random.default_rng([seed, 1])
    offsets = Places(camera).ground - camera.position[:2]
    ahead = np.median(offsets, axis=0) + np.array([0, 1e-6])
    ahead /= np.hypot(*ahead)
    axes = np.array([[ahead[1], -ahead[0]], ahead])  # rows: to the right, and away from the camera
    wall_m = float(np.clip(np.percentile(offsets @ ahead, 88), 9, 60))

    scale = min(1.5, 1.5 * _LARGEST_PX / max(camera.size))
    fine = camera.resized((max(round(camera.width * scale), 1), max(round(camera.height * scale), 1)))
    rays = np.nan_to_num(fine.rays(np.mgrid[: fine.height, : fine.width][::-1].transpose(1, 2, 0)))
    right, away, up = (
        each.astype(np.float32) for each in (*np.moveaxis(rays[..., :2] @ axes.T, 2, 0), rays[..., 2])
    )
    eye_m = float(camera.position[2])
    to_ground, to_wall = eye_m / np.maximum(-up, 1e-4), wall_m / np.maximum(away, 1e-4)
    on_ground, reach = to_ground < to_wall, np.minimum(np.minimum(to_ground, to_wall), 500)
    x, y, z = right * reach, away * reach, eye_m + up * reach
    paved = on_ground & (y < wall_m - _VERGE_M)
    paving, grass = _paving(x, y, rng), _shade([58, 112, 78], _noise(x, y, 0.05, rng), 0.14)
    picture = _facade(x, z, rng)
    cv2.copyTo(grass, on_ground.view(np.uint8), picture)
    cv2.copyTo(paving, paved.view(np.uint8), picture)
    image = cv2.resize(picture, camera.size, interpolation=cv2.INTER_AREA)

    along = np.arange(-30, 30, 2.4) + rng.uniform(-0.6, 0.6, 25)
    row = np.column_stack([along, np.full(len(along), wall_m - 1.4)]) @ axes + camera.position[:2]
    kinds = rng.choice(["tree", "shrub", "shrub", "bin", "signpost", "bollard", "board"], len(row)).tolist()
    image = Composer(camera, PLAZA_AMBIENCE, smooth_px=400).furnish(image, kinds, row, rng)
    return image, cv2.resize((paved & (y < wall_m - _VERGE_M - 0.4)).view(np.uint8), camera.size) > 0


def _wrap(values: np.ndarray, period: float) -> np.ndarray:
    """`values % period`, which NumPy is slow at."""
    return values - period * np.floor(values / period)


def _noise(
    x: np.ndarray, y: np.ndarray, texel_m: float, rng: np.random.Generator, smooth: bool = True
) -> np.ndarray:
    tile = smooth_noise(rng, 0.7 * smooth, 0.7 * smooth).astype(np.float32)
    columns, rows = (_wrap(each / texel_m, TILE) for each in (x, y))
    return cv2.remap(tile, columns, rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP)


def _shade(colours: ArrayLike, noise: np.ndarray, depth: float, which: np.ndarray | int = 0) -> np.ndarray:
    """A BGR uint8 picture in one of the `colours`, or in that `which` each pixel names, varied by `noise`."""
    gain = (1 + depth * noise).clip(0).astype(np.float32)
    channels = np.asarray(colours, np.float32).reshape(-1, 3).T
    return cv2.merge([cv2.convertScaleAbs(channel.take(which) * gain) for channel in channels])


def _paving(x: np.ndarray, y: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    angle = rng.uniform(0.2, 0.6)
    cos, sin = math.cos(angle) / 0.6, math.sin(angle) / 0.6
    u, v = x * cos + y * sin, y * cos - x * sin
    slabs = _noise(np.floor(u), np.floor(v), 1, rng, smooth=False)
    joints = (_wrap(u, 1) < 0.05) | (_wrap(v, 1) < 0.05)
    wear = slabs + 0.9 * _noise(x, y, 0.9, rng) + 0.5 * _noise(x, y, 0.04, rng) - 5 * joints
    bands = (_wrap(u, 9) < 1) | (_wrap(v, 9) < 1)
    return _shade([[158, 164, 168], [112, 120, 140]], wear, 0.03, bands)


def _facade(x: np.ndarray, z: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    walls = np.array([[96, 120, 168], [168, 186, 198], [128, 132, 136], [110, 146, 178]])
    walls, house = rng.permutation(walls), _wrap(np.floor(x / 9), len(walls)).astype(int)
    across, up = _wrap(x, 2.25), _wrap(z, 3.2)
    picture = _shade(walls, _noise(x / 3, z, 0.08, rng) - 4 * (z < 0.45) - 5 * (up > 3.05), 0.05, house)
    window = (np.abs(across - 1.125) < 0.7) & (np.abs(up - 1.75) < 0.85)
    pane = (np.abs(np.abs(across - 1.125) - 0.33) < 0.3) & (np.abs(up - 1.75) < 0.78)
    picture[window] = 205
    cv2.copyTo(_shade([78, 64, 54], _noise(x, z, 0.5, rng), 0.25), pane.view(np.uint8), picture)
    picture[z > 12.8] = [232, 210, 190]
    return picture
