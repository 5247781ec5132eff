import json

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from passerby.detector.evaluation import evaluate, read_detections, read_labels
from passerby.scenes import InputError

# Three frames of 200x100, the second empty. One person is found, one missed, and a false alarm comes first.
NAMES = ["f2.jpg", "f9.jpg", "f10.jpg"]
MOT_LABELS = "1,1,20,10,20,50,1\n2,-1,0,0,0,0,0\n3,1,100,20,20,60,1\n"
MOT_FOUND = "1,-1,20,10,20,50,0.8,-1,-1,0\n2,-1,20,10,20,50,0.9,-1,-1,0\n"


def coco(ids, boxes, names=NAMES):
    images = [{"id": i, "file_name": n, "width": 200, "height": 100} for i, n in zip(ids, names, strict=True)]
    entries = [{"image_id": ids[at], "category_id": 1, "bbox": box, "score": s} for at, box, s in boxes]
    return json.dumps({"images": images, "annotations": entries, "categories": [{"id": 1, "name": "person"}]})


def json_lines(names=NAMES):
    people = [[{"box": [20, 10, 40, 60], "score": 0.8}], [{"box": [20, 10, 40, 60], "score": 0.9}], []]
    lines = [{"frame": n + 1, "image": name, "people": people[n]} for n, name in enumerate(names)]
    return "\n".join(map(json.dumps, [*lines, {"frame": None}]))


FOUND = [(0, [20, 10, 20, 50], 0.8), (1, [20, 10, 20, 50], 0.9)]
LABELS = {
    "mot": {"l.txt": MOT_LABELS},
    "mot sequence": {
        "s/gt/gt.txt": "1,1,20,10,20,50,1,1,1\n3,1,100,20,20,60,1,1,1\n3,2,5,5,9,9,1,7,1\n",
        "s/seqinfo.ini": "[Sequence]\nseqLength=3\nimWidth=200\nimHeight=100\n",
    },
    "coco": {"l.json": coco([7, 0, 3], [(0, [20, 10, 20, 50], 1), (2, [100, 20, 20, 60], 1)])},
    "csv": {
        "l.CSV": "My labels\r\nImage;X;Y;Width;Height\r\nF2.png;20,0;10;20;50\r\n\r\n"
        "a\\f9.png;;;;\r\nf10.png;100;20;20;60"
    },
    "yolo": {
        "y/labels/val/f2.txt": "1 0.15 0.35 0.1 0.5\n0 0.5 0.5 0.2 0.2\n",
        "y/labels/val/f10.txt": "1\t0,55\t0,5\t0,1\t0,6\n",
        "y/data.yaml": "names: [car, person]",
        "y/labels/train/other.txt": "1 0.5 0.5 0.2 0.2",
    }
    | {f"y/images/val/{name}": None for name in NAMES},
}
DETECTIONS = {
    "mot": {"d.txt": MOT_FOUND},
    "coco": {"d.json": coco([1, 2, 3], FOUND)},
    "jsonl": {"d.jsonl": json_lines()},
    "csv": {
        "d.csv": "frame,time_s,image,status,x1,y1,x2,y2,score,ground_x,ground_y\n"
        "1,0,f2.jpg,ok,20,10,40,60,0.8,,\n2,0.1,f9.jpg,ok,20,10,40,60,0.9,1,2\n3,0.2,f10.jpg,blind,,,,,,,\n"
    },
    "yolo": {"p/f2.txt": "0 0.15 0.35 0.1 0.5 0.8", "p/f9.txt": "0 0.15 0.35 0.1 0.5 0.9", "p/f10.txt": ""},
}


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        if text is None:
            cv2.imwrite(folder / name, np.zeros((100, 200), np.uint8))
        else:
            (folder / name).write_bytes(text.encode())
    return folder / next(iter(files)).split("/")[0]


def score(folder, label_files, detection_files, size=None, **options):
    labels = read_labels(write(folder, label_files), size=size)
    return evaluate(labels, read_detections(write(folder, detection_files), labels), **options)


@pytest.mark.parametrize(
    ("labels", "found"), [(a, b) for a in LABELS for b in DETECTIONS if not (b == "yolo" and "mot" in a)]
)
def test_every_pair_of_formats_gives_the_same_answer(tmp_path, labels, found):
    size = (200, 100) if labels in ("mot", "csv") else None
    result = score(tmp_path, LABELS[labels], DETECTIONS[found], size, protocol="caltech")
    assert (result.frames, result.people, result.ap) == (3, 2, 0.25)


