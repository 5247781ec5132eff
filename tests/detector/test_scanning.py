import numpy as np
import pytest
from passerby.detector.boosting import REJECTED
from passerby.detector.boxes import overlaps
from passerby.detector.features import Pyramid, describe, pyramid_of
from passerby.detector.following.background import Background, distance
from passerby.detector.following.light import fit_colours
from passerby.detector.following.tracks import Tracks
from passerby.detector.model import Model
from passerby.detector.scanning.changes import Changes
from passerby.detector.scanning.perspective import Perspective
from passerby.detector.scanning.plan import WindowPlan
from passerby.detector.scanning.scanner import Scanner
from passerby.detector.scanning.suppression import leaders, suppress
from passerby.detector.scanning.sweep import Atlas, Sweep
from passerby.detector.scanning.window import COARSE
from pycocotools import mask

NOBODY = np.zeros((0, 4))


@pytest.fixture(scope="module")
def model(model_path):
    return Model.load(model_path)


@pytest.fixture(scope="module")
def plan(model):
    return WindowPlan.for_camera(Perspective(model.camera), model.smallest)


def random_boxes(count):
    rng = np.random.default_rng(0)
    corners = rng.uniform(0, 100, (count, 2))
    return np.hstack([corners, corners + rng.uniform(20, 50, (count, 2))]), rng.normal(size=count)


def test_overlaps_agree_with_pycocotools():
    boxes, _ = random_boxes(30)
    sized = np.hstack([boxes[:, :2], boxes[:, 2:] - boxes[:, :2]])
    assert overlaps(boxes, boxes) == pytest.approx(mask.iou(sized, sized, [0] * 30))


@pytest.mark.parametrize("most", [5, 200])
def test_leaders_match_their_naive_twin(most):
    boxes, scores = random_boxes(200)
    shared, kept, follows = overlaps(boxes, boxes), [], np.full(200, -1)
    for i in np.argsort(-scores):
        if kept and shared[i, kept].max() > 0.4:
            follows[i] = shared[i, kept].argmax()
        elif len(kept) < most:
            follows[i] = len(kept)
            kept.append(i)
    assert [each.tolist() for each in leaders(boxes, scores, 0.4, most)] == [kept, follows.tolist()]


def test_a_box_inside_a_sure_one_loses_and_a_twin_goes():
    boxes = np.array([[0, 0, 40, 100], [1, 1, 41, 101], [10, 10, 20, 35], [200, 0, 240, 100.0]])
    kept, scores = suppress(boxes, np.array([30, 9, 4, 3.0]))
    assert kept.tolist() == [0, 2, 3]
    assert scores == pytest.approx([30, 2, 3], abs=1e-3)


def test_a_window_in_the_atlas_is_that_window_described_alone(model, plan):
    pyramid = pyramid_of(model.plates[0], np.roll(model.plates[0], 3, 0).copy(), 0)
    atlas = Atlas(plan, "novelty")
    atlas.update(pyramid)
    chosen = np.arange(0, len(plan.corners), 97)
    tiles = plan.window_tiles[chosen, 0]
    grids = plan.grids[tiles]
    cells = plan.corners[chosen] - plan.slots[tiles] * (4, 7)
    grids[:, :2] += 4 * (cells[:, 1:] * grids[:, 2:4] + cells[:, :1] * grids[:, 4:])
    middles = grids[:, :2] + 2 * (COARSE.columns * grids[:, 2:4] + COARSE.rows * grids[:, 4:])
    assert middles == pytest.approx(plan.windows.centre[chosen], abs=1e-6)
    alone = describe(pyramid, grids, COARSE.rows)[:, :, : COARSE.columns].reshape(len(chosen), -1)
    assert np.abs(atlas.windows(chosen).astype(int) - alone).mean() < 0.3
    places = atlas.origins[chosen, None] + atlas.offsets
    assert np.array_equal(atlas.windows(chosen), atlas.features.ravel()[places])


def test_box_regression_matches_a_matrix_product(model):
    features = np.random.default_rng(0).integers(0, 60, (9, model.fine.slopes[0].size), dtype=np.uint8)
    expected = features @ model.fine.slopes.reshape(4, -1).T + model.fine.intercepts
    assert model.fine.offsets(features) == pytest.approx(expected.clip(-0.6, 0.6), abs=1e-4)


