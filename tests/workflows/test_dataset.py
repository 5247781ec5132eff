import cv2
import numpy as np
import pytest
from passerby.cli import app
from passerby.detector import Detector
from passerby.detector.boxes import overlaps
from passerby.generator import Population
from passerby.generator.export import DatasetSettings
from passerby.scenes import Camera, InputError, InputWarning, Scene
from passerby.workflows.dataset import generate, open_dataset
from passerby.workflows.dataset.backdrops import BackdropMaker
from passerby.workflows.dataset.search import Search
from typer.testing import CliRunner

CAMERA = Camera.from_pose((320, 240), 5, 25, 45)
MAGENTA, BIN = (200, 0, 200), (10, 10, 30, 60)


@pytest.fixture(scope="module")
def scene(tmp_path_factory):
    """Two magenta people: one walks along row 200, and one stands still throughout."""
    folder = tmp_path_factory.mktemp("footage")
    for index in range(40):
        frame = np.full((240, 320, 3), 140, np.uint8)
        frame[130:200, 5 + 7 * index : 25 + 7 * index] = frame[20:70, 150:165] = MAGENTA
        cv2.imwrite(str(folder / f"{index}.png"), frame)
    return Scene([folder], CAMERA)


class MagentaSearch:
    """Like a real detector, it overlooks whoever is in the plate, until it is asked for just them."""

    def standing_still(self, plate):
        x, y, w, h, _ = cv2.connectedComponentsWithStats(cv2.inRange(plate, MAGENTA, MAGENTA))[2][1:].T
        return np.column_stack([x, y, x + w, y + h]), np.array([BIN])

    def people(self, image):
        boxes, _ = self.standing_still(image)
        boxes = boxes[boxes[:, 1] > 100]
        return boxes, np.column_stack([boxes[:, ::2].mean(axis=1), boxes[:, 3]])


def test_real_people_are_removed_and_rendered_ones_stand_where_they_walked(scene):
    maker = BackdropMaker(scene, CAMERA, DatasetSettings.of(count=16), Population())
    backdrops = list(maker.from_footage(MagentaSearch(), lambda clip: clip.count))
    assert len(backdrops) == 2
    for backdrop in backdrops:
        assert np.abs(backdrop.image.astype(int) - 140).max() <= 3
        assert any("never left" in doubt.why for doubt in backdrop.doubts)
        assert ("something that never moves looks like a person", BIN) in backdrop.doubts
        ground = backdrop.composer.places().ground
        assert np.abs(ground[:, 1] - CAMERA.ground([160, 200])[1]).max() < 0.6


def test_held_out_frames_are_real_and_later_than_every_background(scene, tmp_path):
    settings = DatasetSettings.of(count=24, holdout=3, search=False, image_format="png", per_frame=(1, 2))
    manifest = generate(scene, settings, tmp_path)
    assert manifest["holdout"] == [f"holdout/{number:06d}.png" for number in (33, 37, 40)]
    assert np.array_equal(cv2.imread(str(tmp_path / "holdout/000040.png")), scene.clips[0].read([39])[0])
    assert max(background["frame"] for background in manifest["backgrounds"]) <= 30
    assert len(manifest["doubtful_images"]) == 24  # nobody looked for the one who stands still
    with pytest.raises(InputError, match="at most half"):
        open_dataset(scene, DatasetSettings.of(count=1, holdout=21))


def test_a_scene_files_walkable_area_decides_and_empty_footage_warns(tmp_path):
    cv2.imwrite(str(tmp_path / "empty.png"), np.full((240, 320, 3), 140, np.uint8))
    settings = DatasetSettings.of(count=4, search=False)
    area = np.array([[0, 100], [150, 100], [150, 200], [0, 200]])
    ground = [
        label.ground_m
        for sample in open_dataset(Scene([tmp_path], CAMERA, (area,)), settings)
        for label in sample.labels
    ]
    assert len(ground) > 10 and max(x for x, _ in ground) < 0
    with pytest.warns(InputWarning, match="walkable"):
        open_dataset(Scene([tmp_path], CAMERA), settings)


@pytest.mark.parametrize("backgrounds", ["plaza", "plain", "given"])
def test_the_command_needs_only_a_camera(scene, tmp_path, backgrounds):
    given = str(scene.clips[0].path) if backgrounds == "given" else backgrounds
    words = "generate --size 200x160 --height 5 --tilt 25 --fov 45 --count 2 --per-frame 3"
    result = CliRunner().invoke(app, [*words.split(), "--out", str(tmp_path), "--backgrounds", given])
    assert result.exit_code == 0, result.output
    assert cv2.imread(str(tmp_path / "images/000001.jpg")).shape == (160, 200, 3)
    assert (tmp_path / "annotations.json").exists() and (tmp_path / "contact-sheet.jpg").exists()
    assert ("unlabelled person" in result.output) == (backgrounds == "given")


def test_a_bad_motion_file_leaves_no_output(scene, tmp_path):
    (tmp_path / "bad.bvh").write_text("HIERARCHY\n")
    with pytest.raises(InputError, match=r"bad\.bvh: has no MOTION"):
        generate(scene, DatasetSettings.of(count=1, motions=[tmp_path / "bad.bvh"]), tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_worker_processes_write_the_same_crops_as_one_thread(tmp_path, monkeypatch):
    monkeypatch.setattr("passerby.workflows.dataset.making._PROCESSES_FROM", 0)
    settings = DatasetSettings.of(count=8, negatives=260, format="crops", backgrounds="plain")
    for threads in (1, 2):
        generate(Scene((), CAMERA), settings, tmp_path / str(threads), threads)
    one, two = ([file.read_bytes() for file in sorted((tmp_path / n).rglob("*.*"))] for n in "12")
    assert one == two and len(one) == 3 * 8 + 260 + 4


def test_a_trained_model_empties_the_plaza_and_one_of_another_view_is_refused(
    plaza, plaza_clip, model_path, scene
):
    settings = DatasetSettings.of(count=8, model=model_path)
    (backdrop,) = open_dataset(plaza, settings).backdrops
    filmed = plaza.clips[0].read([backdrop.frame - 1])[0]
    before, after = (cv2.absdiff(image, plaza_clip.background) > 50 for image in (filmed, backdrop.image))
    assert after[before].mean() < 0.05
    with pytest.raises(InputError, match="another view"):
        open_dataset(scene, settings)


def test_someone_who_is_part_of_the_plate_is_found(plaza_clip, model_path):
    feet = np.array([[240.0, 250]])
    frame = plaza_clip.composer.compose(plaza_clip.background, np.random.default_rng(0), 1, feet)
    found, _ = Search(Detector.load(model_path)).standing_still(frame.image)
    assert overlaps(found, frame.boxes).max() > 0.5
