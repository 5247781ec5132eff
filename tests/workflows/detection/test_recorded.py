import csv
import json
import warnings
from pathlib import Path

import av
import cv2
import numpy as np
import pytest
from passerby.detector.evaluation import Annotations, read_detections
from passerby.scenes import Footage, InputError, InputWarning
from passerby.scenes.video_writer import VideoWriter
from passerby.workflows.detection import detect_footage
from pycocotools.coco import COCO

from ..stand_ins import BlobDetector, disk_full_at, picture, use_blobs

NAMES = ["=1+1.png", "b2.png", "b10.png", "c.png"]
BOXES = [[(10, 2, 20, 40), (50, 60, 70, 110)], [], None, [(30, 20, 45, 80)]]  # None: the lens is covered


@pytest.fixture
def model(tmp_path, monkeypatch):
    use_blobs(monkeypatch)
    (tmp_path / "gate.npz").write_text("model")
    return tmp_path / "gate.npz"


@pytest.fixture
def images(tmp_path):
    (tmp_path / "images").mkdir()
    for name, boxes in zip(NAMES, BOXES, strict=True):
        cv2.imwrite(tmp_path / "images" / name, picture(grey=0) if boxes is None else picture(*boxes))
    return tmp_path / "images"


@pytest.fixture
def detect(model, images, tmp_path):
    def run(name):
        with pytest.warns(InputWarning, match='1 of 4 frames, first at frame 3: "blind"'):
            detect_footage(model, images, tmp_path / name)
        return tmp_path / name

    return run


def clip(path, count, size=(160, 120)):
    with VideoWriter(path, 10) as video:
        for index in range(count):
            video.write(picture((2 * index + 10, 40, 2 * index + 30, 100), size=size))
    return path


def test_mot_text(detect):
    assert np.loadtxt(detect("found.TXT"), delimiter=",").tolist() == [
        [1, -1, 10, 2, 10, 38, 0.75, -1, -1, 0],
        [1, -1, 50, 60, 20, 50, 0.75, 5, 6, 0],
        [4, -1, 30, 20, 15, 60, 0.75, 3, 2, 0],
    ]


def test_csv_marks_blind_frames_and_keeps_names_as_text(detect):
    assert list(csv.reader(detect("found.csv").read_text().splitlines())) == [
        ["frame", "time_s", "image", "status", "x1", "y1", "x2", "y2", "score", "ground_x", "ground_y"],
        ["1", "0.0", "'=1+1.png", "ok", "10.0", "2.0", "20.0", "40.0", "0.75", "", ""],
        ["1", "0.0", "'=1+1.png", "ok", "50.0", "60.0", "70.0", "110.0", "0.75", "5.0", "6.0"],
        ["3", "0.2", "b10.png", "blind", "", "", "", "", "", "", ""],
        ["4", "0.3", "c.png", "ok", "30.0", "20.0", "45.0", "80.0", "0.75", "3.0", "2.0"],
    ]


def test_json_lines_tell_blind_from_empty(detect):
    records = [json.loads(line) for line in detect("found.jsonl").read_text().splitlines()]
    assert [(r["image"], r["count"]) for r in records] == list(zip(NAMES, [2, 0, None, 1], strict=True))
    assert records[3]["people"] == [{"box": [30, 20, 45, 80], "score": 0.75, "ground": [3, 2]}]
    assert records[0]["people"][0]["ground"] is None


def test_pycocotools_reads_the_json(detect):
    coco = COCO(detect("found.json"))
    assert [image["file_name"] for image in coco.imgs.values()] == NAMES
    assert [each["bbox"] for each in coco.imgToAnns[4]] == [[30, 20, 15, 60]]
    assert len(coco.loadRes(coco.dataset["annotations"]).anns) == 3


@pytest.mark.parametrize("ending", ["txt", "csv", "jsonl", "json"])
def test_evaluate_reads_each_format(detect, ending):
    labels = Annotations.numbered([1], [[0, 0, 9, 9]])
    boxes = read_detections(detect(f"found.{ending}"), labels).boxes
    assert boxes.tolist() == [list(box) for frame in BOXES for box in frame or []]


def test_one_image_to_standard_output(model, images, capsys):
    detect_footage(model, images / "c.png", Path("-"))
    assert json.loads(capsys.readouterr().out)["count"] == 1


