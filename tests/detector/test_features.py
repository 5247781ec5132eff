import numpy as np
import pytest
from passerby.detector.features import Pyramid, describe, hog, pyramid_of
from passerby.detector.features.cells import EXPAND
from scipy.ndimage import gaussian_filter, map_coordinates
from skimage import data, feature

WHOLE = np.array([[-0.5, -0.5, 1, 0, 0, 1]])


def smooth_planes(seed, shape=(96, 128)):
    noise = gaussian_filter(np.random.default_rng(seed).normal(size=(*shape, 2)), (1.5, 1.5, 0))
    return (128 + 250 * noise).clip(0, 255).astype(np.uint8)


def naive_cells(plane, grid, rows, columns):
    """Bilinear samples, arc tangents and linear votes, all in floating point."""
    down, along = np.mgrid[-1 : rows * 4 + 1, -1 : columns * 4 + 1] + 0.5
    x, y = (grid[axis] + along * grid[2 + axis] + down * grid[4 + axis] for axis in (0, 1))
    patch = map_coordinates(plane.astype(float), [y, x], order=1, mode="nearest")
    dx, dy = patch[1:-1, 2:] - patch[1:-1, :-2], patch[2:, 1:-1] - patch[:-2, 1:-1]
    apart = (np.degrees(np.arctan2(dy, dx))[..., None] - np.arange(0, 180, 30) + 90) % 180 - 90
    votes = 4 * np.hypot(dx, dy)[..., None] * (1 - np.abs(apart) / 30).clip(0)
    level = patch[1:-1, 1:-1].reshape(rows, 4, columns, 4).mean(axis=(1, 3))
    return votes.reshape(rows, 4, columns, 4, 6).sum(axis=(1, 3)), level


@pytest.mark.parametrize(
    "grid",
    [[20.3, 11.7, 1, 0, 0, 1], [60, 10, 0.7, 0.5, -0.5, 0.7], [90, 8, -1.2, 0, 0, 1.2], [-9, 80, 1, 0, 0, 1]],
    ids=["shifted", "turned", "mirrored", "over the edge"],
)
def test_cells_match_their_naive_twin(grid):
    planes = smooth_planes(0)
    cells = describe(Pyramid.of(planes), np.array([grid], float), 6)[0]
    for plane in (0, 1):
        votes, level = naive_cells(planes[..., plane], grid, 6, 7)
        ours = cells[..., 8 * plane : 8 * plane + 8]
        assert np.abs(EXPAND[ours[..., :6]] - votes).sum() < 0.09 * votes.sum()
        assert np.abs(EXPAND[ours[..., 6]] - votes.sum(axis=-1)).sum() < 0.05 * votes.sum()
        assert np.abs(ours[..., 7] - level).max() < 1.6


@pytest.mark.parametrize("orientation", range(6))
def test_a_ramp_votes_for_its_own_direction(orientation):
    y, x = np.mgrid[-16:16, -16:16]
    angle = np.radians(30 * orientation)
    ramp = (128 + 5 * (x * np.cos(angle) + y * np.sin(angle))).round().astype(np.uint8)
    votes = EXPAND[describe(Pyramid.of(ramp[..., None]), WHOLE, 8)[0, 3, 3, :6]]
    assert votes[orientation] > 0.85 * votes.sum()


def test_large_steps_read_a_smaller_level_at_the_same_place():
    y, x = np.mgrid[:128, :128]
    planes = np.dstack([x + 100 * (y % 2), y]).astype(np.uint8)
    cells = describe(Pyramid.of(planes), np.array([[15.5, 31.5, 4, 0, 0, 4]]), 3)[0, :, :3]
    assert np.abs(cells[0, :, 7] - (50 + np.array([23.5, 39.5, 55.5]))).max() <= 1.5
    assert np.abs(cells[:, 0, 15] - np.array([39.5, 55.5, 71.5])).max() <= 1.5


def test_levels_are_means_of_four():
    planes = np.random.default_rng(0).integers(0, 256, (37, 51, 2), dtype=np.uint8)
    expected = (planes[:36, :50].reshape(18, 2, 25, 2, 2).sum(axis=(1, 3)) + 2) // 4
    assert np.array_equal(Pyramid.of(planes).levels[1], expected)


def test_planes_match_their_naive_twin():
    rng = np.random.default_rng(0)
    image = rng.integers(0, 256, (40, 50, 3))
    plate = (
        (image + rng.normal(size=image.shape) * rng.uniform(0, 12, (40, 50, 1)) ** 2).clip(0, 255).astype(int)
    )
    b, g, r = (image - plate).transpose(2, 0, 1)
    far = ((abs(b + 2 * g + r) + 2 * abs(b - g) + 2 * abs(r - g)) // 4 - 3).clip(0)
    planes = pyramid_of(image.astype(np.uint8), plate.astype(np.uint8), 3).levels[0]
    assert np.array_equal(planes[..., 0], image @ (1, 5, 2) // 8)
    assert np.array_equal(planes[..., 1], np.min([8 * far, 4 * far + 48, far + 150], axis=0).clip(0, 255))


def test_hog_agrees_with_scikit_image():
    """It does not interpolate votes, so it counts in 36 narrow bins, which are shared out as ours are."""
    image = data.camera()[60:188, 180:308]
    narrow = feature.hog(image, 36, (8, 8), (2, 2), "L1", feature_vector=False)
    apart = (np.arange(2.5, 180, 5)[:, None] - np.arange(0, 180, 30) + 90) % 180 - 90
    blocks = (narrow @ (1 - np.abs(apart) / 30).clip(0)).reshape(-1, 24)
    blocks = np.minimum(blocks / np.linalg.norm(blocks, axis=1, keepdims=True), 0.3)
    blocks /= np.linalg.norm(blocks, axis=1, keepdims=True)
    ours = hog(image).reshape(-1, 24).astype(float)
    cosines = (ours * blocks).sum(axis=1) / np.linalg.norm(ours, axis=1)
    assert cosines.mean() > 0.98
    assert np.percentile(cosines, 5) > 0.9
