import cv2
import numpy as np
import pytest


@pytest.fixture
def stripes():
    """Write noisy pictures of upright or level stripes into a folder."""
    rng = np.random.default_rng(0)

    def write(folder, upright, names, shape=(32, 32)):
        folder.mkdir(parents=True, exist_ok=True)
        for name in names:
            waves = np.sin(np.indices(shape)[int(upright)] / 1.5 + rng.uniform(0, 6))
            cv2.imwrite(
                folder / name, (128 + 70 * waves + rng.normal(0, 12, shape)).clip(0, 255).astype(np.uint8)
            )

    return write
