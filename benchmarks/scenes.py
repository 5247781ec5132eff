"""Each way of getting a camera, judged by people's heights in frames it never saw; and the speed of reading.

Usage: python benchmarks/scenes.py [SCENES_FOLDER]
"""

import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import numpy as np
from passerby.scenes import Camera, Footage, estimate_camera, fit_camera, read_camera, read_people, read_table

Result = TypeVar("Result")


def timed(work: Callable[..., Result], *arguments: object) -> tuple[Result, float]:
    start = time.perf_counter()
    return work(*arguments), time.perf_counter() - start


def height_errors(camera: Camera, labels: Path) -> str:
    """The median and 90th percentile of the relative error in each labelled box's height."""
    rows = read_table(labels).numbers(range(2, 7))
    x, y, width, height, _ = rows[rows[:, 4] > 0].T
    predicted = y + height - camera.heads(np.c_[x + width / 2, y + height])[:, 1]
    errors = np.nan_to_num(np.abs(predicted / height - 1), nan=1)
    return f"{np.median(errors):.1%} / {np.percentile(errors, 90):.1%}"


def main(folder: Path) -> None:
    print("| scene | calibration | 12 people | no camera | reported | seconds |\n" + "|---" * 6 + "|")
    for scene in sorted(folder.iterdir()):
        clip = Footage.open(scene / "train.mp4")
        labels = scene / "labels.txt"
        calibration = scene / "camera.xml"
        published = height_errors(read_camera(calibration), labels) if calibration.exists() else ""
        fitted = height_errors(fit_camera(clip.size, *read_people(scene / "people.csv")), labels)
        camera, seconds = timed(estimate_camera, [clip])
        cells = scene.name, published, fitted, height_errors(camera, labels), f"{camera.size_error:.0%}"
        print(f"| {' | '.join(cells)} | {seconds:.1f} |")
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "rows.txt")
        path.write_text("812,-1,584.41,142.32,26.13,63.14,0.9312,-3.512,7.204,0\n" * 1_000_000)
        print(f"a table of a million rows: {timed(lambda: read_table(path).numbers())[1]:.1f} s")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parents[2] / "shared" / "scenes")
