"""The two planes of a frame: its brightness, and how far it is from the background plate."""

import numpy as np
from numpy import absolute, add, maximum, minimum, multiply, right_shift, subtract

from ...scenes.kernels import kernel
from .pyramid import Pyramid


def fill(pyramid: Pyramid, image: np.ndarray, plate: np.ndarray, noise: int) -> None:
    """Fill `pyramid` from contiguous BGR `image` and `plate`. Differences up to `noise` count as none."""
    _planes(image.reshape(-1), plate.reshape(-1), noise, pyramid.levels[0].reshape(-1))
    pyramid.reduce()


def pyramid_of(image: np.ndarray, plate: np.ndarray, noise: int) -> Pyramid:
    pyramid = Pyramid(image.shape[1], image.shape[0])
    fill(pyramid, image, plate, noise)
    return pyramid


@kernel
def _planes(image: np.ndarray, plate: np.ndarray, noise: int, out: np.ndarray) -> None:
    # Ufuncs keep int16 where Numba's operators would widen it, which is 4 times slower.
    short = np.int16
    for i in range(len(out) // 2):
        b, g, r = short(image[3 * i]), short(image[3 * i + 1]), short(image[3 * i + 2])
        db, dg, dr = subtract(b, plate[3 * i]), subtract(g, plate[3 * i + 1]), subtract(r, plate[3 * i + 2])
        light = absolute(add(add(db, dr), add(dg, dg)))
        hue = add(absolute(subtract(db, dg)), absolute(subtract(dr, dg)))
        far = maximum(subtract(right_shift(add(light, add(hue, hue)), short(2)), short(noise)), short(0))
        # Concave, so that a faint person's outline counts nearly as much as a bold one's.
        novelty = minimum(multiply(far, short(8)), add(multiply(far, short(4)), short(48)))
        novelty = minimum(novelty, minimum(add(far, short(150)), short(255)))
        brightness = right_shift(add(add(b, add(r, r)), multiply(g, short(5))), short(3))
        out[2 * i], out[2 * i + 1] = brightness, novelty
