from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import cv2
import numpy as np
import pytest
from passerby.generator import CLUTTER, Ambience, Clip, Composer, Population
from passerby.generator.pictures import read_textures
from passerby.scenes import Camera, InputError
from scipy.spatial import cKDTree

rng = np.random.default_rng


def test_a_frame_depends_on_its_seed_alone_and_spares_the_background(camera, grey):
    composer = Composer(camera)
    with ThreadPoolExecutor(2) as pool:
        images = list(pool.map(lambda seed: composer.compose(grey, rng(seed)).image, [0, 0, 1]))
    assert np.array_equal(images[0], images[1]) and not np.array_equal(images[0], images[2])
    assert (grey == 140).all()


def test_the_box_is_tight_and_runs_from_the_feet_to_the_head(camera, grey, bare):
    frame = Composer(camera).draw(grey, bare([[0.5, 10]], phase=0.25), rng(0))
    x, y, width, height = cv2.boundingRect((frame.person == 0).view(np.uint8))
    assert frame.boxes[0] == pytest.approx([x, y, x + width, y + height], abs=1.2)
    assert frame.boxes[0, 1::2] == pytest.approx(camera.project([[0.5, 10, 1.72], [0.5, 10, 0]])[:, 1], abs=3)
    assert frame.visibility[0] == 1


def test_visibility_counts_other_people_the_frames_edge_and_occluders(camera, grey, bare):
    edge = camera.ground([319.5, 120])
    frame = Composer(camera).draw(grey, bare([[0, 10], [0, 10.8], edge], heading_deg=90), rng(0))
    assert frame.visibility[0] == 1 and frame.visibility[1] < 0.6 and 0.15 < frame.visibility[2] < 0.7
    wall = np.array([[0, 60], [319, 60], [319, 150], [0, 150]], float)
    behind, before = camera.ground([[100, 140], [220, 160]])
    frame = Composer(camera, occluders=[wall]).draw(grey, bare([behind, before]), rng(0))
    assert frame.visibility[0] < 0.1 and frame.visibility[1] == 1
    assert np.array_equal(frame.image[62:149, :150], grey[62:149, :150])


def test_people_keep_to_the_walkable_area_and_out_of_each_other(camera):
    walkable = np.zeros((240, 320), bool)
    walkable[120:200, :160] = True
    composer = Composer(camera, population=Population(crowds=0.5), walkable=walkable)
    for seed in range(4):
        crowd = composer.population.crowd(composer.places(), 200, rng(seed))
        x, y = camera.project(np.column_stack([crowd.ground, 0 * crowd.lift_m])).T
        assert 8 < len(x) < 200 and x.max() < 160 and y.min() > 119 and y.max() < 200
        mesh, _ = crowd.skin()
        body = ~mesh.tubes.optional[mesh.rings]
        pairs = cKDTree(mesh.centres[body]).query_pairs(0.04, output_type="ndarray")
        assert np.equal(*mesh.owners[body][pairs].T).all()


def test_silhouettes_are_flat_and_cast_no_shadow(camera, grey):
    frame = Composer(camera, population=Population(look="silhouette")).compose(
        grey, rng(0), 1, np.array([[160.0, 200]])
    )
    mask = (frame.person == 0).view(np.uint8)
    assert np.ptp(np.percentile(frame.image[cv2.erode(mask, np.ones((5, 5))) > 0], [10, 90])) == 0
    assert (frame.image[cv2.dilate(mask, np.ones((7, 7))) == 0] == 140).all()


def test_clothes_are_cut_from_the_users_textures(camera, grey, tmp_path):
    cv2.imwrite(str(tmp_path / "green.PNG"), np.full((20, 30, 3), (0, 200, 0), np.uint8))
    frame = Composer(camera, population=Population(textures=read_textures(tmp_path))).compose(grey, rng(0), 6)
    blue, green, red = np.median(frame.image[frame.person >= 0], axis=0)
    assert green > 2 * max(blue, red)
    (tmp_path / "torn.png").write_bytes(b"\x89PNG\r\n\x1a\n")
    with pytest.raises(InputError, match=r"torn\.png"):
        read_textures(tmp_path)


def test_nobody_is_a_valid_frame_and_a_camera_without_ground_is_refused(camera, grey):
    frame = Composer(camera).compose(grey, rng(0), 0)
    assert frame.boxes.shape == (0, 4) and np.array_equal(frame.image, grey)
    with pytest.raises(InputError, match="nobody fits"):
        Composer(Camera.from_pose((320, 240), 5, -40, 45)).compose(grey, rng(0))
    with pytest.raises(InputError, match="320x240"):
        Composer(camera).compose(grey[:100], rng(0))


@pytest.mark.parametrize("kind", CLUTTER)
def test_each_kind_of_clutter_shows(camera, kind):
    scene, composer = rng(0).integers(90, 160, (240, 320, 3), np.uint8), Composer(camera)
    now, later = (
        composer.clutter(scene, rng(1), 1, np.array([[160.0, 170]]), [kind], time_s) for time_s in (0, 0.5)
    )
    assert (cv2.absdiff(now, scene) > 10).sum() > 100
    still = kind in ("box", "board", "bin", "cone", "bollard", "pole", "signpost")
    assert np.array_equal(now, later) == still


def test_a_clips_people_walk_on_apart_and_any_frame_can_be_made_alone(camera, grey):
    clip = Clip.plan(Composer(camera, Ambience(noise=2)), grey, 40, fps=4, people=5)
    frames, steps = list(clip), []
    for before, after in pairwise(frames):
        _, old, new = np.intersect1d(before.identities, after.identities, return_indices=True)
        assert np.array_equal(before.heights_m[old], after.heights_m[new])
        steps += np.hypot(*(after.ground[new] - before.ground[old]).T).tolist()
        assert not cKDTree(after.ground).query_pairs(0.6)
    assert 0.2 < np.median(steps) < 0.45 and max(steps) < 0.8
    assert len({identity for frame in frames for identity in frame.identities}) > 5
    assert np.array_equal(next(clip.during(range(30, 31)).frames(range(30, 31))).image, frames[30].image)
