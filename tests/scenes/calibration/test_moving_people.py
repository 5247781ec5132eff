import numpy as np
import pytest
from passerby.scenes import Camera, Footage, InputError, estimate_camera, read_camera, read_people

from ..samples import size_error, street, texture, write_video

SIZE = (400, 304)
HIGH = Camera.from_pose(SIZE, 6, 24, 45)


def estimate(folder, frames):
    return estimate_camera([Footage.open(write_video(folder / "clip.mp4", frames, preset="ultrafast"))])


@pytest.mark.parametrize(
    "true",
    [
        HIGH,
        Camera.from_pose(SIZE, 5, 30, 55, roll_deg=20),
        Camera.from_pose((400, 400), 3.5, 90, 160, fisheye=True),
    ],
    ids=["high", "rolled", "fisheye"],
)
def test_moving_shapes_give_the_camera(tmp_path, true):
    found = estimate(tmp_path, street(true))
    assert size_error(found, true) < 0.15
    assert found.approximate and 0.02 <= found.size_error < 0.15


def test_frames_at_hand_are_used_first(tmp_path):
    empty = Footage.open(write_video(tmp_path / "clip.mp4", street(HIGH, 2, people=0)))
    assert size_error(estimate_camera([empty], frames=[street(HIGH.resized((500, 380)))]), HIGH) < 0.15


def test_an_empty_street_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"(?s)too few people.*passerby mark"):
        estimate(tmp_path, street(HIGH, people=0))


def test_traffic_is_not_people(tmp_path):
    frames, rng = street(HIGH, people=0), np.random.default_rng(0)
    for frame in frames:
        for x, y in rng.integers((10, 60), (300, 250), (3, 2)):
            frame[y : y + y // 9 + 6, x : x + y // 4 + 14] = 40
    with pytest.raises(InputError, match="too few people"):
        estimate(tmp_path, frames)


def test_a_panning_camera_is_refused(tmp_path):
    wide = texture((800, 304))
    with pytest.raises(InputError, match="the camera moves"):
        estimate(tmp_path, [wide[:, 4 * index : 4 * index + 400] for index in range(24)])


def test_a_real_crowd_agrees_with_the_published_calibration(shared):
    folder = shared / "scenes/pets09-s2l2"
    found = estimate_camera([Footage.open(folder / "train.mp4")])
    heads, feet = read_people(folder / "people.csv")
    assert np.median(np.abs((feet - found.heads(feet))[:, 1] / (feet - heads)[:, 1] - 1)) < 0.05
    assert found.tilt_deg == pytest.approx(read_camera(folder / "camera.xml").tilt_deg, abs=3)
