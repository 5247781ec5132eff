"""A folder of images, or one image, as footage."""

import re
import warnings
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageOps

from ..errors import InputError, InputWarning
from ..limits import MAX_FRAMES, MAX_PIXELS, check_frame_size
from .clip import DEFAULT_FPS, Footage, Frame

IMAGE_ENDINGS = {".avif", ".bmp", ".jpeg", ".jpg", ".pgm", ".png", ".ppm", ".tif", ".tiff", ".webp"}
_FORMATS = ("JPEG", "PNG", "BMP", "PPM", "TIFF", "WEBP", "AVIF")


def list_images(folder: Path) -> list[Path]:
    """A folder's images, frame2 before frame10, without hidden files and files of other kinds."""
    files = (file for file in folder.iterdir() if file.suffix.lower() in IMAGE_ENDINGS)
    return sorted((file for file in files if file.name[0] != "." and file.is_file()), key=natural_order)


def natural_order(file: Path) -> tuple[list[str | int], str]:
    parts = re.split(r"([0-9]+)", file.stem.casefold())
    return [int(part) if odd % 2 else part for odd, part in enumerate(parts)], file.name


def read_image(path: str | Path) -> np.ndarray:
    """An image as (h, w, 3) BGR uint8, turned as its EXIF tag says. Half a file is an error."""
    try:
        with (
            warnings.catch_warnings(action="ignore"),  # about sizes and tags, which are judged here
            Image.open(path, formats=_FORMATS) as image,
        ):
            check_frame_size(image.size, path)
            ImageOps.exif_transpose(image, in_place=True)
            if image.mode.startswith("I"):  # 16-bit grey, which `convert` would clip
                return cv2.cvtColor((np.asarray(image) >> 8).astype(np.uint8), cv2.COLOR_GRAY2BGR)
            colours = image if image.mode == "RGB" else image.convert("RGB")
            return cv2.cvtColor(np.asarray(colours), cv2.COLOR_RGB2BGR)
    except InputError:
        raise
    except Image.DecompressionBombError:
        raise InputError(f"{path}: is past the limit of {MAX_PIXELS // 10**6} megapixels") from None
    except (OSError, SyntaxError, ValueError, TypeError) as error:
        cause = getattr(error, "strerror", None) or "is damaged, or is not an image"
        raise InputError(f"{path}: {cause}") from None


class Images(Footage):
    """Images state no frame rate, so they are taken to come at `DEFAULT_FPS`."""

    def __init__(self, path: Path) -> None:
        self.path, self.fps = path, DEFAULT_FPS
        self.files = list_images(path) if path.is_dir() else [path]
        if not self.files:
            raise InputError(f"{path}: holds no images ({' '.join(sorted(IMAGE_ENDINGS))})")
        if len(self.files) > MAX_FRAMES:
            raise InputError(f"{path}: is past the limit of {MAX_FRAMES:,} frames")
        errors = []
        for file in self.files[:10]:
            try:
                height, width = read_image(file).shape[:2]
            except InputError as error:
                errors.append(error)
            else:
                self.size = (width, height)
                return
        raise errors[0]

    @property
    def count(self) -> int:
        return len(self.files)

    def frames(self) -> Iterator[Frame]:
        return self._pick(list(range(self.count)))

    def _pick(self, indices: list[int]) -> Iterator[Frame]:
        for index in indices:
            try:
                image = read_image(self.files[index])
            except InputError as error:
                warnings.warn(f"{error}; frame {index + 1} is left out", InputWarning, stacklevel=2)
            else:
                yield Frame(image, index / self.fps, self.files[index].name, index)
