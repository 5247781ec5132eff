import numpy as np
import pytest
from passerby.detector.boxes import overlaps
from passerby.detector.scanning.perspective import Perspective
from passerby.detector.scanning.plan import WindowPlan
from passerby.generator import Composer, Population
from passerby.scenes import Camera, InputError

CAMERAS = {
    "high": Camera.from_pose((480, 360), 6.2, 21, 40),
    "eye level": Camera.from_pose((480, 360), 1.5, 0, 60),
    "rolled": Camera.from_pose((480, 360), 5, 25, 45, roll_deg=30),
    "overhead fisheye": Camera.from_pose((480, 480), 3.5, 90, 140, fisheye=True),
}


@pytest.mark.parametrize("name", CAMERAS)
def test_windows_cover_rendered_people_and_place_them_on_the_ground(name):
    camera = CAMERAS[name]
    perspective = Perspective(camera)
    composer = Composer(camera, population=Population(children=0))
    frame = composer.compose(
        np.zeros((camera.height, camera.width, 3), np.uint8), np.random.default_rng(0), 40
    )
    inside = (frame.boxes[:, :2] > 0).all(axis=1) & (frame.boxes[:, 2:] < camera.size).all(axis=1)
    chosen = inside & (perspective.stance_of(frame.boxes).size > 36)
    people = perspective.stance_of(frame.boxes[chosen])
    windows = WindowPlan.for_camera(perspective, 34).windows
    assert chosen.sum() >= 5
    assert np.percentile(overlaps(people.usual_boxes(), windows.usual_boxes()).max(axis=1), 10) > 0.55
    misses = np.linalg.norm(perspective.ground(people) - frame.ground[chosen], axis=1)
    away = np.linalg.norm(camera.position - np.pad(frame.ground[chosen], ((0, 0), (0, 1))), axis=1)
    assert np.median(misses / away) < 0.08


@pytest.mark.parametrize("name", CAMERAS)
def test_the_table_puts_feet_where_the_lens_does(name):
    camera, feet = CAMERAS[name], np.array([[200.3, 300.1], [380, 340.7], [90, 330]])
    perspective = Perspective(camera)
    stance = perspective.stance_at(feet, 60)
    stance.feet[:], stance.size[:] = feet, perspective.size_at(feet)
    assert perspective.ground(stance) == pytest.approx(camera.ground(feet), abs=0.01)
    assert perspective.misfit(stance, 0.05).tolist() == [0, 0, 0]
    stance.size[:] *= 1.5
    assert perspective.misfit(stance, 0) == pytest.approx(np.log(1.5))


def test_offsets_lead_back_to_their_boxes():
    rng = np.random.default_rng(0)
    corners = rng.uniform(0, 300, (20, 2))
    boxes = np.hstack([corners, corners + rng.uniform(20, 90, (20, 2))])
    stance = Perspective(CAMERAS["rolled"]).stance_of(boxes + rng.normal(0, 3, boxes.shape))
    assert stance.boxes_at(stance.offsets_to(boxes)) == pytest.approx(boxes)


def test_usual_size_is_the_projected_height_in_a_level_view():
    camera, feet = CAMERAS["eye level"], np.array([[100.5, 230.2], [333, 340], [200, 100]])
    heights = np.nan_to_num(feet[:, 1] - camera.heads(feet)[:, 1])
    assert Perspective(camera).size_at(feet) == pytest.approx(heights, rel=0.02)


def test_feet_above_the_horizon_are_placed_by_size():
    camera = CAMERAS["eye level"]
    size = camera.lens.focal_px[1] * 1.719 / 20
    stance = Perspective(camera).stance_of(np.array([[233, 178 - size, 246, 178]]))
    assert Perspective(camera).ground(stance)[0] == pytest.approx([0, 20], abs=0.3)


def test_no_window_stands_off_the_walkable_ground():
    left_half = np.array([[1, 0]], np.uint8)
    windows = WindowPlan.for_camera(Perspective(CAMERAS["high"], left_half), 34).windows
    assert 230 < (windows.feet[:, 0] - windows.size / 10).max() <= 240


def test_a_camera_that_sees_no_ground_is_refused():
    with pytest.raises(InputError, match="sees no ground"):
        WindowPlan.for_camera(Perspective(Camera.from_pose((480, 360), 6, -60, 40)), 34)
