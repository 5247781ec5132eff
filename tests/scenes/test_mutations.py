"""Every reader, fed damaged files, gives a result or an InputError: no other error, and no stray warning."""

import random
import re

import cv2
import numpy as np
import pytest
from passerby.scenes import CameraSpec, Footage, InputError, Scene, read_people

from .calibration import examples
from .samples import numbered_frames, standing_people, write_video
from .test_scene import TEXT
from .test_tables import CLEAN, EUROPEAN

pytestmark = pytest.mark.filterwarnings("error", "ignore::passerby.scenes.InputWarning")
ROUNDS = 100
WORDS = [
    *b"0 -1 1e308 1e-320 nan inf 99999999999999999999999".split(),
    *b'[] {} [[ " , ; : < & *a \\ \xff \x00 true ""'.split(),
    b"",
    b"\n",
]


def mutations(data, rounds=ROUNDS):
    rng = random.Random(len(data))
    for _ in range(rounds):
        changed = bytearray(data)
        for _ in range(rng.randint(1, 3)):
            start = rng.randrange(len(changed) + 1)
            end = start + rng.choice([1, 4, 30, len(data)])
            numbers = [found.span() for found in re.finditer(rb"[-0-9.]+", changed[:2000])]
            if numbers and rng.random() < 0.5:
                start, end = rng.choice(numbers)
            changed[start:end] = rng.choice(
                [rng.choice(WORDS)] * 3 + [changed[start:end] * 2, rng.randbytes(min(end - start, 30))]
            )
        yield bytes(changed)


def survive(path, data, read, rounds=ROUNDS):
    refused = 0
    for changed in mutations(data, rounds):
        path.write_bytes(changed)
        try:
            read(path)
        except InputError as error:
            assert path.parent.name in str(error) and str(error).count("\n") <= 1
            refused += 1
    assert refused


@pytest.mark.parametrize("kind", ["tsai", "ci", "opencv", "xml", "ros", "homography"])
def test_calibrations(tmp_path, kind):
    text = examples.opencv(".xml") if kind == "xml" else getattr(examples, kind)()
    options = {"ros": {"height": 5, "tilt": 25}, "homography": {"fov": 49}}.get(kind, {})
    people = standing_people(examples.CAMERA, 6, np.random.default_rng(0))

    def read(path):
        camera = CameraSpec(calibration=path, **options).solve(examples.SIZE, lambda _: people)
        assert np.isfinite(camera.position).all()

    survive(tmp_path / "camera", text.encode(), read)


@pytest.mark.parametrize("text", [CLEAN, EUROPEAN])
def test_tables(tmp_path, text):
    def read(path):
        assert np.isfinite(read_people(path)).all()

    survive(tmp_path / "people.csv", text.encode(), read)


def test_scene_files(tmp_path):
    (tmp_path / "clips").mkdir()
    write_video(tmp_path / "clips/gate.mp4", numbered_frames(1))
    survive(tmp_path / "gate.toml", TEXT.encode(), Scene.load)


@pytest.mark.parametrize(
    "name", ["clip.mp4", "clip.mkv", "clip.avi", "clip.ts", "image.png", "image.jpg", "image.tif"]
)
def test_footage(tmp_path, name):
    path, frames = tmp_path / name, numbered_frames(8, (32, 16))
    cv2.imwrite(str(path), frames[0]) if "image" in name else write_video(path, frames)

    def read(path):
        footage = Footage.open(path)
        assert all(frame.image.shape[2] == 3 for frame in footage.frames())
        assert footage.read(footage.spread(3), (8, 8)).shape[1:] == (8, 8, 3)

    survive(path, path.read_bytes(), read, ROUNDS // 3)
