import numpy as np
import pytest
from passerby.generator import Crowd, Gaits, People
from passerby.scenes import Camera


@pytest.fixture(scope="session")
def camera():
    return Camera.from_pose((320, 240), 5, 25, 45)


@pytest.fixture
def grey(camera):
    return np.full((camera.height, camera.width, 3), 140, np.uint8)


@pytest.fixture(scope="session")
def bare():
    """Bare bodies at the given places, in the table's walk unless a pose is given."""

    def make(ground, heading_deg=0.0, phase=0.0, height_m=1.72, pose=None):
        ground = np.array(ground, float)
        ones = np.ones(len(ground))
        walk, lift = Gaits.natural(len(ground)).pose(phase * ones)
        return Crowd(
            People.plain(height_m * ones), walk if pose is None else pose, ground, heading_deg * ones, lift
        )

    return make
