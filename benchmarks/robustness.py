"""Whether the detector stays right when the light, the camera or the scene changes."""

import argparse
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from footage import NAMES, figures, frames_of, run
from passerby.detector import Detector
from passerby.detector.boxes import overlaps
from passerby.generator import Ambience, Composer, Population
from passerby.scenes import Footage
from trained import SCENES, add_models_option, model_of

sys.path.append(str(Path(__file__).parents[1] / "tests/scenes"))
from samples import write_video

SCENE = "pets09-s2l1"
Change = Callable[[np.ndarray, int], np.ndarray]


def exposed(frame: np.ndarray, gain: float) -> np.ndarray:
    return cv2.convertScaleAbs(frame, alpha=gain)


def noisy_grey(frame: np.ndarray, number: int) -> np.ndarray:
    noise = np.random.default_rng(number).standard_normal(frame.shape[:2], np.float32) * 8
    grey = cv2.add(cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY), noise, dtype=cv2.CV_8U)
    return cv2.cvtColor(grey, cv2.COLOR_GRAY2BGR)


def moved(frame: np.ndarray, shift: np.ndarray) -> np.ndarray:
    return cv2.warpAffine(
        frame, np.column_stack([np.eye(2), shift]), frame.shape[1::-1], borderMode=cv2.BORDER_REFLECT
    )


def changes(detector: Detector, frames: list[np.ndarray]) -> Iterator[tuple[str, float]]:
    def sway(number: int) -> np.ndarray:
        return 5 * np.sin(np.array([0.9, 0.61]) * number)

    def ap(change: Change, back: Callable[[np.ndarray, int], np.ndarray] = lambda boxes, _: boxes) -> float:
        found = run(detector, (change(frame, n) for n, frame in enumerate(frames, 1))).found
        return figures(SCENE, {n: replace(each, boxes=back(each.boxes, n)) for n, each in found.items()})[
            "ap"
        ]

    yield "as it is", ap(lambda frame, _: frame)
    yield "30% darker from frame 100", ap(lambda frame, n: exposed(frame, 0.7 if n >= 100 else 1))
    yield "30% brighter from frame 100", ap(lambda frame, n: exposed(frame, 1.3 if n >= 100 else 1))
    yield "slowly 30% darker", ap(lambda frame, n: exposed(frame, 1 - 0.3 * n / len(frames)))
    yield "noisy grey from frame 100", ap(lambda frame, n: noisy_grey(frame, n) if n >= 100 else frame)
    yield "swaying by 5 px", ap(lambda frame, n: moved(frame, sway(n)), lambda b, n: b - np.tile(sway(n), 2))
    zoom = np.tile(np.divide(frames[0].shape[1::-1], (640, 360)), 2)
    yield (
        "at 640x360",
        ap(
            lambda frame, _: cv2.resize(frame, (640, 360), interpolation=cv2.INTER_AREA),
            lambda b, _: b * zoom,
        ),
    )
    yield (
        "pets09-s2l2, in hard sun",
        figures("pets09-s2l2", run(detector, frames_of("pets09-s2l2")).found)["ap"],
    )


def stored_on_its_side(detector: Detector, frames: list[np.ndarray]) -> float:
    with tempfile.TemporaryDirectory() as folder:
        turned = [np.rot90(frame, -1) for frame in frames]
        video = write_video(Path(folder, "phone.mp4"), turned, round(detector.fps), rotation=90)
        return figures(SCENE, run(detector, (frame.image for frame in Footage.open(video).frames())).found)[
            "ap"
        ]


def stills(name: str, detector: Detector) -> float:
    """AP when each scored frame is the first of a stream."""
    scored, found = set(np.loadtxt(SCENES / name / "labels.txt", delimiter=",", usecols=0)), {}
    detector.min_score = 0
    for number, frame in enumerate(frames_of(name), 1):
        if number in scored:
            detector.reset()
            found[number] = detector.detect(frame)
    return figures(name, found)["ap"]


