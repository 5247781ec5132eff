"""The default back end: a z-buffer in Numba, which needs no GL."""

from collections.abc import Callable, Iterator

import numpy as np

from ...scenes.kernels import kernel
from ..body.paint import Paint
from ..body.tubes import SIDES
from .shot import Shot, Sprite

# A z-buffer entry holds a depth in its high bits and a triangle in its low ones: one `min` keeps both.
_TRIANGLE_BITS = 13
_STEP_M = 1e-4  # of depth; entries reach 13 m either side of the figure's first ring
_MIDDLE = 1 << (30 - _TRIANGLE_BITS)
_EMPTY = (1 << 31) - 1
_FOLD_M = 0.045  # how far across the picture to look for a limb or hem that shades a point
_FOLD_ENTRIES = int(0.03 / _STEP_M) << _TRIANGLE_BITS  # and how much nearer it must be


def render(shot: Shot, paint: Callable[[int], Paint]) -> Iterator[Sprite]:
    mesh = shot.mesh
    shade = shot.light.shade(mesh.normals) * mesh.tubes.openness[mesh.rings]
    joined, parts = mesh.tubes.joined[mesh.rings], mesh.tubes.labels[mesh.rings]
    sunward = (shot.camera.rotation @ shot.light.direction)[:2]
    sunward, dimming = sunward / (np.hypot(*sunward) + 0.1), 0.2 + 0.4 * shot.light.direct
    for figure, corner, (width, height), samples in shot.windows():
        span, shape = mesh.span(figure), (height * samples, width * samples)
        corners = np.empty((span.stop - span.start, SIDES, 4))
        middle_m = _place(
            shot.pixels[span],
            mesh.vertices[span],
            shade[span],
            shot.camera.position,
            *corner,
            samples,
            corners,
        )
        entries = np.full(shape, _EMPTY, np.int32)
        planes = np.empty((2 * SIDES * len(corners), 9), np.float32)
        _rasterise(corners, joined[span], entries, planes)
        depth, part = np.empty(shape, np.float32), np.empty(shape, np.int8)
        surface = np.empty((*shape, 3), np.float32)
        across, down = (sunward * (_FOLD_M * shot.camera.lens.focal_px[0] / middle_m * samples)).tolist()
        _resolve(
            entries, planes, parts[span], middle_m, round(across), round(down), dimming, depth, part, surface
        )
        yield Sprite(figure, corner, samples, paint(figure).at(surface), depth, part)


@kernel
def _place(
    pixels: np.ndarray,
    vertices: np.ndarray,
    shade: np.ndarray,
    eye: np.ndarray,
    left: int,
    top: int,
    samples: int,
    corners: np.ndarray,
) -> float:
    """Each vertex's x and y in samples, depth in steps, and light. Returns the metres to depth `_MIDDLE`."""
    middle_m = 0.0
    for ring in range(len(pixels)):
        for side in range(SIDES):
            squared = 0.0
            for k in range(3):
                squared += (vertices[ring, side, k] - eye[k]) * (vertices[ring, side, k] - eye[k])
            distance = np.sqrt(squared)
            middle_m = middle_m if ring + side else distance
            corners[ring, side, 0] = (pixels[ring, side, 0] + 0.5 - left) * samples - 0.5
            corners[ring, side, 1] = (pixels[ring, side, 1] + 0.5 - top) * samples - 0.5
            corners[ring, side, 2] = (distance - middle_m) / _STEP_M + _MIDDLE
            corners[ring, side, 3] = shade[ring, side]
    return middle_m


