"""Square tiles that repeat: the patterns printed on cloth, and its creases."""

from collections.abc import Sequence
from functools import cache

import cv2
import numpy as np

TILE = 64  # texels a side; a power of two
BUILT_IN = 16  # patterns; the first is plain


def smooth_noise(rng: np.random.Generator, along: float, across: float, slant: float = 0.0) -> np.ndarray:
    """A tile of unit variance, smoothed by `along` and `across` texels, turned by `slant` radians."""
    fy, fx = np.meshgrid(np.fft.fftfreq(TILE), np.fft.fftfreq(TILE), indexing="ij")
    cos, sin = np.cos(slant), np.sin(slant)
    gain = np.exp(
        -2 * np.pi**2 * ((along * (fy * cos + fx * sin)) ** 2 + (across * (fx * cos - fy * sin)) ** 2)
    )
    gain[0, 0] = 0
    noise = np.fft.ifft2(np.fft.fft2(rng.standard_normal((TILE, TILE))) * gain).real
    return noise / noise.std()


@cache
def creases() -> np.ndarray:
    """Tiles (k, TILE, TILE) float32 of relative brightness: broad shading, and ridges running two ways."""
    rng = np.random.default_rng(0)
    tiles = []
    for slant in np.linspace(-1.2, 1.2, 16):
        ridges = [np.abs(smooth_noise(rng, 6, 1.8, angle)) for angle in (slant, rng.normal(0, 0.3))]
        tile = np.where(smooth_noise(rng, 6, 6) > 0, *ridges) ** 0.7
        tile = (tile - tile.mean()) / tile.std() * (0.7 + 0.3 * smooth_noise(rng, 5, 5))
        tiles.append(0.75 * tile + 0.45 * smooth_noise(rng, 5, 3.5, -slant))
    return np.array(tiles, np.float32)


@cache
def _built_in() -> np.ndarray:
    rng = np.random.default_rng(1)
    rows, columns = np.mgrid[:TILE, :TILE]
    tiles = [
        0 * rows,
        *(rows % period < width for period, width in ((4, 2), (8, 3), (16, 8), (64, 10), (64, 28))),
        0.5 * (columns % 4 < 2),
        *(0.4 * (rows % period < period / 2) + 0.4 * (columns % period < period / 2) for period in (4, 8)),
        0.35 * (rows % 8 < 1),
        *(smooth_noise(rng, size, size) > cut for size, cut in ((1, 0.6), (2, 0.4), (4, 1.0), (6, 0.8))),
        (abs(rows - 32) < 8) & (abs(columns % 32 - 16) < 6) & (smooth_noise(rng, 1, 1) > -0.4),
        columns % 32 < 3,
    ]
    return np.repeat(np.array(tiles, np.float32)[..., None], 3, axis=-1)


def patterns(textures: Sequence[np.ndarray] = ()) -> np.ndarray:
    """Tiles (k, TILE, TILE, 3) float32: how much of a garment's second colour shows in each channel.

    The built-in ones come first; `textures` (BGR uint8 pictures) follow them.
    """
    own = [cv2.resize(image, (TILE, TILE), interpolation=cv2.INTER_AREA) / 255 for image in textures]
    return np.array([*_built_in(), *own], np.float32)