def test_small_changes_add_up_and_others_are_left_alone():
    planes = np.zeros((64, 128, 2), np.uint8)
    changes = Changes((128, 64), np.array([[0, 0, 40, 40], [80, 0, 120, 40.0]]), np.array([0.1, 0.1]))
    assert changes.stale(Pyramid.of(planes)).all()
    changes.renew(np.arange(2))
    verdicts = []
    for _ in range(6):  # six of the hundred blocks fade in, too slowly to notice from one frame to the next
        planes[:8, :12, 0] += 4
        verdicts.append(changes.stale(Pyramid.of(planes)).tolist())
    assert verdicts == [[False, False]] * 5 + [[True, False]]


def test_kept_scores_agree_with_scanning_afresh(model, plan, plaza_clip):
    running, fresh = (Scanner(plan, model.coarse, model.fine, "novelty") for _ in range(2))
    sweep, rescored, agreement = Sweep(plan, model.coarse, "novelty"), [], []
    for frame in plaza_clip.frames(range(60, 72)):
        pyramid = pyramid_of(frame.image, model.plates[0], 2)
        rescored.append(len(sweep.update(pyramid)))
        (boxes, scores), (wanted, sure) = running.scan(pyramid), fresh.scan_afresh(pyramid)
        agreement += overlaps(wanted[sure > 5], boxes[scores > 2]).max(axis=1).tolist()
        agreement += overlaps(boxes[scores > 5], wanted[sure > 2]).max(axis=1).tolist()
        assert (running.sweep.scores[fresh.sweep.scores > 3] > REJECTED).all()
    assert min(agreement) > 0.5 and np.percentile(agreement, 20) > 0.9
    assert np.mean(np.greater(agreement, 0.7)) > 0.98
    assert rescored[0] == len(plan.corners) > 2 * max(rescored[1:])
    assert len(sweep.update(pyramid)) == 0


def test_a_walker_hidden_for_a_moment_is_carried_on_and_then_dropped():
    tracks, box = Tracks((640, 480)), np.array([[100, 100, 140, 200.0]])
    for step in range(10):
        tracks.follow(np.add(box, (5 * step, 0, 5 * step, 0)), np.array([12.0]), 0.1)
    boxes, scores = tracks.follow(NOBODY, np.zeros(0), 0.1)
    assert boxes == pytest.approx(np.add(box, (50, 0, 50, 0)), abs=1)
    assert scores == pytest.approx([-6 + 18 * np.exp(-0.1 / 0.4)])
    assert [len(tracks.follow(NOBODY, np.zeros(0), 0.5)[0]) for _ in range(4)][-1] == 0


def test_frames_far_apart_are_judged_alone():
    tracks, box = Tracks((640, 480)), np.array([[100, 100, 140, 200.0]])
    tracks.follow(box, np.array([12.0]), 1.0)
    boxes, scores = tracks.follow(box + 5, np.array([1.0]), 1.0)
    assert (boxes.tolist(), scores.tolist()) == ((box + 5).tolist(), [1.0])


def test_a_change_of_colours_is_found_despite_people():
    rng = np.random.default_rng(0)
    before = rng.integers(20, 180, (700, 3))
    after = (before * (1.3, 1.2, 0.8) + 5).round()
    after[:200] = rng.integers(0, 250, (200, 3))
    matrix, _ = fit_colours(before, after)
    assert matrix[:, :3] == pytest.approx(np.diag([1.3, 1.2, 0.8]), abs=0.01)


def test_the_distance_of_colours_is_their_median_difference():
    a, b = np.random.default_rng(0).integers(0, 256, (2, 101, 3), np.uint8)
    assert distance(a, b) == pytest.approx(np.median(np.abs(a.astype(int) - b).mean(axis=1)))


def test_the_plate_takes_in_furniture_but_not_people(model):
    background, image = Background(model.plates), model.plates[0].copy()
    image[100:160, 100:120] = image[200:260, 300:320] = 255 - image[100:160, 100:120]
    for step in range(70):
        pyramid = pyramid_of(image, background.plate, 0)
        background.learn(image, pyramid, np.array([[100, 100, 120, 160.0]]), 1.0)
        if step == 0:
            wanted = (image.astype(int) - model.plates[0]).clip(-4, 4)[200:260, 300:320]
            assert np.array_equal((background.plate.astype(int) - model.plates[0])[200:260, 300:320], wanted)
    assert np.array_equal(background.plate[200:], image[200:])
    assert np.array_equal(background.plate[:180], model.plates[0, :180])
