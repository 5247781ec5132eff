import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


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
