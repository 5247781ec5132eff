"""Time `passerby evaluate` on a million detections, in each format, beside pycocotools on a twentieth."""

import contextlib
import io
import json
import tempfile
import time
from pathlib import Path

import numpy as np
from passerby.workflows.report import text_table
from processes import cost_of
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

FRAMES, PEOPLE, FOUND, SIDE = 20_000, 10, 50, 1000


def write_files(folder: Path, frames: int) -> None:
    rng = np.random.default_rng(0)
    people = np.dstack([rng.uniform(0, 800, (frames, PEOPLE, 2)), np.full((frames, PEOPLE, 2), (50, 120))])
    found = (np.tile(people, (1, FOUND // PEOPLE, 1)) + rng.normal(0, 6, (frames, FOUND, 4))).round(1)
    for name, boxes in [("labels", people.round(1)), ("found", found)]:
        numbers = np.repeat(np.arange(1, frames + 1), boxes.shape[1])
        scores = rng.uniform(0.01, 1, len(numbers)).round(4)
        rows = np.column_stack([numbers, -np.ones(len(numbers)), boxes.reshape(-1, 4), scores])
        np.savetxt(folder / f"{name}.txt", rows, "%g", ",")
        entries = [
            {"id": n, "image_id": int(row[0]), "category_id": 1, "bbox": row[2:6], "score": row[6]}
            | {"area": 6000, "iscrowd": 0}
            for n, row in enumerate(rows.tolist(), 1)
        ]
        images = [{"id": n, "file_name": f"{n}.jpg"} for n in range(1, frames + 1)]
        document = {"info": {}, "images": images, "annotations": entries, "categories": [{"id": 1}]}
        (folder / f"{name}.json").write_text(json.dumps(document))
        (folder / name).mkdir()
        shapes = np.dstack([boxes[..., :2] + boxes[..., 2:] / 2, boxes[..., 2:]]) / SIDE
        for number, frame in enumerate(np.dstack([shapes, scores.reshape(frames, -1)]).tolist(), 1):
            lines = ("0 {:.5f} {:.5f} {:.5f} {:.5f} {}\n".format(*row) for row in frame)
            (folder / name / f"{number}.txt").write_text("".join(lines))


def run(folder: Path, ending: str) -> list[object]:
    """AP, seconds and peak megabytes of the whole command."""
    out = folder / f"scores{ending}"
    cost = cost_of("evaluate", folder / f"labels{ending}", folder / f"found{ending}", "--json", stdout=out)
    return [json.loads(out.read_text())[0]["ap"], cost.seconds, round(cost.peaks_mb[-1])]


def run_pycocotools(folder: Path) -> list[object]:
    start = time.perf_counter()
    with contextlib.redirect_stdout(io.StringIO()):
        oracle = COCOeval(COCO(folder / "labels.json"), COCO(folder / "found.json"), "bbox")
        oracle.evaluate(), oracle.accumulate(), oracle.summarize()
    return [oracle.stats[1], time.perf_counter() - start, None]


def main() -> None:
    rows = []
    for frames in (FRAMES // 20, FRAMES):
        with tempfile.TemporaryDirectory() as name:
            write_files(Path(name), frames)
            for kind, ending in [("MOTChallenge", ".txt"), ("COCO", ".json"), ("YOLO", "")]:
                rows.append([frames * FOUND, kind, *run(Path(name), ending)])
            if frames < FRAMES:
                rows.append([frames * FOUND, "pycocotools", *run_pycocotools(Path(name))])
    print(text_table(["detections", "format", "AP", "seconds", "MB"], rows))


if __name__ == "__main__":
    main()
