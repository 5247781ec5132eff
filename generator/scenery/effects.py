"""Changes to a picture with nothing solid behind them. Each works in place, about a point on the ground."""

import cv2
import numpy as np

from ...scenes import Camera
from ..body.fabrics import smooth_noise

_COARSE = 4  # pixels to a cell of the masks


def _ground_grid(camera: Camera, place: np.ndarray, heading: float) -> tuple[np.ndarray, np.ndarray]:
    """Metres ahead of `place` and to its side, for a coarse grid of pixels; far away off the ground."""
    coarse = camera.resized((-(-camera.width // _COARSE), -(-camera.height // _COARSE)))
    pixels = np.mgrid[: coarse.height, : coarse.width][::-1].transpose(1, 2, 0)
    x, y = np.nan_to_num(coarse.ground(pixels) - place, nan=1e4).transpose(2, 0, 1)
    return x * np.cos(heading) + y * np.sin(heading), y * np.cos(heading) - x * np.sin(heading)


def _relight(image: np.ndarray, mask: np.ndarray, gain: np.ndarray, lift: float = 0.0) -> None:
    """Multiply by 1 + `gain` (3,) and add `lift`, as far as the coarse `mask` says."""
    x, y, width, height = cv2.boundingRect(cv2.dilate((mask > 0.02).view(np.uint8), np.ones((3, 3))))
    if width:
        window = image[y * _COARSE : (y + height) * _COARSE, x * _COARSE : (x + width) * _COARSE]
        fine = cv2.resize(mask[y : y + height, x : x + width].astype(np.float32), window.shape[1::-1])
        window[:] = (window + fine[..., None] * (window * gain.astype(np.float32) + lift)).clip(0, 255)


def headlights(
    image: np.ndarray, camera: Camera, place: np.ndarray, rng: np.random.Generator, time_s: float
) -> None:
    """Two pools of light that sweep round."""
    ahead, aside = _ground_grid(camera, place, rng.uniform(0, 7) + rng.normal(0, 0.4) * time_s)
    length, width = rng.uniform(1.5, 5), rng.uniform(0.35, 0.9)
    across = (np.abs(aside) - 0.6) / (width * np.clip(1 + 0.4 * ahead / length, 0.3, 3))
    mask = np.exp(-np.minimum((ahead / length) ** 4 + across**2, 30))
    _relight(image, mask, rng.uniform(0.3, 1.2) * np.array([rng.uniform(0.6, 1.1), 1, 1]), rng.uniform(5, 50))


def dapple(
    image: np.ndarray, camera: Camera, place: np.ndarray, rng: np.random.Generator, time_s: float
) -> None:
    """The drifting, ragged shadow of a tree or a cloud."""
    ahead, aside = _ground_grid(camera, place, rng.uniform(0, 7))
    ahead, radius = ahead - rng.uniform(0, 0.6) * time_s, rng.uniform(1, 5)
    texels = [((each * 20 / radius) % 64).astype(np.float32) for each in (ahead, aside)]
    tile = smooth_noise(rng, *rng.uniform(1, 5, 2)).astype(np.float32)
    noise = cv2.remap(tile, texels[0], texels[1], cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP)
    mask = np.clip((noise + 1.5 - 2.5 * (ahead**2 + aside**2) / radius**2) * rng.uniform(0.7, 3), 0, 1)
    _relight(image, mask, -rng.uniform(0.2, 0.55) * np.array([0.9, 1, 1]))


def rustle(
    image: np.ndarray, camera: Camera, place: np.ndarray, rng: np.random.Generator, time_s: float
) -> None:
    """Whatever the picture shows there, shaken as leaves or a banner are by wind."""
    foot, top = camera.project([[*place, 0], [*place, rng.uniform(1.5, 3.5)]])
    reach, phase = np.hypot(*(top - foot)) / 2, rng.uniform(0, 7) + 3 * time_s
    strength, tiles = rng.uniform(0.01, 0.04), [smooth_noise(rng, 4, 4).astype(np.float32) for _ in range(2)]
    if not 4 < reach < max(camera.size):
        return
    low, high = (((foot + top) / 2 + sign * reach).clip(0, camera.size).astype(int) for sign in (-1, 1))
    if (high - low).min() < 8:
        return
    window = image[low[1] : high[1], low[0] : high[0]]
    rows, columns = np.mgrid[: window.shape[0], : window.shape[1]]
    fade = np.outer(np.hanning(len(rows)), np.hanning(rows.shape[1])) ** 0.5 * strength * reach
    dx, dy = (cv2.resize(tile, rows.shape[::-1]) * fade for tile in tiles)
    maps = (columns + dx * np.sin(phase)).astype(np.float32), (rows + dy * np.cos(phase)).astype(np.float32)
    window[:] = cv2.remap(window, *maps, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)


EFFECTS = {"headlights": headlights, "dapple": dapple, "rustle": rustle}
