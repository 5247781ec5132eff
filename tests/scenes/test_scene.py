import shutil
from dataclasses import replace
from importlib.resources import files

import numpy as np
import pytest
from passerby.scenes import Camera, CameraSpec, InputError, Scene, SceneFile, open_scene

from .calibration import examples
from .samples import numbered_frames, size_error, standing_people, street, write_video

TEXT = """
Footage = 'clips\\gate.mp4'
size = [256, 128]
walkable = [[-0.5, -0.5], [255.5, -0.5], [255.5, 127.5]]

[camera]
height = "4,5"
TILT = 30
fov = 50

[zones]
"Front door" = [[0.5, 0.5], [20.5, 0.5], [20.5, 40.5]]

[training]
Seed = 3
"""


@pytest.fixture
def path(tmp_path):
    (tmp_path / "site/clips").mkdir(parents=True)
    write_video(tmp_path / "site/clips/gate.mp4", numbered_frames(3))
    (tmp_path / "site/gate.toml").write_text(TEXT)
    return tmp_path / "site/gate.toml"


def test_a_scene_file_comes_at_the_size_of_its_footage(path):
    scene = Scene.load(path)
    assert scene.camera == Camera.from_pose((128, 64), 4.5, 30, 50)
    assert scene.walkable[0].tolist() == [[-0.5, -0.5], [127.5, -0.5], [127.5, 63.5]]
    assert scene.zones["Front door"].tolist() == [[0, 0], [10, 0], [10, 20]]
    assert scene.settings == {"seed": 3} and not scene.camera_is_estimated
    assert scene.files == (path, path.parent / "clips/gate.mp4")


def test_a_saved_scene_can_be_moved_with_its_folder(path, tmp_path):
    scene = Scene.load(path)
    scene.save(path.parent / "scenes/copy.toml")
    shutil.move(path.parent, tmp_path / "moved")
    copy = Scene.load(tmp_path / "moved/scenes/copy.toml")
    assert copy.camera == scene.camera and copy.settings == scene.settings
    assert copy.to_file().camera == CameraSpec(height=4.5, tilt=30, fov=50)
    np.testing.assert_array_equal(copy.zones["Front door"], scene.zones["Front door"])


def test_a_replaced_camera_is_saved_in_full(path):
    camera = Camera.from_pose((128, 64), 3, 80, 150, fisheye=True)
    replace(Scene.load(path), camera=camera).save(path)
    assert Scene.load(path).camera == camera


def test_options_replace_the_files_camera(path):
    assert open_scene([path], CameraSpec(height=2, tilt=10, fov=40)).camera.position[2] == 2


def test_marks_made_at_another_size(path):
    true = Camera.from_pose((512, 256), 4, 25, 50)
    marks = np.hstack(standing_people(true, 12, np.random.default_rng(0))).tolist()
    path.write_text(f"footage = 'clips/gate.mp4'\nsize = [512, 256]\n[camera]\nmarks = {marks}")
    assert size_error(Scene.load(path).camera.resized(true.size), true) < 0.03


def test_footage_that_says_it_is_squeezed(tmp_path):
    clip = write_video(tmp_path / "half.mp4", numbered_frames(1, (160, 240)), aspect=2)
    camera = open_scene([clip], CameraSpec(height=4, tilt=25, fov=50)).camera
    assert size_error(camera, Camera.from_pose((320, 240), 4, 25, 50).resized((160, 240))) < 1e-6


def test_a_lens_alone_is_completed_from_the_footage(tmp_path):
    true = examples.CAMERA.resized((320, 240))
    (tmp_path / "lens.yaml").write_text(examples.ros())
    clip = write_video(tmp_path / "clip.mp4", street(true), preset="ultrafast")
    scene = open_scene([clip], CameraSpec(calibration=tmp_path / "lens.yaml"))
    assert scene.camera_is_estimated and size_error(scene.camera, true) < 0.12
    better = scene.refit(*standing_people(true, 30, np.random.default_rng(0)))
    assert better.lens == scene.camera.lens and size_error(better, true) < 0.01


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("walkable", "walkabel", "did you mean 'walkable'"),
        ("TILT", "tlit", "camera: unknown key 'tlit'; did you mean 'tilt'"),
        ("size =", "fov = 3\nsize =", r"belongs under \[camera\]"),
        ("fov = 50", "fov = 50\nFOV = 60", "given twice"),
        ("fov = 50", "fov = 500", "field of view"),
        ("fov = 50", "fov = 'wide'", "camera.fov"),
        ("30", "-60", "sees no ground"),
        (", [20.5, 40.5]", "", "zones.Front door.*at least 3"),
        ("'clips\\gate.mp4'", '"clips\\gate.mp4"', "single quotes"),
        ("'clips\\gate.mp4'", "[]", "names no footage"),
        ("'clips\\gate.mp4'", "'rtsp://a:s3cret@127.0.0.1/'", "under the key stream$"),
        ("Footage = 'clips\\gate.mp4'", "stream = 'rtsp://127.0.0.1/'", "passerby scene"),
        ("size =", "format = 2\nsize =", "newer Passerby"),
    ],
)
def test_faults_name_the_file_and_the_cause(path, old, new, cause):
    path.write_text(TEXT.replace(old, new))
    with pytest.raises(InputError, match=f"gate.toml: .*{cause}"):
        Scene.load(path)


def test_the_examples_are_valid():
    paths = [path for path in (files("passerby.scenes") / "examples").iterdir() if path.suffix == ".toml"]
    assert len(paths) == 3
    for path in paths:
        file = SceneFile.read(path)
        assert file.camera.solve(file.size).size == file.size
