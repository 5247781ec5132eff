"""Soft shadows on the ground: the one that the light casts, and the dark where a figure touches down."""

import numpy as np

from ...scenes.kernels import kernel
from .shot import Shot

_CONTACT_HEIGHT_M = 0.7  # what is higher than this hides little of the sky
_RUN = 64  # pixels


def darken(image: np.ndarray, shot: Shot, contact: float) -> None:
    """Draw the shadows of the shot's figures on `image`."""
    mesh, light = shot.mesh, shot.light
    joined = mesh.tubes.joined[mesh.rings]
    bands = np.flatnonzero(joined & (mesh.rings % 2 == 0))  # two at a time, where a second follows
    ends = np.stack([mesh.centres[bands], mesh.centres[bands + 1 + joined[bands + 1]]])
    radii, heights = mesh.radii[bands + 1], ends[..., 2].mean(axis=0).clip(0)
    low = heights < _CONTACT_HEIGHT_M
    near = heights[low]
    blots = [_blots(ends[:, low, :2], 1.5 * radii[low] + 0.04 + 0.4 * near, contact / (1 + 7 * near))]
    if light.shadow > 0.03:
        fallen = ends[..., :2] - ends[..., 2:] * light.direction[:2] / light.direction[2]
        penumbra = heights * (0.01 + 0.1 * (1 - light.direct) ** 2)
        blots.append(_blots(fallen, 1.25 * radii + penumbra, np.full(len(bands), light.shadow)))
    points, strengths = (np.concatenate(each) for each in zip(*blots, strict=True))
    pixels = shot.camera.project(np.concatenate([points, np.zeros((len(points), 3, 1))], axis=-1))
    darkness = np.zeros(image.shape[:2], np.uint8)
    _blot(pixels, strengths, darkness)
    _dim(darkness, image)


def _blots(ends: np.ndarray, radii: np.ndarray, strengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """An ellipse round each segment of `ends` (2, k, 2): its centre and the tips of its axes (k, 3, 2)."""
    centres, half = ends.mean(axis=0), (ends[1] - ends[0]) / 2 + 1e-6
    along = half / np.hypot(*half.T)[:, None] * radii[:, None]
    return np.stack([centres, centres + 1.3 * half + along, centres + along[:, ::-1] * [1, -1]], 1), strengths


@kernel
def _blot(pixels: np.ndarray, strengths: np.ndarray, darkness: np.ndarray) -> None:
    """Fill each ellipse, fading to its rim. Where they overlap, the darkest holds."""
    height, width = darkness.shape
    for blot in range(len(pixels)):
        cx, cy = pixels[blot, 0, 0], pixels[blot, 0, 1]
        ax, ay = pixels[blot, 1, 0] - cx, pixels[blot, 1, 1] - cy
        bx, by = pixels[blot, 2, 0] - cx, pixels[blot, 2, 1] - cy
        xx, xy, yy = ax * ax + bx * bx + 0.8, ax * ay + bx * by, ay * ay + by * by + 0.8  # 0.8: lens blur
        if not xx + yy < 1e7:
            continue
        x0, x1 = max(cx - xx**0.5 + 1, 0.0), min(cx + xx**0.5 + 1, 1.0 * width)
        y0, y1 = max(cy - yy**0.5 + 1, 0.0), min(cy + yy**0.5 + 1, 1.0 * height)
        if x0 >= x1 or y0 >= y1:
            continue
        full = 255 * strengths[blot]
        scale = 1.3 * full / (xx * yy - xy * xy)
        for y in range(np.uint32(y0), np.uint32(y1)):
            # Along a row, the darkness is a parabola.
            dy = y - cy
            peak, middle = 1.3 * full * (1 - dy * dy / yy), cx + dy * xy / yy
            for x in range(np.uint32(x0), np.uint32(x1)):
                dark = int(min(peak - scale * yy * (x - middle) * (x - middle), full))
                darkness[y, x] = max(darkness[y, x], dark)


@kernel
def _dim(darkness: np.ndarray, image: np.ndarray) -> None:
    """Most of a picture is in no shadow, so runs of it are passed over by a test that vectorises."""
    levels, colours = darkness.ravel(), image.reshape(-1, 3)
    for start in range(0, len(levels), _RUN):
        run, total = levels[start : start + _RUN], 0
        for at in range(len(run)):
            total |= run[at]
        for at in range(np.uint64(start), np.uint64(start + len(run) if total else 0)):
            kept = 256 - levels[at]
            for k in range(3):
                colours[at, k] = (colours[at, k] * kept + 128) >> 8
