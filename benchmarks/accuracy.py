"""Accuracy beside time on each real scene, next to the peers. Detection is timed on one thread."""

import argparse
import sys
import time
from pathlib import Path

import cv2
import numpy as np
from footage import NAMES, figures, frames_of, run
from passerby.detector import Detector
from passerby.detector.evaluation import evaluate, read_detections, read_labels
from passerby.workflows.report import text_table
from trained import SCENES, add_models_option, train_model
from yardstick import yardstick_ms

PEERS = {
    "YOLOv8n, 640 px": "yolov8n",
    "YOLOv8n, 1280 px": "yolov8n-1280",
    "NanoDet-m": "nanodet",
    "DETR-R50": "detr",
    "OpenCV HOG": "opencv-hog",
}


def timed_training(name: str, model: Path, seed: int) -> dict[str, float]:
    cost = train_model(name, model, seed)
    return {"train, s": cost.seconds, "cores busy": cost.cores, "train, MB": cost.peaks_mb[-1]}


def measured(name: str, model: Path) -> dict[str, float]:
    detector = Detector.load(model, threads=1)
    found, ms = run(detector, frames_of(name))
    everything = figures(name, found)
    first = next(frames_of(name))
    afresh = []
    for _ in range(9):
        detector.reset()
        start = time.perf_counter()
        detector.detect(first)
        afresh.append(1000 * (time.perf_counter() - start))
    return {
        "Passerby": everything["ap"],
        "  with plain IoU": figures(name, found, "coco")["ap"],
        "  best F1": everything["best_f1"],
        "  F1 by default": figures(name, found, min_score=detector.threshold)["f1"],
        "detect, ms": ms,
        "all changed, ms": float(np.median(afresh)),
    }


def peer_ap(name: str, peer: str) -> float:
    labels = read_labels(SCENES / name / "labels.txt")
    return evaluate(labels, read_detections(SCENES / name / "peers" / f"{peer}.txt", labels), "caltech").ap


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=1, help="trainings of each scene to average")
    parser.add_argument("--reuse", action="store_true", help="measure the models of an earlier run again")
    add_models_option(parser)
    options = parser.parse_args()
    if not SCENES.is_dir():
        sys.exit("this benchmark needs the public scenes in ../shared/scenes")
    cv2.setNumThreads(1)
    results, yardsticks = [], []
    for seed in range(options.seeds):
        yardsticks.append(yardstick_ms())
        for name in NAMES:
            model = options.models / f"{name}{f'-{seed}' * (seed > 0)}.npz"
            training = {} if options.reuse else timed_training(name, model, seed)
            results.append(measured(name, model) | training)
            print(
                name,
                f"seed {seed}:",
                *(f"{key.strip()} {value:.3f};" for key, value in results[-1].items()),
                file=sys.stderr,
            )
    rows = {peer: np.array([peer_ap(name, file) for name in NAMES]) for peer, file in PEERS.items()}
    rows |= {
        key: np.reshape([each[key] for each in results], (-1, len(NAMES))).mean(axis=0) for key in results[0]
    }
    cells = [[key, *(f"{v:.{3 if v < 1 else 1}f}" for v in (*row, row.mean()))] for key, row in rows.items()]
    yardstick, ms = float(np.mean(yardsticks)), rows["detect, ms"]
    cells.append(
        [f"yardstick ({yardstick:.0f} ms) over detect", *(f"{yardstick / v:.0f}" for v in (*ms, ms.mean()))]
    )
    print(text_table(["AP", *NAMES, "mean"], cells))


if __name__ == "__main__":
    main()
