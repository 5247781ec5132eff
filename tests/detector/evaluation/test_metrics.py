import json
import runpy

import numpy as np
import pytest
from passerby.detector.evaluation import Annotations, evaluate, read_detections, read_labels
from passerby.scenes import InputError
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

A, B, C, FAR = [0, 0, 20, 50], [100, 0, 120, 50], [200, 0, 220, 50], [300, 300, 320, 350]


def test_a_case_worked_by_hand():
    labels = Annotations.numbered([1, 1, 2, 2], [A, B, A, C], [1, 1, 1, 0]).with_size((400, 400))
    # A hit, the same person again, a hit, an ignored box, and a frame without labels.
    found = Annotations.numbered([1, 1, 2, 2, 3], [A, A, A, C, A], [0.9, 0.8, 0.7, 0.6, 0.5])
    result = evaluate(labels, found, "caltech")
    assert (result.hits.tolist(), result.false_alarms.tolist()) == ([1, 1, 2], [0, 1, 1])
    assert result.figures() == pytest.approx(
        {
            "ap": (1 + 2 / 3) / 3,
            "ap_50_95": None,
            "miss_rate": ((2 / 3) ** 7 * (1 / 3) ** 2) ** (1 / 9),
            "precision": 2 / 3,
            "recall": 2 / 3,
            "f1": 2 / 3,
            "best_f1": 2 / 3,
            "best_score": 0.7,
        }
    )
    assert result.notes == ("1 detections on frames without labels are not scored",)
    assert evaluate(labels, found, min_score=0.85).figures()["precision"] == 1


def test_no_detections_score_nothing():
    figures = evaluate(Annotations.numbered([1], [A]), Annotations.numbered([], [])).figures()
    assert (figures["ap"], figures["miss_rate"], figures["f1"], figures["best_score"]) == (0, 1, 0, None)


def test_a_crowd_of_over_a_hundred_is_not_cut_off():
    boxes = np.array(A) + 30 * np.arange(150)[:, None] * [1, 0, 1, 0]
    crowd = Annotations.numbered([1] * 150, boxes)
    assert evaluate(crowd, crowd).ap == 1
    assert evaluate(crowd, crowd, max_detections=100).figures()["recall"] == pytest.approx(2 / 3)


def test_caltech_needs_the_size():
    boxes = Annotations.numbered([1], [A])
    with pytest.raises(InputError, match="--size"):
        evaluate(boxes, boxes, "caltech")


@pytest.mark.parametrize("seed", range(4))
def test_agrees_with_pycocotools(tmp_path, seed):
    """On a coarse grid, so that scores and overlaps tie; with crowds, empty images and another class."""
    rng = np.random.default_rng(seed)
    ids = rng.permutation(40)[:12].tolist()

    def boxes(count, images):
        for number in range(count):
            box = [*(5 * rng.integers(0, 6, 2)).tolist(), *(5 * rng.integers(3, 7, 2)).tolist()]
            image, kind = int(rng.choice(images)), int(rng.choice([3, 3, 3, 1]))
            yield {"id": number + 1, "image_id": image, "category_id": kind, "bbox": box, "area": 400}

    document = {
        "info": {},
        "images": [{"id": id_, "file_name": f"{id_}.jpg"} for id_ in ids],
        "categories": [{"id": 1, "name": "car"}, {"id": 3, "name": "Person"}],
        "annotations": [box | {"iscrowd": int(rng.random() < 0.1)} for box in boxes(90, ids[:10])],
    }
    results = [box | {"score": round(rng.random(), 1)} for box in boxes(500, ids + ids[:1] * 8)]
    (tmp_path / "labels.json").write_text(json.dumps(document))
    (tmp_path / "found.json").write_text(json.dumps(results))
    coco = COCO(tmp_path / "labels.json")
    oracle = COCOeval(coco, coco.loadRes(results), "bbox")
    oracle.params.catIds = [3]
    oracle.evaluate(), oracle.accumulate(), oracle.summarize()

    labels = read_labels(tmp_path / "labels.json")
    result = evaluate(labels, read_detections(tmp_path / "found.json", labels))
    assert "best 100" in result.notes[0]
    assert 0.05 < result.ap < 0.95
    assert (result.ap_50_95, result.ap) == pytest.approx(oracle.stats[:2], abs=1e-9)


def test_agrees_with_the_reference_scorer(shared):
    score = runpy.run_path(shared / "score.py")["score"]
    peers = sorted(shared.glob("scenes/*/peers/*.txt"))[::3]
    assert peers
    for peer in peers:
        labels = read_labels(file := peer.parents[1] / "labels.txt")
        figures = evaluate(labels, read_detections(peer, labels), "caltech").figures()
        expected = score(file, peer)
        assert {key: figures[key] for key in expected} == pytest.approx(expected, abs=1e-9), peer