def day(detector: Detector, frames: list[np.ndarray]) -> tuple[float, float]:
    """AP at noon and a day later, the light sinking to a blue fifth between, at a frame every 30 s."""
    detector.min_score = 0
    detector.reset()
    start = {n: detector.detect(frame, n / detector.fps) for n, frame in enumerate(frames, 1)}
    for step in range(2880):
        night = np.sin(np.pi * step / 2880) ** 2
        light = np.diag(1 - night * np.array([0.7, 0.8, 0.85]))
        detector.detect(cv2.transform(frames[step % len(frames)], light), 100 + 30 * step)
    end = {n: detector.detect(frame, 86_500 + n / detector.fps) for n, frame in enumerate(frames, 1)}
    return figures(SCENE, start)["ap"], figures(SCENE, end)["ap"]


class Stage:
    """Rendered things on the scene's plate, with sensor noise."""

    def __init__(self, detector: Detector) -> None:
        clip = Footage.open(SCENES / SCENE / "train.mp4")
        self.plate = detector.model.plates[0]
        ambience = Ambience.measure(clip.read(clip.spread(16)), self.plate)
        self.composer = Composer(detector.camera, ambience, Population(standing=1, in_company=0, crowds=0))
        self._noise = np.random.default_rng(0).normal(0, 2, (7, *self.plate.shape)).round().astype(np.int8)

    def filmed(self, image: np.ndarray, number: int) -> np.ndarray:
        return cv2.add(image, self._noise[number % len(self._noise)], dtype=cv2.CV_8U)


def standing(detector: Detector, stage: Stage) -> tuple[str, int]:
    """People stand for ten minutes while the light fades by a fifth. Who is still found, and ghosts after."""
    feet = np.array([[120, 330], [250, 480], [420, 300], [560, 400], [680, 280], [380, 520]])
    people = stage.composer.compose(stage.plate, np.random.default_rng(1), 6, feet)
    detector.min_score = None
    detector.reset()
    detector.detect(stage.plate, 0)
    for step in range(1, 1200):
        detector.detect(stage.filmed(exposed(people.image, 1 - step / 6000), step), step / 2)
    found = detector.detect(exposed(people.image, 0.8), 600)
    kept = (overlaps(people.boxes, found.boxes).max(axis=1, initial=0) > 0.5).sum()
    after = [detector.detect(stage.filmed(exposed(stage.plate, 0.8), n), 601 + n / 7) for n in range(100)]
    return f"{kept} of {len(people.boxes)}", sum(map(len, after))


def false_alarms(detector: Detector, stage: Stage) -> float:
    """In 100 frames with moving shadows, headlights, a tree, a car and a dog."""
    kinds, alarms = ["shadow", "shadow", "dapple", "headlights", "tree", "rustle", "car", "dog"], []
    detector.min_score = None
    for seed in range(20):
        detector.reset()
        for n in range(30):
            image = stage.composer.clutter(
                stage.plate, np.random.default_rng(seed), kinds=kinds, time_s=n / 7
            )
            alarms.append(len(detector.detect(stage.filmed(image, n))))
    return 100 * float(np.mean(alarms))


def statuses(detector: Detector, frame: np.ndarray) -> Iterator[tuple[str, str]]:
    views = {
        "turned by 40 px": moved(frame, np.array([40, 0])),
        "replaced": next(frames_of("tud-stadtmitte")),
        "covered": cv2.GaussianBlur(frame, (0, 0), 60) // 3,
    }
    for name, view in views.items():
        detector.reset()
        detector.detect(frame)
        yield name, f"{detector.detect(view).status}, then {detector.detect(frame).status}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_models_option(parser)
    models = parser.parse_args().models
    detector, frames = Detector.load(model_of(SCENE, models)), list(frames_of(SCENE))
    for name, ap in changes(detector, frames):
        print(f"AP, {name}: {ap:.3f}")
    print(f"AP, stored on its side with a rotation tag: {stored_on_its_side(detector, frames):.3f}")
    for name, status in statuses(detector, frames[0]):
        print(f"camera {name}: {status}")
    stage = Stage(detector)
    print("after standing ten minutes (synthetic): {} found, {} ghosts".format(*standing(detector, stage)))
    print(f"false alarms in 100 frames without people (synthetic): {false_alarms(detector, stage):.2f}")
    print("AP before and after a simulated day: {:.3f}, {:.3f}".format(*day(detector, frames)))
    for name in NAMES:
        print(f"AP on single frames, {name}: {stills(name, Detector.load(model_of(name, models))):.3f}")


if __name__ == "__main__":
    main()
