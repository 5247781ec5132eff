import os
from importlib.util import find_spec
from types import SimpleNamespace

import cv2
import pytest
from passerby.scenes import InputError
from passerby.workflows import cluster, fleet
from passerby.workflows.fleet import train_fleet
from passerby.workflows.training import Recipe

from .stand_ins import picture

CAMERA = "[camera]\nheight = 4\ntilt = 20\nfov = 60\n"


def test_only_changed_cameras_are_trained_and_a_bad_one_fails_alone(tmp_path, monkeypatch):
    def write_model(scene, model, *_):
        model.parent.mkdir(exist_ok=True)
        model.write_text("model")
        return SimpleNamespace(notes=[])

    def statuses(seed=0):
        return [each.status for each in train_fleet(scenes, out, Recipe.checked("default", seed=seed))]

    monkeypatch.setattr(fleet, "train_to_file", write_model)
    scenes, out = [tmp_path / f"{name}.toml" for name in ("a", "=b", "c")], tmp_path / "models"
    for scene in scenes:
        scene.write_text(f'footage = ["{scene.stem}.png"]\n{CAMERA}')
    for name in "ac":
        cv2.imwrite(tmp_path / f"{name}.png", picture())
    assert statuses() == ["trained", "failed", "trained"]
    assert f"'=b,failed,{tmp_path}/=b.png: no such file" in (out / "fleet.csv").read_text()

    os.utime(tmp_path / "a.png", (0, 0))
    scenes[0].write_text(scenes[0].read_text() + "[zones]\ndoor = [[0, 0], [9, 0], [9, 9]]\n")
    cv2.imwrite(tmp_path / "=b.png", picture())
    cv2.imwrite(tmp_path / "c.png", picture(grey=81))
    assert statuses() == ["unchanged", "trained", "trained"]

    (out / "a.npz").write_text("damaged")
    scenes[1].write_text(scenes[1].read_text().replace("height = 4", "height = 5"))
    assert statuses() == ["trained", "trained", "unchanged"]
    assert statuses(seed=1) == ["trained"] * 3


def test_an_address_that_is_no_schedulers(require):
    require(find_spec("distributed"), "needs the extra cluster")
    with pytest.raises(InputError, match="no Dask scheduler"), cluster.executor("nonsense://127.0.0.1:1"):
        pass
