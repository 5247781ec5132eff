"""The four layouts. Each writes a shard's pictures and rows of text, and at last joins the rows."""

import csv
import io
import json
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np

from ..body.skeleton import KEYPOINTS
from .dataset import Dataset, Shard
from .labels import Label, Sample
from .run_lengths import run_lengths

_BONES = "16-14 14-12 17-15 15-13 12-13 6-12 7-13 6-7 6-8 7-9 8-10 9-11 2-3 1-2 1-3 2-4 3-5 4-6 5-7"  # COCO's
_IDS_A_FRAME = 1000
_FLAT = (cv2.IMWRITE_PNG_FILTER, cv2.IMWRITE_PNG_FILTER_NONE)  # smaller and quicker for maps of labels
_SCORED_FROM = 0.15  # visibility below which a MOTChallenge box is marked to be ignored


class Output:
    """What one shard has written: its files' sizes, and its rows by table."""

    def __init__(self, folder: Path):
        self._folder = folder
        self.files: dict[str, int] = {}
        self.rows: dict[str, list[str]] = {}

    def file(self, name: str, data: bytes | memoryview) -> None:
        with open(f"{self._folder}/{name}", "wb") as file:
            self.files[name] = file.write(data)

    def picture(self, name: str, image: np.ndarray, options: tuple[int, ...] = ()) -> None:
        self.file(name, cv2.imencode(name[-4:], image, options)[1].data)

    def row(self, table: str, text: str) -> None:
        self.rows.setdefault(table, []).append(text)


Rows = Callable[[str], Iterator[str]]  # all shards' rows of a table


class Format(NamedTuple):
    folders: tuple[str, ...]
    write: Callable[[Shard, Output], None]
    finish: Callable[[Dataset, Rows], dict[str, Iterable[str]]]  # each index file's text, in pieces


def json_list(rows: Iterable[str]) -> Iterator[str]:
    yield "["
    for number, row in enumerate(rows):
        yield (",\n" if number else "\n") + row
    yield "\n]"


def _compact(values: dict[str, Any]) -> str:
    return json.dumps(values, separators=(",", ":"))


def _frames(
    shard: Shard, out: Output, folder: Callable[[int], str], first: int = 0
) -> Iterator[tuple[str, Sample]]:
    for sample in shard.samples():
        name = f"{folder(sample.index)}/{sample.index + first:06d}.{shard.settings.image_format}"
        out.picture(name, sample.image)
        if sample.doubtful:
            out.row("doubtful", json.dumps(name))
        yield name, sample


def _xywh(box: tuple[float, float, float, float]) -> list[float]:
    return [box[0], box[1], round(box[2] - box[0], 1), round(box[3] - box[1], 1)]


def _box(label: Label, shard: Shard) -> tuple[float, float, float, float]:
    return label.full_box if shard.settings.boxes == "full" else label.box


def _write_coco(shard: Shard, out: Output) -> None:
    width, height = size = shard.backdrop.composer.camera.size
    for name, sample in _frames(shard, out, lambda _: "images"):
        image = {"id": sample.index + 1, "file_name": Path(name).name, "width": width, "height": height}
        out.row("images", _compact(image | {"doubtful": sample.doubtful}))
        for label in sample.labels:
            annotation = {
                "id": sample.index * _IDS_A_FRAME + label.identity,
                "image_id": sample.index + 1,
                "category_id": 1,
                "iscrowd": 0,
                "bbox": _xywh(_box(label, shard)),
                "visible_bbox": _xywh(label.box),
                "full_bbox": _xywh(label.full_box),
                "visibility": label.visibility,
                "area": int(np.count_nonzero(label.mask)),
                "segmentation": {"size": [height, width], "counts": run_lengths(label, size)},
                "keypoints": [
                    value for x, y, flag in label.keypoints.tolist() for value in (x, y, int(flag))
                ],
                "num_keypoints": int(np.count_nonzero(label.keypoints[:, 2])),
                "heading_deg": label.heading_deg,
                "ground_m": label.ground_m,
                "height_m": label.height_m,
            }
            out.row("annotations", _compact(annotation))


def _index_coco(dataset: Dataset, rows: Rows) -> dict[str, Iterable[str]]:
    bones = [list(map(int, bone.split("-"))) for bone in _BONES.split()]
    person = {"id": 1, "name": "person", "supercategory": "person", "keypoints": KEYPOINTS, "skeleton": bones}
    head = {
        "info": {"description": "Synthetic people, made by Passerby"},
        "licenses": [],
        "categories": [person],
    }

    def pieces() -> Iterator[str]:
        yield _compact(head)[:-1]
        for table in ("images", "annotations"):
            yield f',\n"{table}":'
            yield from json_list(rows(table))
        yield "}\n"

    return {"annotations.json": pieces()}


def _split(index: int, count: int) -> str:
    """Every tenth frame validates, or the last of a smaller set."""
    return "val_synthetic" if index and (index % 10 == 9 or index == count - 1 < 9) else "train"


