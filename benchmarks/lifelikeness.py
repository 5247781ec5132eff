"""How well rendered people stand in for real ones: one classifier is trained on each, and tested on real.

Both sets of people number 1,900 and meet the same negatives, INRIA's training backgrounds, on which the
rendered ones are also drawn. The test is ../shared/inria/test, which is not INRIA's own protocol.
"""

import argparse
from pathlib import Path

import cv2
import numpy as np
from passerby.detector.boosting.estimator import RealAdaBoost
from passerby.detector.features import hog
from passerby.generator import Ambience, Composer, Population
from passerby.scenes import Camera, Lens
from passerby.scenes.footage.images import list_images, read_image
from passerby.workflows.studies.curves import Det
from sklearn.svm import LinearSVC

INRIA = Path(__file__).parents[2] / "shared/inria"
CLASSIFIERS = {
    "Real AdaBoost": lambda seed: RealAdaBoost(random_state=seed),
    "linear SVM": lambda seed: LinearSVC(C=0.01, random_state=seed),
}


def inria(folder: str) -> np.ndarray:
    return np.array([read_image(file) for file in list_images(INRIA / folder)])


def equal_error_percent(people: np.ndarray, others: np.ndarray) -> float:
    return 100 * Det.of(people, others).equal_error_rate


def on_ground(background: np.ndarray, ground: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The background with something to stand on: a strip of another, foreshortened."""
    horizon, image = rng.integers(50, 108), background.copy()
    strip = cv2.resize(ground[:, 24:40], (64, 128 - horizon), interpolation=cv2.INTER_AREA)
    image[horizon:] = strip + (strip.mean(axis=(0, 1)) - strip) * rng.uniform(0.3, 0.9)
    return image


def rendered(backgrounds: np.ndarray, count: int, seed: int) -> np.ndarray:
    """Crops as INRIA's are cut: a person about 96 pixels tall in 64x128, seen from eye level."""
    rng, crops = np.random.default_rng(seed), []
    population = Population(heights_m=(1.64, 1.80), children=0, standing=0.45)
    while len(crops) < count:
        away, eye = rng.uniform(6, 20), rng.uniform(1.2, 2.2)
        lens = Lens((64, 128), (96 / 1.72 * away,) * 2, (31.5, 63.5))
        camera = Camera.mounted(lens, eye, np.degrees(np.arctan2(eye - 0.86, away)))
        composer = Composer(
            camera, Ambience(black=((8.0,),), blur_px=0.45, noise=1.5), population, smooth_px=200
        )
        for background, ground in backgrounds[rng.integers(len(backgrounds), size=(10, 2))]:
            scenery = on_ground(background, ground, rng) if rng.random() < 0.5 else background
            feet = camera.project([[rng.normal(0, 0.03), away * rng.normal(1, 0.02), 0]])
            frame = composer.compose(scenery, rng, rng.integers(1, 4), feet)
            if frame.visibility[0] > 0.8:
                crops.append(cv2.imdecode(cv2.imencode(".jpg", frame.image)[1], cv2.IMREAD_COLOR))
    return np.array(crops[:count])


def describe(crops: np.ndarray) -> np.ndarray:
    return np.array([hog(crop) for crop in crops], np.float32) / 255


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=3)
    seeds = range(parser.parse_args().seeds)
    backgrounds, real = inria("train/background"), describe(inria("train/people"))
    negatives = describe(backgrounds)
    tests = [describe(inria(f"test/{name}")) for name in ("people", "background")]
    labels = np.arange(len(real) + len(negatives)) < len(real)
    drawn = [describe(rendered(backgrounds, len(real), seed)) for seed in seeds]
    print(f"equal error rate on real people, %, mean of {len(seeds)} seeds\n{'':14} real  rendered  gap")
    for name, make in CLASSIFIERS.items():
        errors = np.zeros(2)
        for seed in seeds:
            for column, people in enumerate((real, drawn[seed])):
                classifier = make(seed).fit(np.vstack([people, negatives]), labels)
                errors[column] += equal_error_percent(*map(classifier.decision_function, tests)) / len(seeds)
        print(f"{name:14}{errors[0]:5.1f}{errors[1]:10.1f}{errors[1] - errors[0]:5.1f}")


if __name__ == "__main__":
    main()
