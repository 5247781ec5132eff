import shutil

import cv2
import numpy as np
import pytest
from passerby.cli import app
from passerby.scenes import InputError
from passerby.workflows.studies import (
    DESCRIPTORS,
    Descriptor,
    ImageClassifier,
    read_classes,
    study_descriptors,
)
from passerby.workflows.studies.descriptors import rules, texture
from passerby.workflows.studies.descriptors.report import Outcome
from passerby.workflows.studies.descriptors.rules import Rule
from sklearn.svm import SVC
from typer.testing import CliRunner

RAMP = (np.arange(20) * 3 + np.zeros((14, 1))).astype(np.uint8)  # 16 x 10 inner pixels, brighter to the right


@pytest.fixture
def classes(tmp_path, stripes):
    for name, upright in [("=level", False), ("upright", True)]:
        stripes(tmp_path / "classes" / name, upright, [f"{n}.png" for n in range(6)])
    return tmp_path / "classes"


def test_descriptors_of_a_ramp_by_hand():
    pattern = 0b100011  # the points at 0, 60 and 300 degrees are the brighter ones
    assert texture.lbp(RAMP)[pattern] == texture.improved_lbp(RAMP)[64 + pattern] == 160
    assert texture.uniform_lbp(RAMP).max() == 160
    assert texture.dglac(RAMP).tolist() == (480 * (np.arange(512) == 8 * pattern)).tolist()
    assert texture.glac0(RAMP[:, ::-1]) == pytest.approx([0, 0, 0, 0, 480, 0, 0, 0], abs=1e-3)
    assert texture.glac1(RAMP)[::64].tolist() == [3 * 14 * 10, 3 * 14 * 8, 3 * 16 * 8, 3 * 14 * 8]


def test_a_gradient_votes_into_its_two_nearest_orientations():
    slope = (RAMP + np.arange(14)[:, None]).astype(np.uint8)
    share = np.arctan2(1, 3) / (np.pi / 4)
    votes = texture.dglac(slope).reshape(64, 8).sum(axis=0)
    assert votes == pytest.approx(160 * 10**0.5 * np.array([1 - share, share, 0, 0, 0, 0, 0, 0]), rel=1e-5)


def test_keypoints_count_towards_their_nearest_words():
    descriptor, book = DESCRIPTORS["bag-of-keypoints"], np.array([[0, 0], [10, 0], [50, 50]], np.float32)
    assert descriptor.encode(np.array([[4, 0], [6, 0], [9, 9], [20, 0]]), book).tolist() == [0.25, 0.75, 0]
    assert descriptor.encode(np.empty((0, 2)), book).tolist() == [0, 0, 0]


@pytest.mark.parametrize("count", [2, 5])
@pytest.mark.parametrize("kernel", ["linear", "rbf"])
@pytest.mark.parametrize("most", [0, 6000])
def test_a_kept_svm_answers_as_scikit_learn_does(monkeypatch, kernel, count, most):
    monkeypatch.setattr(rules, "_MOST_PRECOMPUTED", most)
    labels = np.arange(300) % count
    vectors = np.random.default_rng(0).normal(size=(300, 6)) + np.eye(6)[labels]
    rule = Rule.fit(f"{kernel}-svm", vectors[:100], labels[:100])
    points = (vectors - rule.centre) / rule.scale
    expected = SVC(C=10, kernel=kernel, gamma=1).fit(points[:100], labels[:100]).predict(points[100:])
    assert np.mean(rule.predict(vectors[100:]) == expected) > 0.99


def test_the_nearest_neighbour_has_the_largest_intersection():
    histograms = np.random.default_rng(0).dirichlet(np.ones(8), 60)
    rule = Rule.fit("nearest-neighbour", 7 * histograms[:30], np.arange(30))
    expected = np.minimum(histograms[30:, None], histograms[:30]).sum(axis=2).argmax(axis=1)
    assert rule.predict(histograms[30:]).tolist() == expected.tolist()


def test_figures_by_class_by_hand():
    outcome = Outcome("d", "c", np.array([[[3, 1], [2, 4]]]), 0)
    assert outcome.accuracy.mean == 0.7
    assert outcome.by_class.ravel() == pytest.approx([3 / 4, 3 / 5, 2 / 3, 4 / 6, 4 / 5, 8 / 11])


def test_folds_cover_all_and_keep_copies_together(classes):
    shutil.copy(classes / "upright/0.png", classes / "upright/9.png")
    task = read_classes(classes, folds=3)
    for seed in range(5):
        splits = task.splits(seed)
        assert sorted(np.concatenate([test for _, test in splits])) == list(range(13))
        assert all((6 in test) == (12 in test) and not set(train) & set(test) for train, test in splits)


def test_a_study_saves_a_classifier_for_new_images(tmp_path, classes, stripes):
    seen = []

    class Watched(Descriptor):
        def learn(self, measures, words, seed):
            seen.append(len(measures))
            return super().learn(measures, words, seed)

    patches = Watched(lambda image: image[..., 0].reshape(-1, 8), local=True)
    descriptors = {name: DESCRIPTORS[name] for name in ("dglac", "colour-histogram")} | {"mine": patches}
    study = study_descriptors(
        read_classes(classes, 2), tmp_path / "out", descriptors=descriptors, words=8, seeds=[0]
    )
    assert seen == [6, 6]  # a code book for each fold, from its training half
    assert list(study.rows[0])[:4] == ["descriptor", "classifier", "accuracy", "ms_per_image"]
    assert [row["accuracy"] for row in study.rows[:3]] == [1, 1, 1]
    stripes(tmp_path / "new", False, ["a.png"])
    saved = tmp_path / "out/classifier.npz"
    run = CliRunner().invoke(
        app, ["study", "classify", str(saved), str(tmp_path / "new")], catch_exceptions=False
    )
    assert run.stdout.splitlines() == ["image,class", f"{tmp_path}/new/a.png,'=level"]

    arrays = dict(np.load(saved))
    for change, cause in [
        ({"version": 2}, "newer"),
        ({"anchors": np.ones(3)}, "damaged"),
        ({"labels": [9]}, "damaged"),
    ]:
        np.savez(tmp_path / "other.npz", **arrays | change)
        with pytest.raises(InputError, match=cause):
            ImageClassifier.load(tmp_path / "other.npz")


def test_bad_classes_are_named(classes):
    with pytest.raises(InputError, match="too few for 7 folds"):
        read_classes(classes, folds=7)
    (classes / "none").mkdir()
    with pytest.raises(InputError, match="none: is an empty class"):
        read_classes(classes)
    (classes / "none/half.jpg").write_bytes(cv2.imencode(".jpg", RAMP)[1].tobytes()[:200])
    with pytest.raises(InputError, match=r"half\.jpg"):
        read_classes(classes)
