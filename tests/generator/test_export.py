import csv
import json
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from passerby.generator import Composer
from passerby.generator.export import Backdrop, Dataset, DatasetSettings, Label, Windows, write_dataset
from passerby.generator.export.labels import label_people
from passerby.generator.export.run_lengths import run_lengths
from passerby.scenes import Camera, InputError
from pycocotools import mask as coco_mask
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval


@pytest.fixture
def dataset(camera, grey):
    def make(**values):
        noise = np.random.default_rng(0).integers(0, 256, (2, *grey.shape), np.uint8)
        backdrop = Backdrop(grey, Composer(camera), "=gate, north.mp4", 3, (), {3: noise[0], 40: noise[1]})
        return Dataset(DatasetSettings.of(**{"count": 12, "image_format": "png"} | values), (backdrop,))

    return make


def contents(folder):
    return {str(file.relative_to(folder)): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


@given(arrays(bool, (40, 3)), st.integers(0, 2), st.sampled_from([0, 30]))
def test_run_lengths_agree_with_pycocotools(mask, left, top):
    whole = np.zeros((40 + top, 5), np.uint8, order="F")
    whole[top:, left : left + 3] = mask
    label = Label(1, (left, top, left + 3, top + 40), None, mask, 1, None, 0, (0, 0), 1.7)
    assert run_lengths(label, whole.shape[::-1]) == coco_mask.encode(whole)["counts"].decode()


def test_coco_scores_one_against_itself_and_boxes_match_masks(dataset, tmp_path):
    write_dataset(made := dataset(), tmp_path)
    coco = COCO(tmp_path / "annotations.json")
    people = coco.dataset["annotations"]
    assert len(coco.imgs) == 12 and len(coco.anns) == len(people) > 60
    for person in people:
        assert coco_mask.toBbox(person["segmentation"]).tolist() == person["bbox"]
        assert coco_mask.area(person["segmentation"]) == person["area"]
        (x, y, w, h), (fx, fy, fw, fh) = person["bbox"], person["full_bbox"]
        assert 0 <= fx <= x and x + w <= fx + fw + 1e-9 <= 320.001
        assert 0 <= fy <= y and y + h <= fy + fh + 1e-9 <= 240.001
    assert min(person["visibility"] for person in people) < 0.5
    for kind in ("bbox", "segm", "keypoints"):
        found = [
            dict(person, score=1.0) for person in people if kind != "keypoints" or person["num_keypoints"]
        ]
        evaluation = COCOeval(coco, coco.loadRes(found), kind)
        evaluation.evaluate(), evaluation.accumulate(), evaluation.summarize()
        assert evaluation.stats[0] == pytest.approx(1)
    for sample in made:
        assert np.array_equal(sample.image, cv2.imread(str(tmp_path / f"images/{sample.index:06d}.png")))


def test_a_face_is_seen_from_the_front_only(camera, grey, bare):
    frame = Composer(camera).draw(
        grey, bare([[-1, 8], [1, 8]], heading_deg=np.array([270, 90])), np.random.default_rng(0)
    )
    facing, leaving = (label.keypoints for label in label_people(frame))
    assert facing[0, 2] == 2 and leaving[0, 2] == 1
    assert facing[5, 0] > facing[6, 0] and leaving[5, 0] < leaving[6, 0]  # the left shoulder


def test_supervision_reads_the_yolo_boxes(dataset, tmp_path):
    import supervision

    write_dataset(made := dataset(format="yolo"), tmp_path)
    read = {}
    for split in ("train", "val_synthetic"):
        folders = (str(tmp_path / kind / split) for kind in ("images", "labels"))
        loaded = supervision.DetectionDataset.from_yolo(*folders, str(tmp_path / "data.yaml"))
        assert loaded.classes == ["person"] and len(loaded)
        read |= {int(path[-10:-4]): found.xyxy for path, _, found in loaded}
    for sample in made:
        assert np.allclose(read[sample.index], [label.box for label in sample.labels], atol=0.01)
        assert read[sample.index].min() >= 0 and (read[sample.index][:, 2:] <= (320, 240)).all()


def test_mot_numbers_frames_from_one_and_keeps_identities(dataset, tmp_path):
    write_dataset(dataset(format="mot", count=34), tmp_path)
    rows = np.loadtxt(tmp_path / "gt/gt.txt", delimiter=",")
    assert set(rows[:, 0]) == set(range(1, 35)) and (tmp_path / "img1/000034.png").exists()
    track = rows[rows[:, 1] == np.bincount(rows[:, 1].astype(int)).argmax()]
    assert len(track) == 34 and np.abs(np.diff(track[:, 2:4], axis=0)).max() < 25
    assert "seqLength=34" in (tmp_path / "seqinfo.ini").read_text()


def test_crops_are_aligned_and_negatives_can_be_found_again(dataset, tmp_path):
    write_dataset(made := dataset(format="crops", count=30, negatives=6), tmp_path)
    spans = []
    for index in range(30):
        parts, silhouette = (
            cv2.imread(f"{tmp_path}/{kind}/{index:06d}.png", 0) for kind in ("parts", "silhouettes")
        )
        assert parts.shape == (128, 64) and parts.max() <= 19 and np.array_equal(parts > 0, silhouette == 255)
        spans.append(cv2.boundingRect(silhouette))
    x, y, width, height = np.median(spans, axis=0)
    assert (x + width / 2, y, height) == pytest.approx((32, 16, 96), abs=2)
    rows = list(csv.DictReader((tmp_path / "negatives.csv").read_text().splitlines()))
    assert [row["bag"] for row in rows] == ["0", "0", "2", "2", "4", "4"]
    assert {row["frame"] for row in rows[:2]} == {"3", "40"} and rows[0]["source"] == "./=gate, north.mp4"
    for row in rows:
        x, y, height, angle = (float(row[key]) for key in ("centre_x", "centre_y", "height_px", "angle_deg"))
        up = height * np.array([[np.sin(np.radians(angle)), -np.cos(np.radians(angle))]])
        again = Windows(np.array([[x, y]]), up).cut(made.backdrops[0].originals[int(row["frame"])], 0)
        assert cv2.absdiff(again, cv2.imread(str(tmp_path / row["file"]))).mean() < 2


def test_crops_are_upright_through_a_rolled_camera(grey):
    composer = Composer(Camera.from_pose((320, 240), 5, 25, 45, roll_deg=40))
    crops = Dataset(DatasetSettings.of(count=10, format="crops"), (Backdrop(grey, composer, "plain"),))
    heads = [np.argwhere(crop.parts == 5).mean(axis=0) for crop in crops]
    assert np.median(heads, axis=0) == pytest.approx((25, 32), abs=3)


@pytest.mark.parametrize(("format", "count"), [("coco", 9), ("mot", 33)])
def test_an_interrupted_run_resumes_to_the_bytes_of_a_threaded_one(dataset, tmp_path, format, count):
    made = dataset(format=format, count=count, per_frame=(1, 3))
    with ThreadPoolExecutor(3) as pool:
        write_dataset(made, tmp_path / "whole", pool)

    def interrupt(stage, done):
        if done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write_dataset(made, cut := tmp_path / "cut", progress=interrupt)
    assert [file.name for file in cut.iterdir() if file.is_file()] == [] and not (cut / "gt/gt.txt").exists()
    min(cut.rglob("*.png")).write_bytes(b"half")
    write_dataset(made, cut)
    assert contents(cut) == contents(tmp_path / "whole") and not (cut / "UNFINISHED").exists()


def test_nothing_of_anyone_elses_is_overwritten(dataset, tmp_path, camera, grey):
    (tmp_path / "manifest.json").write_text('{"mine": 1}')
    with pytest.raises(InputError, match="holds other files, such as manifest"):
        write_dataset(dataset(), tmp_path)
    manifest = write_dataset(dataset(count=1), out := tmp_path / "set")
    before = contents(tmp_path)
    assert write_dataset(dataset(count=1), out) == manifest == json.loads(before["set/manifest.json"])
    with pytest.raises(InputError, match="another seed"):
        write_dataset(dataset(count=1, seed=5), out)
    with pytest.raises(InputError, match="other footage"):
        write_dataset(Dataset(dataset(count=1).settings, (Backdrop(grey // 2, Composer(camera), "b"),)), out)
    assert contents(tmp_path) == before


@pytest.mark.parametrize("centre", [(150.3, 120.2), (4.2, 230.4)], ids=["inside", "past the edges"])
def test_a_part_map_is_the_layer_warped_by_opencv(centre):
    rng = np.random.default_rng(0)
    person, part = rng.integers(-1, 2, (240, 320), np.int16), rng.integers(0, 20, (240, 320), np.int8)
    windows = Windows(np.array([centre]), np.array([[21.0, -83]]))
    own = np.where((person == 0) & (part < 19), part + 1, 0).astype(np.uint8)
    flags = cv2.WARP_INVERSE_MAP | cv2.INTER_NEAREST
    expected = cv2.warpAffine(own, windows._to_frame(0, 1), (64, 128), flags=flags)
    assert (windows.cut_parts(SimpleNamespace(person=person, part=part), 0) == expected).mean() > 0.995
