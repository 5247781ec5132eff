from dataclasses import replace

import cv2
import numpy as np
import pytest
from passerby.detector import TrainingSettings, fit, train
from passerby.detector.boxes import overlaps
from passerby.detector.training.lessons import bags_of
from passerby.detector.training.takes import Take
from passerby.generator import Ambience
from passerby.scenes import Camera, InputError, Scene

BRIEF = TrainingSettings(effort=0.05)


def recall(detector, frames, change=lambda image: image):
    found = []
    for frame in frames:
        boxes = detector.detect(change(frame.image)).boxes
        found += list(overlaps(frame.boxes[frame.visibility > 0.8], boxes).max(axis=1, initial=0) > 0.5)
    return np.mean(found)


def test_a_seed_gives_the_same_bytes_on_any_number_of_threads(plaza, tmp_path):
    files = []
    for seed, threads in ((0, 1), (0, 2), (1, 2)):
        train(plaza, BRIEF.model_copy(update={"seed": seed}), threads).save(tmp_path / "model.npz")
        files.append((tmp_path / "model.npz").read_bytes())
    assert files[0] == files[1] != files[2]


def test_the_paper_preset_learns_tables_and_finds_people(plaza, plaza_clip):
    done = []
    run = fit(
        plaza, TrainingSettings.preset("paper", effort=0.1), progress=lambda _, share: done.append(share)
    )
    nodes = run.detector.model.fine.classifier.nodes
    assert (nodes[..., 0] == nodes[:, :1, 0]).all()
    assert run.losses[-1] < run.losses[0]
    assert done == sorted(done) and done[-1] == 1
    run.detector.min_score = 0.4
    assert recall(run.detector, plaza_clip.frames(range(60, 70))) > 0.4


def test_one_model_serves_day_and_night_clips(plaza, plaza_clip, tmp_path):
    def night(image):  # nothing that a change of colours could make of the day
        lamps = np.sin(np.arange(image.shape[1]) / 25)[:, None] * 0.3 + 0.5
        return (image.mean(axis=2, keepdims=True) * lamps).repeat(3, axis=2).astype(np.uint8)

    for number, frame in enumerate(plaza_clip.frames(range(0, 60, 2))):
        cv2.imwrite(str(tmp_path / f"{number}.png"), night(frame.image))
    detector = train(Scene((*plaza.clips, tmp_path), plaza.camera), TrainingSettings(effort=0.15))
    frames = list(plaza_clip.frames(range(60, 70)))
    assert len(detector.model.plates) == 2
    assert recall(detector, frames) > 0.75
    assert recall(detector, frames, night) > 0.75


def test_nobody_is_reported_off_the_walkable_ground(plaza, plaza_clip):
    left = np.array([[0, 0], [240, 0], [240, 360], [0, 360.0]])
    detector = train(replace(plaza, walkable=(left,)), BRIEF)
    detector.min_score = 0
    boxes = np.concatenate(
        [detector.detect(frame.image).boxes for frame in plaza_clip.frames(range(60, 90, 3))]
    )
    assert 0 < boxes[:, 0].max() < 250


def test_a_plate_is_mended_where_a_person_lingered():
    frames = np.full((10, 40, 40, 3), 200, np.uint8)
    frames[:7, 10:30, 15:25] = 20
    people = [np.array([[15, 10, 25, 30.0]])] * 7 + [np.zeros((0, 4))] * 3
    assert (Take(frames, frames[0], Ambience()).without(people).plate == 200).all()


def test_only_doubted_samples_share_bags():
    trusted = np.arange(20) % 4 == 0
    bags = bags_of(trusted, 3, np.random.default_rng(0))
    assert np.bincount(bags)[bags].tolist() == np.where(trusted, 1, 3).tolist()


def test_a_camera_that_looks_at_the_sky_is_refused(plaza):
    with pytest.raises(InputError, match="sees no ground"):
        train(Scene(plaza.clips, Camera.from_pose((480, 360), 6, -60, 40)))


@pytest.mark.parametrize(
    ("name", "changes", "cause"),
    [
        ("best", {}, "default, paper"),
        ("default", {"efort": 1}, "'efort'.*effort"),
        ("default", {"seed": -1}, "'seed'"),
    ],
)
def test_bad_settings_are_named(name, changes, cause):
    with pytest.raises(InputError, match=cause):
        TrainingSettings.preset(name, **changes)
