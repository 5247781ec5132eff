"""The generator's speed to disk, its memory, and its two renderers side by side, on the plaza unless named.

Rates are of whole commands, start-up included, and of the samples alone: the difference of two runs.
"""

import argparse
import tempfile
import time
from collections.abc import Sequence

import numpy as np
from passerby.generator import Composer
from passerby.scenes import Camera
from processes import Cost, cost_of
from trained import footage_of

VIEW = ["--size", "768x576", "--height", "6.2", "--tilt", "21", "--fov", "42", "--per-frame", "10"]
LENSES = {"pinhole": (), "distorting": (-0.3, 0.1)}


def generate(count: int, *options: object, view: Sequence[object] = VIEW) -> Cost:
    with tempfile.TemporaryDirectory() as folder:
        return cost_of("generate", *view, "--out", folder, "--count", count, *options)


def speed() -> None:
    generate(1)  # compiles
    for name, few, many, options in (
        ("frames, coco", 400, 2400, ()),
        ("positives alone", 4096, 40_960, ("--format", "crops", "--negatives", "0")),
        ("positives, with as many negatives", 4096, 20_480, ("--format", "crops")),
    ):
        short, long = (generate(count, *options).seconds for count in (few, many))
        print(f"{name}: {(many - few) / (long - short):.0f} a second; {many} in {long:.1f} s", flush=True)


def memory() -> None:
    for count in (1000, 10_000):
        print(f"{count} frames: {generate(count).peaks_mb[-1]:.0f} MB in all its processes", flush=True)
    for name in ("pets09-s2l1", "mot17-04"):
        for format_, count in (("coco", 1000), ("crops", 10_000)):
            cost = generate(count, "--format", format_, view=footage_of(name))
            print(
                f"{name}, {count} in {format_}: {cost.seconds:.0f} s, {cost.peaks_mb[-1]:.0f} MB", flush=True
            )


def renderers() -> None:
    grey = np.full((576, 768, 3), 140, np.uint8)
    for lens, distortion in LENSES.items():
        camera, masks, seconds = Camera.from_pose((768, 576), 6.2, 21, 55, distortion=distortion), [], []
        for name in ("numba", "pyrender"):
            composer = Composer(camera, renderer=name, smooth_px=240)
            composer.compose(grey, np.random.default_rng(0), 1)
            start = time.perf_counter()
            frames = [composer.compose(grey, np.random.default_rng(seed), 10) for seed in range(5)]
            seconds.append((time.perf_counter() - start) / len(frames))
            masks.append(np.array([frame.person >= 0 for frame in frames]))
        print(
            f"{lens}: IoU {(masks[0] & masks[1]).sum() / (masks[0] | masks[1]).sum():.3f}; a frame takes "
            f"{1000 * seconds[0]:.0f} ms against pyrender's {1000 * seconds[1]:.0f}, "
            f"{seconds[1] / seconds[0]:.0f} times"
        )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (speed, memory, renderers)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=parts)
    chosen = parser.parse_args().part
    for part in [parts[chosen]] if chosen else parts.values():
        part()
