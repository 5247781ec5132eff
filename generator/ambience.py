"""How the footage looks, so that rendered people can look the same."""

from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from .render.light import Light

_LUMA = np.array([0.114, 0.587, 0.299])
_FRAMES, _PIXELS = 8, 17_000_000  # the most that are measured
_CHANGED = 25  # levels from the plate at which a pixel belongs to something that moves
_GRID = 4  # cells a side of the black level
_GRAIN = 128


@dataclass(frozen=True)
class Ambience:
    """A camera's tone, blur, noise and compression, and the scene's light. Levels run from 0 to 255."""

    black: tuple[tuple[float, ...], ...] = ((0.0,),)  # the darkest level in each cell of a grid
    white: float = 255.0
    cast: tuple[float, ...] = (1.0, 1.0, 1.0)  # gain of blue, green and red
    saturation: float = 1.0  # 0 for grey footage
    blur_px: float = 0.4  # sigma
    noise: float = 0.0  # sigma of the level
    quality: int | None = None  # of the JPEG that damages a picture as much; None for no compression
    light: Light | None = None  # None draws new weather for each frame

    @classmethod
    def measure(cls, frames: np.ndarray, plate: np.ndarray) -> "Ambience":
        """From BGR frames (n, h, w, 3) of a fixed camera, and their background plate."""
        count = np.clip(_PIXELS // plate[..., 0].size, 1, _FRAMES)
        frames = frames[np.unique(np.linspace(0, len(frames) - 1, count).astype(int))]
        greys = np.array([cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY) for frame in frames])
        change = greys.astype(np.int16) - cv2.cvtColor(plate, cv2.COLOR_BGR2GRAY)
        cast, saturation = _colour(frames[:, ::6, ::6].reshape(-1, 3).astype(float))
        return cls(
            black=_black(greys),
            white=float(np.clip(1.25 * np.percentile(greys[:, ::4, ::4], 97), 40, 255)),
            cast=cast,
            saturation=saturation,
            blur_px=_blur(greys, np.abs(change) > _CHANGED),
            noise=_noise(change),
            quality=_quality(greys),
        )

    def tones(self, places: np.ndarray, exposures: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Matrices (n, 3, 4) from rendered BGR and 1 to the footage's BGR, for figures at `places` (n, 2), in
        fractions of the frame. Each varies a little, as measures err and people's surroundings differ."""
        count, grid = len(places), np.array(self.black)
        cells = (np.nan_to_num(places) * grid.shape[::-1]).clip(0, np.array(grid.shape[::-1]) - 1).astype(int)
        black = grid[cells[:, 1], cells[:, 0]] * rng.uniform(0.8, 1.15, count)
        # Cameras press dark cloth down towards their black.
        crush = rng.uniform(-4, 12, count)
        gain = np.maximum(self.white - black, 20) / (255 - crush) * exposures
        colour = self.saturation * rng.uniform(0.65, 1.1, (count, 1, 1))
        mix = (colour * np.eye(3) + (1 - colour) * _LUMA) * gain[:, None, None]
        offset = np.broadcast_to((black - crush * gain)[:, None, None], (count, 3, 1))
        return np.concatenate([mix, offset], axis=2) * np.array(self.cast)[:, None]

    def grain(self, rng: np.random.Generator) -> np.ndarray:
        """A fresh square of the sensor's noise."""
        top, left = rng.integers(_GRAIN, size=2)
        return _grain(self.noise, self.saturation)[top : top + _GRAIN, left : left + _GRAIN].copy()

    def compress(self, image: np.ndarray, touched: np.ndarray) -> None:
        """Give the `touched` (uint8) pixels of `image` the marks of compression that the rest bear."""
        x, y, width, height = cv2.boundingRect(touched)
        if self.quality is not None and width:
            window = np.s_[y - y % 16 : y + height, x - x % 16 : x + width]
            cv2.copyTo(_through_jpeg(image[window], self.quality), touched[window], image[window])


@lru_cache(16)
def _grain(sigma: float, saturation: float) -> np.ndarray:
    noise = np.random.default_rng(0).standard_normal((2 * _GRAIN, 2 * _GRAIN, 4), np.float32)
    noise = cv2.GaussianBlur(noise, (0, 0), 0.6)
    return (noise[..., :1] + 0.4 * saturation * noise[..., 1:]) * np.float32(sigma / noise.std())


def _through_jpeg(image: np.ndarray, quality: int) -> np.ndarray:
    data = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, quality])[1]
    return np.asarray(cv2.imdecode(data, cv2.IMREAD_UNCHANGED))


