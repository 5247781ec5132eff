"""Users' folders of pictures, for clothes and for backgrounds; and plain backgrounds."""

from pathlib import Path

import cv2
import numpy as np

from ..scenes import InputError
from ..scenes.footage.images import list_images, read_image
from .body.fabrics import TILE

MAX_TEXTURES = 256


def read_pictures(folder: str | Path, size: tuple[int, int], most: int) -> dict[str, np.ndarray]:
    """At most `most` of a folder's pictures, evenly spread, by name, scaled and trimmed to `size`."""
    folder = Path(folder)
    if not folder.is_dir():
        raise InputError(f"{folder}: {'is not a' if folder.exists() else 'no such'} folder of pictures")
    if not (files := list_images(folder)):
        raise InputError(f"{folder}: holds no pictures")
    chosen = np.linspace(0, len(files) - 1, min(most, len(files))).round().astype(int)
    return {files[index].name: _filling(read_image(files[index]), size) for index in chosen}


def read_textures(folder: str | Path) -> tuple[np.ndarray, ...]:
    """For `Population.textures`."""
    return tuple(read_pictures(folder, (TILE, TILE), MAX_TEXTURES).values())


def _filling(image: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    height, width = image.shape[:2]
    zoom = max(size[0] / width, size[1] / height)
    left, top = int((width - size[0] / zoom) / 2), int((height - size[1] / zoom) / 2)
    kept = image[top : height - top, left : width - left]
    return cv2.resize(kept, size, interpolation=cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC)


def plain_background(size: tuple[int, int], rng: np.random.Generator) -> np.ndarray:
    """A muted colour that shades gently from corner to corner."""
    corners = rng.uniform(70, 200) + rng.normal(0, 10, 3) + rng.normal(0, 10, (2, 2, 1))
    return cv2.resize(corners.clip(0, 255).astype(np.uint8), size)