@kernel
def _rasterise(corners: np.ndarray, joined: np.ndarray, entries: np.ndarray, planes: np.ndarray) -> None:
    """Keep the nearest front face at each sample, and note how ring, turn and light vary across each face.

    A triangle is small beside its distance, so nothing is corrected for perspective. The inner loop has no
    branch: with faces a few samples wide, mispredictions would cost more than all its arithmetic.
    """
    height, width = entries.shape
    for triangle in range(len(planes)):
        ring, side, lower = triangle // (2 * SIDES), triangle // 2 % SIDES, triangle & 1
        if not joined[ring]:
            continue
        # Corner b is a's neighbour on the same ring, and c its neighbour on the other.
        step, following = 1 - 2 * lower, side + 1 if side + 1 < SIDES else 0
        ring_a, ring_c = np.uint32(ring + lower), np.uint32(ring + 1 - lower)
        side_a, side_b = np.uint32(following if lower else side), np.uint32(side if lower else following)
        ax, ay = corners[ring_a, side_a, 0], corners[ring_a, side_a, 1]
        bx, by = corners[ring_a, side_b, 0] - ax, corners[ring_a, side_b, 1] - ay
        cx, cy = corners[ring_c, side_a, 0] - ax, corners[ring_c, side_a, 1] - ay
        area = bx * cy - by * cx
        if not area < -1e-6:  # a back face, or one with a corner that the lens cannot see
            continue
        x0, x1 = int(ax + min(0.0, min(bx, cx)) + 1), int(ax + max(0.0, max(bx, cx)) + 1)
        y0, y1 = int(ay + min(0.0, min(by, cy)) + 1), int(ay + max(0.0, max(by, cy)) + 1)
        x0, y0, x1, y1 = max(x0, 0), max(y0, 0), min(x1, width), min(y1, height)
        if x0 >= x1 or y0 >= y1:
            continue
        b_x, b_y, c_x, c_y = cy / area, -cx / area, -by / area, bx / area  # slopes of b's and c's shares
        b_0, c_0 = -ax * b_x - ay * b_y, -ax * c_x - ay * c_y
        for k in range(3):
            light = corners[ring_a, side_a, 3]
            start = light if k == 2 else (side + lower) / SIDES if k else 1.0 * ring_a
            to_b = corners[ring_a, side_b, 3] - light if k == 2 else k * step / SIDES
            to_c = corners[ring_c, side_a, 3] - light if k == 2 else (1.0 - k) * step
            planes[triangle, 3 * k] = start + b_0 * to_b + c_0 * to_c
            planes[triangle, 3 * k + 1] = b_x * to_b + c_x * to_c
            planes[triangle, 3 * k + 2] = b_y * to_b + c_y * to_c
        az = corners[ring_a, side_a, 2]
        bz, cz = corners[ring_a, side_b, 2] - az, corners[ring_c, side_a, 2] - az
        for y in range(np.uint32(y0), np.uint32(y1)):
            b, c, x = b_0 + x0 * b_x + y * b_y, c_0 + x0 * c_x + y * c_y, np.uint64(x0)
            while x < np.uint64(x1):
                outside = int(min(min(b, c), 1 - b - c) * 1e7) >> 63
                entry = (int(az + b * bz + c * cz) << _TRIANGLE_BITS | triangle | outside) & _EMPTY
                entries[y, x] = min(entries[y, x], entry)
                b, c, x = b + b_x, c + c_x, x + np.uint64(1)


@kernel
def _resolve(
    entries: np.ndarray,
    planes: np.ndarray,
    parts: np.ndarray,
    middle_m: float,
    across: int,
    down: int,
    dimming: float,
    depth: np.ndarray,
    part: np.ndarray,
    surface: np.ndarray,
) -> None:
    """Read each sample's face. The figure shades itself where the z-buffer holds something nearer a step
    (`across`, `down`) towards the light, and less so a step to either side."""
    height, width = entries.shape
    aside = (abs(across) + abs(down) + 1) // 2
    for y in range(height):
        lit_row = np.uint32(min(max(y + down, 0), height - 1))
        for x in range(width):
            entry = entries[y, x]
            if entry == _EMPTY:
                depth[y, x], part[y, x], surface[y, x, 0] = np.inf, -1, -1
                continue
            face = np.uint32(entry & ((1 << _TRIANGLE_BITS) - 1))
            ring = face // np.uint32(2 * SIDES)
            depth[y, x], part[y, x] = middle_m + ((entry >> _TRIANGLE_BITS) - _MIDDLE) * _STEP_M, parts[ring]
            along = planes[face, 0] + planes[face, 1] * x + planes[face, 2] * y
            turn = planes[face, 3] + planes[face, 4] * x + planes[face, 5] * y
            surface[y, x, 0] = min(max(along, ring + 0.0), ring + 0.999)
            surface[y, x, 1] = min(max(turn, 0.0), 0.999)
            nearer = entry - _FOLD_ENTRIES
            light = planes[face, 6] + planes[face, 7] * x + planes[face, 8] * y
            light *= 1.05 - dimming * (
                entries[lit_row, np.uint32(min(max(x + across, 0), width - 1))] < nearer
            )
            beside = min(
                entries[y, np.uint32(max(x - aside, 0))], entries[y, np.uint32(min(x + aside, width - 1))]
            )
            surface[y, x, 2] = light * (1 - 0.22 * (beside < nearer - _FOLD_ENTRIES))
