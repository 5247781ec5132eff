import cv2
import numpy as np
import pytest
from passerby.generator.clip import Clip
from passerby.scenes import Camera, InputError, Scene
from passerby.workflows.studies import Site, site, study_sources, transfer_task


@pytest.fixture(scope="module")
def footage(tmp_path_factory):
    """A scene, its labelled clip, and the labels."""
    folder = tmp_path_factory.mktemp("site")
    clip = Clip.on_plaza(12, fps=0.2, people=5, camera=Camera.from_pose((256, 192), 3, 18, 50))
    rows = []
    for number, frame in enumerate(clip, -1):
        (part := folder / ("test" if number > 0 else "train")).mkdir(exist_ok=True)
        cv2.imwrite(part / f"{number + 1}.png", frame.image)
        for (x1, y1, x2, y2), seen in zip(frame.boxes, frame.visibility, strict=True):
            rows += [f"{number},-1,{x1},{y1},{x2 - x1},{y2 - y1},{int(seen > 0.7)}"] * (number > 0)
    (folder / "labels.txt").write_text("\n".join(rows))
    return Scene(folder / "train", clip.camera), folder / "test", folder / "labels.txt"


def test_pairings_are_tested_on_later_frames_than_they_learn_from(footage, tmp_path, monkeypatch):
    monkeypatch.setattr(site, "_NEGATIVES", 100)
    monkeypatch.setattr(site, "_TEST_NEGATIVES", 200)
    place = Site.of(*footage)
    frames = [{int(source.split()[1]) for source in part.sources} for part in place.known.parts]
    assert max(frames[0] | frames[1]) + 1 < min(frames[2] | frames[3])
    general = Site.of(footage[0]).crop_set(30, 100)
    study = study_sources(place, tmp_path, general=general, positives=40, negatives=200, seeds=[0], rounds=30)
    assert len({(row["positives"], row["negatives"]) for row in study.rows}) == 5
    assert max(row["eer"] for row in study.rows) < 0.25

    monkeypatch.setattr("passerby.workflows.studies.descriptors.data._TRANSFER_POOL", 15)
    ((train, test),) = (task := transfer_task(place)).splits(0)
    assert train.max() < 30 <= test.min() and np.mean(task.labels[test]) == 0.5


def test_a_test_clip_must_be_another_and_fit_its_labels(footage, tmp_path):
    scene, test, labels = footage
    with pytest.raises(InputError, match="also the training footage"):
        Site.of(scene, scene.clips[0].path, labels)
    with pytest.raises(InputError, match="go together"):
        Site.of(scene, test)
    (tmp_path / "long.txt").write_text("1,1,5,5,20,50\n99,1,5,5,20,50")
    with pytest.raises(InputError, match=r"frames that .* lacks"):
        Site.of(scene, test, tmp_path / "long.txt")
