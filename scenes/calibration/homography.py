"""The cameras that a bare ground homography could belong to."""

from collections.abc import Sequence

import numpy as np

from ..geometry.areas import pixel_grid
from ..geometry.lens import Lens

_WORST_SHEAR = 0.25


def poses_from_homography(
    homography: np.ndarray, lenses: Sequence[Lens]
) -> list[tuple[Lens, np.ndarray, np.ndarray]]:
    """(lens, rotation, translation) for each way round that the matrix can be read, the likelier first.

    The right lens is the one of `lenses` that makes the ground's two axes square and equally long.
    """
    found = []
    for to_pixels in (homography, np.linalg.inv(homography)):
        columns = [np.linalg.solve(_matrix(lens), to_pixels) for lens in lenses]
        shears = [np.log(np.linalg.cond(column[:, :2])) for column in columns]
        # From straight above every lens fits, so a usual one is slightly preferred.
        best = int(np.argmin(np.add(shears, [0.01 * np.log(lens.fov_deg / 55) ** 2 for lens in lenses])))
        if not shears[best] < _WORST_SHEAR:
            continue
        lens, column = lenses[best], columns[best]
        left, scales, right = np.linalg.svd(column[:, :2], full_matrices=False)
        axes, translation = left @ right, column[:, 2] / scales.mean()
        normal = np.cross(*axes.T)
        # The matrix's sign is free: take the one that puts the bottom of the picture on the ground.
        down = normal * np.sign(normal @ translation)
        bottom = lens.rays(pixel_grid(lens.size, 5)[-10:])
        sign = 1 if np.nansum(bottom @ down) > 0 else -1
        askew = abs(down[0]) / max(abs(down[1]), 0.5)
        found.append(
            (shears[best] + 0.3 * askew, lens, np.column_stack([sign * axes, normal]), sign * translation)
        )
    return [pose[1:] for pose in sorted(found, key=lambda pose: pose[0])]


def _matrix(lens: Lens) -> np.ndarray:
    (fx, fy), (cx, cy) = lens.focal_px, lens.centre_px
    return np.array([[fx, 0, cx], [0, fy, cy], [0, 0, 1]])