def test_annotated_video_of_odd_size(model, tmp_path):
    (tmp_path / "odd").mkdir()
    for index in range(5):
        cv2.imwrite(tmp_path / f"odd/{index}.png", picture((80, 50, 110, 110), size=(161, 121)))
    detect_footage(model, tmp_path / "odd", tmp_path / "found.txt", tmp_path / "found.mp4")
    with av.open(tmp_path / "found.mp4") as video:
        assert video.streams.video[0].codec_context.name == "h264"
        frames = [frame.to_ndarray(format="bgr24").astype(int) for frame in video.decode(video=0)]
    assert [frame.shape for frame in frames] == [(122, 162, 3)] * 5
    blue, green, red = frames[-1][80, 80]
    assert green > max(blue, red) + 20
    assert np.abs(frames[-1][100, 20] - 80).max() <= 4


def test_cut_off_video_is_used_and_reported(model, tmp_path):
    whole = clip(tmp_path / "whole.mkv", 60).read_bytes()
    (tmp_path / "cut.mkv").write_bytes(whole[: len(whole) * 2 // 3])
    with pytest.warns(InputWarning, match="breaks off"):
        tally = detect_footage(model, tmp_path / "cut.mkv", tmp_path / "found.txt")
    assert 0 < tally.frames["ok"] == len((tmp_path / "found.txt").read_text().splitlines()) < 60


def test_video_keeps_its_frames_and_rate(model, tmp_path):
    with warnings.catch_warnings(action="error"):
        detect_footage(model, clip(tmp_path / "in.mp4", 30), tmp_path / "found.txt", tmp_path / "out.mp4")
    rows = np.loadtxt(tmp_path / "found.txt", delimiter=",")
    assert rows[:, 2] == pytest.approx(8 + 2 * rows[:, 0], abs=1)
    written = Footage.open(tmp_path / "out.mp4")
    assert (len(rows), written.count, written.fps) == (30, 30, 10)


@pytest.mark.parametrize(
    ("out", "video", "cause"),
    [
        ("found.xml", None, "must be one of .txt"),
        ("found.txt", "found.gif", "must end in one of .mp4"),
        ("found.txt", "in.mp4", "one of the inputs"),
        ("found.txt", "link.mp4", "one of the inputs"),
        ("in.mp4/found.txt", None, "cannot be written"),
        ("live.jsonl", None, "live camera's history"),
    ],
)
def test_bad_outputs_are_refused_and_nothing_changes(model, tmp_path, out, video, cause):
    (tmp_path / "link.mp4").symlink_to(clip(tmp_path / "in.mp4", 3))
    (tmp_path / "found.txt").write_text("earlier")
    (tmp_path / "live.jsonl").write_text('{"camera":"gate","time":"2026-01-01T00:00:00.000Z"}\n')
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    with pytest.raises(InputError, match=cause):
        detect_footage(model, tmp_path / "in.mp4", tmp_path / out, video and tmp_path / video)
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before


def test_interruption_leaves_earlier_outputs_and_no_drafts(model, tmp_path, monkeypatch):
    class Interrupted(BlobDetector):
        def detect(self, image, time_s=None):
            if time_s > 1:
                raise KeyboardInterrupt
            return super().detect(image)

    use_blobs(monkeypatch, Interrupted)
    clip(tmp_path / "in.mp4", 30)
    for name in ("found.json", "found.mp4"):
        (tmp_path / name).write_text("earlier")
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    with pytest.raises(KeyboardInterrupt):
        detect_footage(model, tmp_path / "in.mp4", tmp_path / "found.json", tmp_path / "found.mp4")
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before


@pytest.mark.parametrize("name", ["found.txt", "found.csv", "found.jsonl", "found.json", "found.mp4"])
def test_a_full_disk_leaves_the_earlier_file(model, tmp_path, name):
    source, target = clip(tmp_path / "in.mp4", 30), tmp_path / name
    target.write_text("earlier")
    outputs = (tmp_path / "new.txt", target) if name == "found.mp4" else (target,)
    with pytest.raises(OSError, match=name), disk_full_at(2000 if name == "found.mp4" else 1000):
        detect_footage(model, source, *outputs)
    assert target.read_text() == "earlier"
    assert {file.name for file in tmp_path.iterdir()} == {"gate.npz", "in.mp4", name}
