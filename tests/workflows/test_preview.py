import shutil

import cv2
import numpy as np
import pytest
from passerby.cli import app
from passerby.scenes import InputError, Scene
from typer.testing import CliRunner

POSE = "--height 5 --tilt 30 --fov 50"


@pytest.fixture(autouse=True)
def frames(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "frames").mkdir()
    cv2.imwrite("frames/1.png", np.full((180, 240, 3), 128, np.uint8))


def run(line):
    result = CliRunner().invoke(app, line.split(), catch_exceptions=False)
    assert result.exit_code == 0, result.output


def test_scene_writes_the_file_and_redraws_without_touching_it(tmp_path):
    run(f"scene frames {POSE} --out gate.toml")
    assert Scene.load("gate.toml").camera.position[2] == 5
    before = cv2.imread("gate-preview.png")[:180]
    assert 0.02 < (before != 128).any(axis=2).mean() < 0.7
    edited = "# mine\n" + (tmp_path / "gate.toml").read_text().replace("height = 5.0", "height = 3")
    (tmp_path / "gate.toml").write_text(edited)
    run("scene gate.toml --out gate.toml")
    assert (tmp_path / "gate.toml").read_text() == edited
    assert (cv2.imread("gate-preview.png")[:180] != before).any()


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (f"scene gate.toml {POSE} --out gate.toml", "one of the inputs"),
        (f"scene frames {POSE} --out gate.toml", "its zones would be lost"),
        (f"scene frames {POSE} --out project.toml", "not a scene file"),
        (f"scene frames {POSE} --out frames/gate.toml", "would become a frame"),
        (f"scene frames {POSE} --out photo.toml", "not a preview"),
        ("scene frames --out new.toml", "too few people"),
        ("scene frames --height 5 --tilt -70 --fov 50 --out new.toml", "sees no ground"),
        ("mark frames --out frames/1.png", "must end in .html"),
    ],
)
def test_a_refusal_changes_nothing(tmp_path, line, cause):
    (tmp_path / "gate.toml").write_text("footage = 'frames'\n[zones]\ndoor = [[0, 0], [9, 0], [9, 9]]")
    (tmp_path / "project.toml").write_text("name = 'other'")
    shutil.copy("frames/1.png", "photo-preview.png")

    def contents():
        return {path: path.read_bytes() for path in tmp_path.rglob("*.*")}

    before = contents()
    with pytest.raises(InputError, match=cause):
        run(line)
    assert contents() == before


def test_mark_writes_a_page_with_the_frame_in_it(tmp_path):
    run("mark frames --out page.html")
    assert (tmp_path / "page.html").read_text().count("data:image/jpeg") == 1
