"""Files of format version 1, made from generated footage. Every later release must open them whole."""

from pathlib import Path

import numpy as np
import pytest
from passerby.detector import Detector
from passerby.detector.boxes import overlaps
from passerby.scenes import Scene

STORED = Path(__file__).with_name("version-1")


def test_the_scene_file_opens_whole():
    scene = Scene.load(STORED / "plaza.toml")
    assert (scene.size, scene.clips[0].count, scene.settings) == ((256, 192), 1, {"effort": 0.15})
    assert (scene.camera.position[2], scene.camera.tilt_deg) == pytest.approx((6.2, 21))
    assert scene.walkable[0].tolist() == [[0, 20], [256, 20], [256, 192], [0, 192]]
    assert scene.occluders[0].tolist() == [[10, 30], [20, 30], [20, 90]]
    assert scene.zones["left"].tolist() == [[0, 0], [128, 0], [128, 192], [0, 192]]


def test_the_model_still_finds_its_people():
    detector, scene = Detector.load(STORED / "plaza.npz"), Scene.load(STORED / "plaza.toml")
    assert (detector.camera, detector.settings.effort, detector.threshold) == (scene.camera, 0.15, 0.628)
    found = detector.detect(next(scene.clips[0].frames()).image)
    rendered = np.array([[149, 62, 165, 129], [133, 62, 154, 119], [130, 115, 148, 188]])
    assert overlaps(rendered, found.boxes).max(axis=1).min() > 0.5
    assert found.scores[0] == pytest.approx(0.877, abs=0.03)
