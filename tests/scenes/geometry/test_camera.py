import json

import cv2
import numpy as np
import pytest
from passerby.scenes import Camera, InputError, Lens
from passerby.scenes.geometry.areas import check_sees_people, inside, pixel_grid, rescaled

MATRIX = np.array([[500, 0, 310], [0, 520, 250], [0, 0, 1.0]])
LENSES = [
    ((), False),
    ((-0.3, 0.1, 0.002, -0.003, 0.01), False),
    ((0.4, 0.05, 0, 0, 0, 0.7, 0.1, 0.01), False),
    ((0, 0, 0, 0), True),
    ((-0.03, 0.01, -0.002, 0.0003), True),
]


def camera_with(distortion, fisheye):
    return Camera.mounted(Lens((640, 480), (500, 520), (310, 250), distortion, fisheye), 5, 40, 7)


@pytest.mark.parametrize(("distortion", "fisheye"), LENSES)
def test_projection_agrees_with_opencv(distortion, fisheye):
    camera = camera_with(distortion, fisheye)
    points = np.random.default_rng(0).uniform((-3, 3, 0), (3, 12, 2), (200, 1, 3))
    pose = cv2.Rodrigues(camera.rotation)[0], -camera.rotation @ camera.position
    oracle = cv2.fisheye.projectPoints if fisheye else cv2.projectPoints
    expected = oracle(points, *pose, MATRIX, np.array(distortion or (0, 0, 0, 0), float))[0]
    np.testing.assert_allclose(camera.project(points), expected, atol=1e-6)


@pytest.mark.parametrize(("distortion", "fisheye"), LENSES)
def test_ground_inverts_projection(distortion, fisheye):
    camera, pixels = camera_with(distortion, fisheye), pixel_grid((640, 480), 15)
    places = camera.ground(pixels, z=1.0)
    np.testing.assert_allclose(camera.project(np.c_[places, np.ones(len(places))]), pixels, atol=1e-3)


def test_pose_worked_by_hand():
    camera = Camera.from_pose((101, 101), 4, 45, 90)
    np.testing.assert_allclose(camera.ground([50, 50]), [0, 4], atol=1e-9)
    np.testing.assert_allclose(camera.project([[0, 0, 0], [32**0.5, 4, 0]]), [[50, 100.5], [100.5, 50]])
    rolled = Camera.from_pose((101, 101), 4, 10, 90, roll_deg=20)
    left, right = rolled.project([[-1, 10, 4], [1, 10, 4]])
    assert right[1] < left[1]
    assert (rolled.tilt_deg, rolled.roll_deg, rolled.lens.fov_deg) == pytest.approx((10, 20, 90))


def test_what_cannot_be_seen_is_nan():
    level = Camera.from_pose((640, 480), 2, 0, 60, distortion=(-0.3,))
    assert np.isnan(level.ground([320, 100])).all()
    assert np.isnan(level.project([0, -5, 2])).all()
    assert np.isnan(level.project([9, 5, 2])).all()  # the polynomial alone would fold this into the frame


def test_a_fisheye_sees_past_its_own_plane():
    camera = Camera.from_pose((401, 401), 3, 90, 200, fisheye=True)
    above_the_horizon = [10, 0, 3 + 10 * np.tan(np.radians(10))]
    np.testing.assert_allclose(camera.project(above_the_horizon), [400.5, 200])


def test_a_squeezed_stream_sees_the_same_places():
    camera, pixels = camera_with(*LENSES[1]), pixel_grid((640, 480), 5)
    squeezed = rescaled(pixels, (640, 480), (352, 120))
    np.testing.assert_allclose(camera.resized((352, 120)).ground(squeezed), camera.ground(pixels))
    np.testing.assert_allclose(rescaled([-0.5, 479.5], (640, 480), (352, 120)), [-0.5, 119.5])


def test_a_camera_survives_json():
    camera = camera_with(*LENSES[4])
    assert Camera.from_dict(json.loads(json.dumps(camera.to_dict()))) == camera != camera_with(*LENSES[3])


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"size": [10**6, 10]}, "past the limit"),
        ({"focal_px": [0, 1]}, "positive"),
        ({"centre_px": [float("nan"), 1]}, "not a number"),
        ({"rotation": [[1, 0, 0], [0, 1, 0], [0, 0, -1]]}, "not a rotation"),
        ({"position_m": [0, 0, -1]}, "above the ground"),
        ({"position_m": "up"}, "malformed"),
    ],
)
def test_a_bad_camera_is_refused(change, cause):
    with pytest.raises(InputError, match=cause):
        Camera.from_dict(camera_with((), False).to_dict() | change)


def test_a_camera_must_see_people():
    with pytest.raises(InputError, match="sees no ground"):
        check_sees_people(Camera.from_pose((640, 480), 4, -40, 60))
    with pytest.raises(InputError, match="in metres"):
        check_sees_people(Camera.from_pose((640, 480), 4000, 30, 60))


def test_inside_any_polygon():
    triangle = np.array([[0, 0], [10, 0], [0, 10]])
    found = inside([triangle, triangle + 20], [[1, 1], [9, 9], [21, 21], [0, 5]])
    assert found.tolist() == [True, False, True, True]
