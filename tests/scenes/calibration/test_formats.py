import numpy as np
import pytest
from passerby.scenes import CameraSpec, InputError, InputWarning, read_camera

from ..samples import size_error, standing_people
from . import examples
from .examples import CAMERA, HOMOGRAPHY, SIZE

POINTS = np.array([[8.0, 5, 0], [9, 7, 1.8], [11, 4, 0.5]])
PEOPLE = standing_people(CAMERA, 12, np.random.default_rng(0))
MARKS = np.hstack(PEOPLE).tolist()


@pytest.fixture
def solve(tmp_path):
    def solve(*texts, size=SIZE, seen=None, **options):
        paths = [tmp_path / f"camera{index}" for index in range(len(texts))]
        for path, text in zip(paths, texts, strict=True):
            path.write_text(text, newline="")
        return CameraSpec.checked({"calibration": paths, **options}).solve(size, seen)

    return solve


COMPLETE = {
    "tsai": [examples.tsai()],
    "tsai, capitals and commas": [examples.tsai().replace('focal="7"', 'FOCAL="7,0"')],
    "ci": [examples.ci()],
    "ci from Windows": [
        "\ufeffGate camera\r\n\r\n" + examples.ci().upper().replace(".", ",").replace("\n", "\r\n")
    ],
    "yaml": [examples.opencv()],
    "yaml of OpenCV 4": ["%YAML:1.0\n" + examples.opencv().split("\n", 1)[1]],
    "xml": [examples.opencv(".xml")],
    "json": [examples.opencv(".json")],
    "millimetres": [examples.opencv(per_metre=1000)],
    "a pair in centimetres": [
        examples.opencv(".xml", lens=False, per_metre=100),
        examples.opencv(".xml", pose=False),
    ],
    "ros and a pose": [examples.ros(), examples.opencv(lens=False)],
}


@pytest.mark.parametrize("kind", COMPLETE)
def test_every_complete_format_gives_the_same_camera(solve, kind):
    camera = solve(*COMPLETE[kind])
    np.testing.assert_allclose(camera.project(POINTS), CAMERA.project(POINTS), atol=1e-4)
    assert not camera.approximate


@pytest.mark.parametrize("kappa", [0.012, -0.002])
def test_tsai_distortion_against_its_own_equations(solve, kappa):
    pixels = np.random.default_rng(0).uniform((0, 0), SIZE, (300, 2))
    sensor = (pixels - (319.5, 239.5)) * 0.01
    ideal = sensor * (1 + kappa * (sensor**2).sum(axis=1, keepdims=True))
    found = solve(examples.tsai(kappa)).lens.project(np.c_[ideal, np.full(300, 7)])
    np.testing.assert_allclose(found, pixels, atol=0.02)


def test_z_pointing_down_is_turned_up(solve):
    camera = solve(examples.opencv(rotation=CAMERA.rotation * (1, -1, -1)))
    np.testing.assert_allclose(camera.project(POINTS), CAMERA.project(POINTS), atol=1e-4)


def test_a_unit_that_could_be_either(solve):
    text = examples.opencv(per_metre=400)  # 2000 up: 2 m or 20 m
    with pytest.raises(InputError, match="--unit"):
        solve(text)
    assert solve(text, unit="CM").position[2] == pytest.approx(20)
    low = solve(text, unit="mm")
    assert solve(text, seen=lambda _: standing_people(low, 9, np.random.default_rng(0))) == low


def test_a_sub_stream_of_a_calibration_with_no_size(solve):
    with pytest.warns(InputWarning, match="640x480"):
        camera = solve(examples.ci(), size=(320, 180))
    np.testing.assert_allclose(camera.project(POINTS), CAMERA.resized((320, 180)).project(POINTS), atol=1e-4)


