import os
import shutil
import signal
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

# A run started in the background inherits an ignored Ctrl-C, and tests that press it would wait for ever.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def require():
    """Skip a test for want of something optional, but fail it in CI, which has everything."""

    def check(present, reason):
        if not present:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)

    return check


@pytest.fixture(scope="session")
def shared(require):
    folder = Path(__file__).parents[2] / "shared"
    require(folder.is_dir(), "needs the public data sets in ../shared")
    return folder


@pytest.fixture
def rtsp(require, tmp_path_factory):
    """A running RTSP server on 127.0.0.1."""
    from .scenes.rtsp_server import RtspServer

    program = shutil.which("mediamtx")
    require(program, "needs mediamtx on the PATH")
    server = RtspServer(program, tmp_path_factory.mktemp("rtsp"))
    server.start()
    yield server
    server.close()


@pytest.fixture(scope="session")
def plaza_clip():
    """A generated clip: the first 60 frames are the footage of `plaza`, and the rest are for testing."""
    from passerby.generator import Clip
    from passerby.scenes import Camera

    return Clip.on_plaza(90, seed=1, fps=5, people=5, camera=Camera.from_pose((480, 360), 6.2, 21, 40))


@pytest.fixture(scope="session")
def plaza(plaza_clip, tmp_path_factory):
    import cv2
    from passerby.scenes import Scene

    folder = tmp_path_factory.mktemp("plaza")
    for number, frame in enumerate(plaza_clip.frames(range(60))):
        cv2.imwrite(str(folder / f"{number}.jpg"), frame.image)
    return Scene((folder,), plaza_clip.camera)


@pytest.fixture(scope="session")
def model_path(plaza, tmp_path_factory):
    from passerby.detector import TrainingSettings, train

    path = tmp_path_factory.mktemp("model") / "plaza.npz"
    train(plaza, TrainingSettings(effort=0.25)).save(path)
    return path
