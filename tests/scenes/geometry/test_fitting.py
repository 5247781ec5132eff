import numpy as np
import pytest
from passerby.scenes import Camera, InputError, fit_camera, read_people, read_table

from ..samples import size_error, standing_people

SIZE = (768, 576)
VIEWS = {
    "high": Camera.from_pose(SIZE, 6.2, 21, 45),
    "level": Camera.from_pose(SIZE, 1.3, 1, 60),
    "rolled": Camera.from_pose(SIZE, 5, 25, 60, roll_deg=20),
    "steep": Camera.from_pose(SIZE, 7, 60, 70),
    "portrait": Camera.from_pose(SIZE[::-1], 4, 30, 45),
    "fisheye": Camera.from_pose((640, 640), 3.5, 90, 180, fisheye=True),
}


@pytest.mark.parametrize("view", VIEWS)
def test_twelve_rough_clicks_and_a_wrong_one(view):
    true, rng = VIEWS[view], np.random.default_rng(1)
    heads, feet = standing_people(true, 13, rng) + rng.normal(0, 2, (2, 13, 2))
    heads[0] += (60, -90)
    found = fit_camera(true.size, heads, feet)
    assert size_error(found, true) < 0.08
    assert found.approximate and found.lens.fisheye == true.lens.fisheye
    assert found.position[2] == pytest.approx(true.position[2], rel=0.15)


def test_box_centre_lines_invent_no_roll():
    true = VIEWS["high"]
    heads, feet = standing_people(true, 12, np.random.default_rng(2))
    heads[:, 0] = feet[:, 0]
    found = fit_camera(SIZE, heads, feet)
    assert abs(found.roll_deg) < 1
    np.testing.assert_allclose((feet - found.heads(feet))[:, 1], (feet - heads)[:, 1], rtol=0.03)


def test_what_is_known_is_kept():
    true = VIEWS["steep"]
    found = fit_camera(SIZE, *standing_people(true, 8, np.random.default_rng(3)), lens=true.lens, height_m=7)
    assert (found.lens, found.position[2]) == (true.lens, 7)
    assert found.tilt_deg == pytest.approx(60, abs=1)


def test_a_narrow_fisheye_has_to_be_declared():
    true = Camera.from_pose(SIZE, 4, 35, 70, fisheye=True)
    people = standing_people(true, 8, np.random.default_rng(0))
    assert not fit_camera(SIZE, *people).lens.fisheye
    assert fit_camera(SIZE, *people, fisheye=True).lens.fisheye


def test_size_error_tells_the_scatter():
    rng = np.random.default_rng(4)
    heads, feet = standing_people(VIEWS["high"], 300, rng)
    scattered = feet + (heads - feet) * rng.normal(1, 0.1, (300, 1))
    assert fit_camera(SIZE, scattered, feet).size_error == pytest.approx(0.1, abs=0.02)


def test_people_who_fit_no_camera():
    heads, feet = standing_people(VIEWS["high"], 12, np.random.default_rng(5))
    with pytest.raises(InputError, match="at least 4"):
        fit_camera(SIZE, heads[:3], feet[:3])
    with pytest.raises(InputError, match="swapped"):
        fit_camera(SIZE, feet, heads)
    with pytest.raises(InputError, match="no camera"):
        fit_camera(SIZE, *np.random.default_rng(0).uniform(0, 576, (2, 12, 2)))


@pytest.mark.parametrize(
    ("name", "size"), [("pets09-s2l2", SIZE), ("mot17-04", (1920, 1080)), ("mot17-09", (1920, 1080))]
)
def test_real_people_predict_the_heights_of_others(shared, name, size):
    camera = fit_camera(size, *read_people(shared / "scenes" / name / "people.csv"))
    rows = read_table(shared / "scenes" / name / "labels.txt").numbers(range(2, 7))
    x, y, width, height, _ = rows[rows[:, 4] > 0].T
    predicted = y + height - camera.heads(np.c_[x + width / 2, y + height])[:, 1]
    assert np.median(np.abs(predicted / height - 1)) < 0.06
