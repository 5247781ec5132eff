"""Local binary patterns, gradient auto-correlations, and dGLAC, which joins the two. All are plain counts."""

import cv2
import numpy as np
from skimage.feature import local_binary_pattern

POINTS, RADIUS, ORIENTATIONS = 6, 2, 8
_INNER = np.s_[RADIUS:-RADIUS, RADIUS:-RADIUS]  # the pixels whose whole ring is in the image
_GLAC_STEPS = ((0, RADIUS), (RADIUS, RADIUS), (RADIUS, 0), (RADIUS, -RADIUS))  # rows, columns


def lbp(grey: np.ndarray) -> np.ndarray:
    """64 values: which points of the ring are at least as bright as its centre."""
    return np.bincount(_patterns(grey).ravel(), minlength=1 << POINTS)


def uniform_lbp(grey: np.ndarray) -> np.ndarray:
    """33 values: one for each pattern with at most two changes round the ring, and one for all the others."""
    return np.bincount(_patterns(grey, "nri_uniform").ravel(), minlength=POINTS * (POINTS - 1) + 3)


def improved_lbp(grey: np.ndarray) -> np.ndarray:
    """128 values: the ring's points and the centre, each against the mean of them all."""
    angles = 2 * np.pi * np.arange(POINTS) / POINTS
    offsets = [*(RADIUS * np.column_stack([np.cos(angles), -np.sin(angles)])), (0, 0)]
    height, width = grey[_INNER].shape
    x, y, levels = (grey.shape[1] - 1) / 2, (grey.shape[0] - 1) / 2, grey.astype(np.float32)
    points = np.array([cv2.getRectSubPix(levels, (width, height), (x + dx, y + dy)) for dx, dy in offsets])
    bits = points >= points.mean(axis=0) - 1e-3  # rounding must not decide a flat patch
    return np.bincount(np.packbits(bits, axis=0, bitorder="little").ravel(), minlength=2 << POINTS)


def glac0(grey: np.ndarray) -> np.ndarray:
    """8 values: gradient magnitude by signed orientation."""
    magnitude, bins, shares = _gradients(grey)
    return np.bincount(bins.ravel(), (magnitude * shares).ravel(), ORIENTATIONS)


def glac1(grey: np.ndarray) -> np.ndarray:
    """4 x 8 x 8 values: pairs of orientations at four displacements, weighed by the smaller magnitude."""
    magnitude, bins, shares = _gradients(grey)
    height, width = magnitude.shape
    histograms = []
    for down, right in _GLAC_STEPS:
        here = np.s_[..., : height - down, max(-right, 0) : width - max(right, 0)]
        there = np.s_[..., down:, max(right, 0) : width - max(-right, 0)]
        pairs = bins[here][:, None] * ORIENTATIONS + bins[there]
        votes = np.minimum(magnitude[here], magnitude[there]) * shares[here][:, None] * shares[there]
        histograms.append(np.bincount(pairs.ravel(), votes.ravel(), ORIENTATIONS**2))
    return np.concatenate(histograms)


def dglac(grey: np.ndarray) -> np.ndarray:
    """64 x 8 values: each pixel's pattern selects the histogram into which its gradient votes."""
    magnitude, bins, shares = _gradients(grey)
    slots = _patterns(grey) * ORIENTATIONS + bins
    return np.bincount(slots.ravel(), (magnitude * shares).ravel(), ORIENTATIONS << POINTS)


def _patterns(grey: np.ndarray, method: str = "default") -> np.ndarray:
    return local_binary_pattern(grey, POINTS, RADIUS, method)[_INNER].astype(np.intp)


def _gradients(grey: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Of the inner pixels: magnitudes (h, w), the two nearest orientations (2, h, w), and their shares."""
    down, right = (np.asarray(slope)[_INNER] for slope in np.gradient(grey.astype(np.float32)))
    position = np.arctan2(down, right) * np.float32(ORIENTATIONS / (2 * np.pi))
    lower = np.floor(position)
    bins = np.array([lower, lower + 1], np.intp) % ORIENTATIONS
    return np.hypot(down, right), bins, np.array([lower + 1 - position, position - lower])