@pytest.mark.parametrize("first", [0, 1])
def test_numbered_images_are_frames_of_longer_footage(tmp_path, first):
    labels = {f"y/{first:06}.txt": "0 0.15 0.35 0.1 0.5", f"y/{first + 8:06}.txt": "0 0.15 0.35 0.1 0.5"}
    found = {"d.txt": "".join(f"{frame},-1,20,10,20,50,0.5\n" for frame in (1, 5, 9, 10))}
    assert score(tmp_path, labels, found, (200, 100)).figures()["f1"] == 1


def test_folders_tell_images_of_one_name_apart(tmp_path):
    names = ["a/1.jpg", "b/1.jpg", "c/1.jpg"]
    labels = {"l.json": coco([1, 2, 3], FOUND[:1], names)}
    assert score(tmp_path, labels, {"d.jsonl": json_lines([f"/data/{n}" for n in names])}).ap == 0.5


def test_a_frame_count_makes_absent_frames_empty(tmp_path):
    path = write(tmp_path, {"l.txt": "1,1,20,10,20,50\n"})
    for count, precision in [(None, 1), (2, 0.5)]:
        labels = read_labels(path, frame_count=count)
        found = read_detections(write(tmp_path, DETECTIONS["mot"]), labels)
        assert evaluate(labels, found).figures()["precision"] == precision


def test_other_classes_in_a_table_are_left_out(tmp_path):
    found = {"d.csv": "frame,class,x,y,w,h,conf\n1,Car,90,10,20,50,0.9\n1,Person,20,10,20,50,0.8"}
    assert score(tmp_path, LABELS["mot"], found).figures()["precision"] == 1


def test_missing_images_can_be_allowed(tmp_path):
    assert (
        score(tmp_path, LABELS["coco"], {"d.jsonl": json_lines(NAMES[:1])}, allow_missing=True).hits[-1] == 1
    )


@pytest.mark.parametrize(
    ("found", "cause"),
    [
        ({"d.jsonl": json_lines(["x.jpg", "y.jpg", "z.jpg"])}, "no image in common"),
        ({"d.jsonl": json_lines(["f2.jpg", "f9.jpg", "z.jpg"])}, "lacks 1 .* f10, and has z"),
        ({"d.jsonl": json_lines(NAMES[:2])}, "lacks 1"),
        ({"d.jsonl": json_lines(["f2.jpg", "f2.png"])}, "two images are named"),
        ({"d.jsonl": json_lines() + "\n" + json_lines()}, "more than one camera"),
        ({"d.jsonl": json_lines()[:-5]}, "line 4"),
        (
            {"d.json": json.dumps([{"image_id": i, "bbox": [0, 0, 1, 1], "score": 1} for i in (0, 3, 7, 8)])},
            "id 8",
        ),
        ({"d.json": '[{"image_id": 7, "bbox": [0, 0, 1, 1]}]'}, "'score' is missing"),
        ({"d.json": '[{"image_id": 7, "category_id": 0, "bbox": [0, 0, 1, 1], "score": 1}]'}, "category 0"),
        ({"d.txt": "1,-1,5,5,-3,9,0.5"}, "negative width"),
        ({"d.txt": "0,-1,5,5,3,9,0.5"}, "line 1: frame 0"),
        ({"d.txt": "0 0.5 0.5 0.1 0.1 0.9"}, "give their folder"),
        ({"d.txt": "hello"}, "no rows of boxes"),
        ({"d.csv": "frame,x,y,w,h\n1,2,3,4,5"}, "lacks score"),
        ({"p/f2.txt": "0 30 35 20 50 0.8"}, "not pixels"),
        ({"p/f2.txt": "0 0.1 0.1 0.1 0.1"}, "width height score"),
    ],
)
def test_bad_detections_are_refused_by_cause(tmp_path, found, cause):
    with pytest.raises(InputError, match=cause):
        score(tmp_path, LABELS["coco"], found)


@given(st.data())
def test_a_mutated_file_gives_a_result_or_a_clear_error(tmp_path_factory, data):
    pair = [dict(side[data.draw(st.sampled_from(sorted(side)))]) for side in (LABELS, DETECTIONS)]
    files = pair[data.draw(st.integers(0, 1))]
    name = data.draw(st.sampled_from([name for name, text in files.items() if text]))
    start = data.draw(st.integers(0, len(files[name])))
    patch = data.draw(
        st.sampled_from(["", "-", "1e999", "null", "nan", '"', "[]", "\n", ",", "9" * 30, "\0"])
    )
    files[name] = files[name][:start] + patch + files[name][start + data.draw(st.integers(0, 4)) :]
    try:
        assert 0 <= score(tmp_path_factory.mktemp("mutated"), *pair, (200, 100)).ap <= 1
    except InputError as error:
        assert "\n" not in str(error)