PARTIAL = {
    "lens": examples.ros(),
    "pose": examples.opencv(lens=False),
    "homography": examples.homography(),
    "homography from pixels to a map": examples.homography(
        -np.diag([30, -30, 1]) @ np.linalg.inv(HOMOGRAPHY)
    ),
}


@pytest.mark.parametrize("kind", PARTIAL)
def test_a_part_is_completed_from_people(solve, kind):
    for camera in solve(PARTIAL[kind], marks=MARKS), solve(PARTIAL[kind], seen=lambda _: PEOPLE):
        assert size_error(camera, CAMERA) < 0.02
        assert camera.approximate
    with pytest.raises(InputError, match="only part of a camera"):
        solve(PARTIAL[kind])


def test_a_part_is_completed_from_measurements(solve):
    assert size_error(solve(PARTIAL["lens"], height=5, tilt=25, roll=3), CAMERA) < 1e-6
    for options in {"height": 5}, {"unit": "m"}:
        np.testing.assert_allclose(
            solve(PARTIAL["homography"], **options).position, CAMERA.position, atol=0.05
        )


def test_ros_fisheye(solve):
    lens = solve(examples.ros("equidistant", (0.1, 0, 0, 0.01)), height=3, tilt=90).lens
    assert lens.fisheye and lens.distortion == (0.1, 0, 0, 0.01)


@pytest.mark.parametrize(
    ("texts", "options", "cause"),
    [
        ([""], {}, "camera0: is empty"),
        (["Dear all"], {}, "not a calibration"),
        ([examples.tsai()[:150]], {}, "not well-formed XML"),
        ([examples.tsai().replace("tz=", "zt=")], {}, "tz is missing"),
        ([examples.ci().replace("RotationW", "W")], {}, "RotationW is missing"),
        ([examples.ros().replace("700.0,", "", 1)], {}, "must hold 9 numbers"),
        (["1 2 3\n2 4 6\n0 0 1"], {}, "singular"),
        (["a: " + "[" * 50 + "]" * 50], {}, "nested too deeply"),
        ([" " * 2**21], {}, "past the limit"),
        ([examples.ros(), examples.ros()], {}, "so does an earlier"),
        ([examples.tsai()], {"height": 3, "tilt": 9}, "already gives the pose"),
        ([examples.tsai()], {"size": (480, 640)}, "turned on its side"),
        ([], {"height": 3, "tilt": 9}, "fov"),
        ([], {"tilt": 9, "fov": 50}, "both the height and the tilt"),
        ([], {"marks": (np.array(MARKS) * 3).tolist()}, "another size"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_faults_are_named(solve, texts, options, cause):
    with pytest.raises(InputError, match=cause):
        solve(*texts, **options)


def test_published_files(shared):
    folder = shared / "calibration"
    for path in folder.glob("tsai-xml/*"):  # one of them is in metres
        assert 1.5 < read_camera(path).position[2] < 8
    assert read_camera(folder / "towncentre-ci/TownCentre-calibration.ci").position[2] == pytest.approx(
        7.8, abs=0.1
    )
    pair = [
        folder / "wildtrack/extrinsic/extr_CVLab1.xml",
        folder / "wildtrack/intrinsic_original/intr_CVLab1.xml",
    ]
    assert CameraSpec(calibration=pair).solve((1920, 1080)).position[2] == pytest.approx(2.9, abs=0.1)
    for path in [*folder.glob("ros-*/*"), *folder.glob("opencv-*/*")]:
        assert any(CameraSpec(calibration=path, height=4, tilt=20).solve(SIZE).lens.distortion)


def test_a_published_homography_agrees_with_the_same_cameras_tsai_file(shared):
    tsai = read_camera(shared / "calibration/tsai-xml/epfl-terrace-tsai-c0.xml")
    path = shared / "calibration/epfl-homography/terrace1-c0-Homography.txt"
    spec = CameraSpec(calibration=path, calibration_size=(360, 288), height=tsai.position[2])
    assert size_error(spec.solve(tsai.size), tsai) < 0.1
