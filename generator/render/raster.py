"""The default back end: a z-buffer in Numba, which needs no GL."""

from collections.abc import Iterator

import numpy as np

from ...scenes.kernels import kernel
from ..body.tubes import SIDES
from .shot import Shot, Sprite


def render(shot: Shot, texture: np.ndarray) -> Iterator[Sprite]:
    mesh = shot.mesh
    shade = shot.light.shade(mesh.normals) * mesh.tubes.openness[mesh.rings]
    joined, parts = mesh.tubes.joined[mesh.rings], mesh.tubes.parts[mesh.rings, 0]
    away = mesh.vertices.reshape(-1, 3) - shot.camera.position
    distances = np.sqrt(np.einsum("ij,ij->i", away, away)).reshape(-1, SIDES)
    for figure, (left, top), (width, height), samples in shot.windows():
        shape = (height * samples, width * samples)
        depth, surface = np.full(shape, np.inf, np.float32), np.empty((*shape, 2), np.float32)
        first, end = mesh.starts[figure : figure + 2].tolist()
        rasterise(shot.pixels, distances, joined, first, end, left, top, samples, depth, surface)
        colour, part = np.zeros((*shape, 4), np.uint8), np.full(shape, -1, np.int8)
        colour_in(depth, surface, first, shade, parts, texture, colour, part)
        yield Sprite(figure, (left, top), samples, colour, depth, part)


@kernel
def rasterise(pixels, distances, joined, first, end, left, top, samples, depth, surface):
    """Keep the nearest front face of rings `first` to `end` at each sample: its distance in `depth`, and in
    `surface` the fractional ring (counted from `first`) and side. A triangle is a pixel or a few across,
    so nothing is corrected for perspective."""
    height, width = depth.shape
    shift_x, shift_y = (0.5 - left) * samples - 0.5, (0.5 - top) * samples - 0.5
    for ring in range(first, end):
        if not joined[ring]:
            continue
        for triangle in range(2 * SIDES):
            # Corner a has the right angle; b is its neighbour on the same ring, and c that on the other.
            side, lower = triangle >> 1, triangle & 1
            step, following = 1 - 2 * lower, side + 1 if side + 1 < SIDES else 0
            ring_a, side_a, side_b = ring + lower, following if lower else side, side if lower else following
            ax, ay = pixels[ring_a, side_a, 0] * samples, pixels[ring_a, side_a, 1] * samples
            bx, by = pixels[ring_a, side_b, 0] * samples - ax, pixels[ring_a, side_b, 1] * samples - ay
            cx = pixels[ring_a + step, side_a, 0] * samples - ax
            cy = pixels[ring_a + step, side_a, 1] * samples - ay
            area = bx * cy - by * cx
            if not area < -1e-9:  # a back face, or one with a corner that the lens cannot see
                continue
            ax, ay = ax + shift_x, ay + shift_y
            x0, x1 = (
                max(ax + min(0.0, min(bx, cx)) + 1, 0.0),
                min(ax + max(0.0, max(bx, cx)) + 1, 1.0 * width),
            )
            y0, y1 = (
                max(ay + min(0.0, min(by, cy)) + 1, 0.0),
                min(ay + max(0.0, max(by, cy)) + 1, 1.0 * height),
            )
            if x0 >= x1 or y0 >= y1:
                continue
            az = distances[ring_a, side_a]
            bz, cz = distances[ring_a, side_b] - az, distances[ring_a + step, side_a] - az
            bx, by, cx, cy = bx / area, by / area, cx / area, cy / area
            for y in range(np.uint32(y0), np.uint32(y1)):
                for x in range(np.uint32(x0), np.uint32(x1)):
                    b, c = (x - ax) * cy - (y - ay) * cx, (y - ay) * bx - (x - ax) * by
                    if (b >= -1e-6) & (c >= -1e-6) & (b + c <= 1.000001):
                        z = az + b * bz + c * cz
                        if z < depth[y, x]:
                            depth[y, x] = z
                            surface[y, x, 0] = ring_a - first + step * (0.001 + 0.998 * c)
                            surface[y, x, 1] = side + lower + step * (0.001 + 0.998 * b)


@kernel
def colour_in(depth, surface, first, shade, parts, texture, colour, part):
    """Texture and light each sample that `rasterise` covered, both filtered bilinearly."""
    rows, columns = texture.shape[:2]
    detail = rows // len(parts)
    for y in range(depth.shape[0]):
        for x in range(depth.shape[1]):
            if depth[y, x] > 1e30:
                continue
            along, around = first + np.float64(surface[y, x, 0]), np.float64(surface[y, x, 1])
            ring, side = np.uint32(along), np.uint32(around)
            below, following = np.uint32(ring + 1), np.uint32(side + 1 if side + 1 < SIDES else 0)
            upper = shade[ring, side] + (shade[ring, following] - shade[ring, side]) * (around - side)
            lower = shade[below, side] + (shade[below, following] - shade[below, side]) * (around - side)
            light = upper + (lower - upper) * (along - ring)

            v, u = max(along * detail - 0.5, 0.0), max(around * (columns / SIDES) - 0.5, 0.0)
            v0, u0 = np.uint32(v), np.uint32(u)
            v1, u1 = np.uint32(v0 + 1), np.uint32(u0 + 1 if u0 + 1 < columns else 0)
            down, right = (v - v0) * light, u - u0
            w11 = down * right
            w10, w01 = down - w11, light * right - w11
            w00 = light - down - w01
            for k in range(3):
                value = w00 * texture[v0, u0, k] + w01 * texture[v0, u1, k]
                value += w10 * texture[v1, u0, k] + w11 * texture[v1, u1, k]
                colour[y, x, k] = int(min(value + 0.5, 255.0))
            colour[y, x, 3] = 255
            part[y, x] = parts[ring]
