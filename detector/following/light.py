"""Changes of exposure, white balance and colour mode, as one affine map of colours."""

import numpy as np


def fit_colours(before: np.ndarray, after: np.ndarray) -> tuple[np.ndarray, float]:
    """The (3, 4) `cv2.transform` that takes most (n, 3) colours to their partners, and its median miss."""
    x = np.column_stack([before, np.full(len(before), 64)]).astype(np.float64)
    change = after - x[:, :3]
    unclipped = (np.maximum(before.max(axis=1), after.max(axis=1)) < 250) + 1e-3
    weights, fitted, miss = unclipped, np.zeros((4, 3)), 0.0
    for _ in range(4):
        weighted = x.T * weights
        # Colours that the samples do not cover are left as they are.
        fitted = np.linalg.solve(weighted @ x + np.eye(4) * 0.3 * weights.sum(), weighted @ change)
        misses = np.abs((x[:, :3] + x @ fitted).clip(0, 255) - after).sum(axis=1) / 3
        miss = float(np.partition(misses, len(misses) // 2)[len(misses) // 2])
        weights = unclipped / (1 + (misses / (miss + 0.5)) ** 2) ** 2
    return (fitted.T + np.eye(3, 4)) * (1, 1, 1, 64), miss