def _middle_and_side(low: float, high: float) -> tuple[float, float]:
    """In whole millionths, and a hair small, so that no edge rounds to beyond the frame."""
    return round((low + high) / 2, 6), round(high - low - 3e-6, 6)


def _write_yolo(shard: Shard, out: Output) -> None:
    width, height = shard.backdrop.composer.camera.size
    for name, sample in _frames(shard, out, lambda index: f"images/{_split(index, shard.settings.count)}"):
        lines = []
        for x1, y1, x2, y2 in (_box(label, shard) for label in sample.labels):
            x, w = _middle_and_side(x1 / width, x2 / width)
            y, h = _middle_and_side(y1 / height, y2 / height)
            lines.append(f"0 {x:.6f} {y:.6f} {w:.6f} {h:.6f}\n")
        out.file(name.replace("images", "labels", 1)[:-3] + "txt", "".join(lines).encode())


def _index_yolo(dataset: Dataset, rows: Rows) -> dict[str, Iterable[str]]:
    text = (
        "# val_synthetic is rendered, on the same backgrounds as train, so scores on it flatter a detector.\n"
        "# Judge one on real frames: `passerby generate --holdout N` sets some aside for you to label.\n"
        f"train: images/train\nval: images/{'val_synthetic' if len(dataset) > 1 else 'train'}\n"
        "val_is_synthetic: true\nnc: 1\nnames:\n  0: person\n"
    )
    return {"data.yaml": [text]}


def _write_mot(shard: Shard, out: Output) -> None:
    for _, sample in _frames(shard, out, lambda _: "img1", first=1):
        for label in sample.labels:
            box = ",".join(f"{value:g}" for value in _xywh(label.full_box))
            scored = int(label.visibility >= _SCORED_FROM)
            out.row("gt", f"{sample.index + 1},{label.identity},{box},{scored},1,{label.visibility}\n")


def _index_mot(dataset: Dataset, rows: Rows) -> dict[str, Iterable[str]]:
    settings, (width, height) = dataset.settings, dataset.camera.size
    text = (
        f"[Sequence]\nname=passerby-{settings.seed}\nimDir=img1\nframeRate={settings.fps:g}\n"
        f"seqLength={settings.count}\nimWidth={width}\nimHeight={height}\nimExt=.{settings.image_format}\n"
    )
    return {"gt/gt.txt": rows("gt"), "seqinfo.ini": [text]}


def _write_crops(shard: Shard, out: Output) -> None:
    ending = shard.settings.image_format
    crops = dict(zip(shard.indices, shard.crops(), strict=True))  # all at once keeps the caches warm
    for index, crop in crops.items():
        out.picture(f"silhouettes/{index:06d}.png", crop.silhouette, _FLAT)
        out.picture(f"parts/{index:06d}.png", crop.parts, _FLAT)
        out.picture(name := f"positives/{index:06d}.{ending}", crop.image)
        x, y = crop.ground_m
        values = f"{crop.height_px:.1f},{crop.visibility:.3f},{crop.heading_deg:.1f},{x:.3f},{y:.3f}"
        out.row("positives", f"{name},{values}\n")
        if shard.backdrop.doubts:
            out.row("doubtful", f'"{name}"')
    source = _cell(shard.backdrop.source)
    for index, negative in zip(shard.negative_indices, shard.negatives(), strict=True):
        out.picture(name := f"negatives/{index:06d}.{ending}", negative.image)
        x, y = negative.centre_px
        values = f"{x:.2f},{y:.2f},{negative.height_px:.2f},{negative.angle_deg:.2f}"
        out.row("negatives", f"{name},{negative.bag},{source},{negative.frame},{values}\n")


def _cell(text: str) -> str:
    """A CSV cell that no spreadsheet takes for a formula."""
    csv.writer(line := io.StringIO(), lineterminator="").writerow(["./" * (text[:1] in "=+-@\t\r") + text])
    return line.getvalue()


def _index_crops(dataset: Dataset, rows: Rows) -> dict[str, Iterable[str]]:
    def table(name: str, header: str) -> Iterator[str]:
        yield header + "\n"
        yield from rows(name)

    return {
        "positives.csv": table("positives", "file,height_px,visibility,heading_deg,ground_x,ground_y"),
        "negatives.csv": table("negatives", "file,bag,source,frame,centre_x,centre_y,height_px,angle_deg"),
    }


FORMATS = {
    "coco": Format(("images",), _write_coco, _index_coco),
    "yolo": Format(
        tuple(f"{kind}/{split}" for kind in ("images", "labels") for split in ("train", "val_synthetic")),
        _write_yolo,
        _index_yolo,
    ),
    "mot": Format(("img1", "gt"), _write_mot, _index_mot),
    "crops": Format(("positives", "silhouettes", "parts", "negatives"), _write_crops, _index_crops),
}
