"""Where a frame's time goes, beside a floor for each stage: the time just to move its data.

The mean over the first frames of the five real scenes, on one thread, under the profiler.
"""

import argparse
import cProfile
import pstats
import time
from collections import Counter
from itertools import islice
from unittest.mock import patch

import cv2
import numpy as np
from footage import NAMES, frames_of
from passerby.detector import Detector
from passerby.detector.boosting import ensemble
from passerby.detector.features import cells
from passerby.workflows.report import text_table
from trained import add_models_option, model_of

FRAMES = 80
STAGES = {
    "scaling": {"<resize>"},
    "planes": {"_planes", "_halve"},
    "sampling and cells": {"_describe"},
    "trees, many windows at once": {"_run"},
    "the first trees, and gathering for the rest": {"_sift", "_copy", "<transpose>"},
}


def seconds(work, *arguments) -> float:
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def floors(detector: Detector, frames: list[np.ndarray]) -> Counter:
    """Seconds to read each large frame; to subtract the plate; to fetch each sample's two words in order;
    and to copy, within the cache, a byte for each answer that the trees compute."""
    counts, describe, run = Counter(), cells._describe, ensemble._run

    def describing(pairs, layout, grids, work, *rest):
        counts["words"] += 2 * len(grids) * work.shape[1]
        describe(pairs, layout, grids, work, *rest)

    def running(values, pitch, nodes, *rest):
        counts["answers"] += pitch * nodes[..., 0].size
        run(values, pitch, nodes, *rest)

    with patch.object(cells, "_describe", describing), patch.object(ensemble, "_run", running):
        detector.reset()
        list(map(detector.detect, frames))
    plate, few = detector.model.plates[0], np.arange(8192)
    images = [cv2.resize(frame, plate.shape[1::-1]) for frame in frames]
    words, a, b, spare = few.astype(np.int32), *np.zeros((2, 100_000), np.uint8), plate.copy()
    word_s = min(seconds(words.take, few, None, None, "wrap") for _ in range(99)) / len(few)
    byte_s = min(seconds(np.copyto, a, b) for _ in range(99)) / len(a)
    scaling = sum(seconds(frame.max) for frame in frames if frame.shape != plate.shape)
    planes = sum(seconds(cv2.absdiff, image, plate, spare) for image in images)
    times = scaling, planes, counts["words"] * word_s, counts["answers"] * byte_s
    return Counter(dict(zip(STAGES, times, strict=False)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_models_option(parser)
    models, profile, least = parser.parse_args().models, cProfile.Profile(), Counter()
    cv2.setNumThreads(1)
    for name in NAMES:
        detector, frames = Detector.load(model_of(name, models)), list(islice(frames_of(name), FRAMES))
        detector.warm_up()
        profile.runcall(list, map(detector.detect, frames))
        least += floors(detector, frames)
    spent = Counter()
    for (_, _, function), (_, _, own_s, *_) in pstats.Stats(profile).stats.items():
        spent[next((stage for stage in STAGES if function in STAGES[stage]), "all else")] += own_s
    ms = 1000 / FRAMES / len(NAMES)
    rows = [[each, f"{ms * spent[each]:.2f}", f"{ms * least[each]:.2f}" * (each in least)] for each in spent]
    print(text_table(["stage", "ms a frame", "floor"], sorted(rows)))


if __name__ == "__main__":
    main()