def _noise(change: np.ndarray) -> float:
    """From how much the change from the plate differs between pixels two apart: light spares that."""
    steps = np.abs(change[:, ::3, 2:] - change[:, ::3, :-2])
    if not steps.size:
        return 0.0
    quiet = steps[steps <= 3 * np.median(steps) + 1]
    return round(0.9 * float(quiet.mean()), 2)


def _black(greys: np.ndarray) -> tuple[tuple[float, ...], ...]:
    darkest = greys.min(axis=0)
    darkest = darkest[2:-2, 2:-2] if min(darkest.shape) > 4 * _GRID else cv2.resize(darkest, (_GRID, _GRID))
    rows = np.array_split(darkest, _GRID)
    cells = np.array([[np.percentile(cell, 0.5) for cell in np.array_split(row, _GRID, 1)] for row in rows])
    # A cell with nothing dark in it says little, so none may stray far from the darkest few.
    floor = min(np.percentile(cells, 20), 0.4 * np.percentile(darkest, 97))
    return tuple(map(tuple, np.minimum(cells, 1.5 * floor + 3).round(1).tolist()))


def _colour(pixels: np.ndarray) -> tuple[tuple[float, ...], float]:
    """The tint of the lighter, more nearly grey pixels; and whether anything has another colour."""
    luma = pixels @ _LUMA + 1
    usable = (luma >= np.median(luma)) & (pixels.max(axis=1) < 250)
    ratios = (pixels + 1)[usable] / luma[usable, None] if usable.any() else np.ones((1, 3))
    chroma = np.abs(ratios - 1).max(axis=1)
    cast = ratios[chroma <= np.median(chroma)].mean(axis=0)
    colourful = np.percentile(np.abs(pixels + 1 - luma[:, None] * cast).max(axis=1), 99)
    return tuple(cast.clip(0.6, 1.4).round(3).tolist()), float(np.clip((colourful - 5) / 20, 0, 1))


def _blur(greys: np.ndarray, moving: np.ndarray) -> float:
    """Blurring an edge of width s by t lowers its slope by sqrt(1 + t²/s²), which gives s."""
    ratios, own = [], []
    for grey, mask in zip(greys, moving, strict=True):
        sharp = grey.astype(np.float32)
        slope, softer = (
            cv2.magnitude(cv2.Sobel(each, -1, 1, 0), cv2.Sobel(each, -1, 0, 1))
            for each in (sharp, cv2.GaussianBlur(sharp, (0, 0), 1.0))
        )
        edges = (slope > 100) & (slope >= cv2.dilate(slope, np.ones((3, 3))))
        ratios.append(slope[edges] / np.maximum(softer[edges], 1))
        own.append(cv2.dilate(mask.view(np.uint8), np.ones((3, 3)))[edges] > 0)
    ratio, on_movers = np.concatenate(ratios), np.concatenate(own)
    if on_movers.sum() > 200:
        ratio = ratio[on_movers]
    if len(ratio) < 20:
        return Ambience.blur_px
    # Less the variance of Sobel and of the pixel itself.
    variance = 1 / max(float(np.percentile(ratio, 35)) ** 2 - 1, 0.1) - 0.55
    return round(float(np.sqrt(np.clip(variance, 0.16, 4))), 2)


def _blockiness(greys: np.ndarray) -> float:
    steps = np.minimum(np.abs(np.diff(greys[:, ::2].astype(np.int16), axis=2)), 12).mean(axis=(0, 1))
    return float(steps[7::8].mean() / (steps.mean() + 1e-6)) if len(steps) >= 8 else 1.0


def _quality(greys: np.ndarray) -> int | None:
    """The JPEG quality that leaves block edges as plain as the footage's; None if they are not to be seen."""
    seen, shifted = _blockiness(greys), greys[0, :, 3:] if greys.shape[2] > 3 else greys[0]
    if seen < _blockiness(shifted[None]) + 0.04:
        return None
    misses = {
        each: abs(_blockiness(_through_jpeg(shifted, each)[None]) - seen) for each in (92, 85, 75, 60, 45, 30)
    }
    quality = min(misses, key=misses.__getitem__)
    return quality if quality < 92 else None
