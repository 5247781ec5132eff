import cv2
import numpy as np
import pytest
from passerby.generator import Ambience, Composer, Light, Population
from passerby.generator.backgrounds import Clearing, walked_ground, with_foreground
from passerby.generator.daylight import measure_light
from passerby.scenes import Camera

rng = np.random.default_rng


def tiles(blur=0.0):
    colours = cv2.resize(
        rng(0).integers(0, 256, (12, 16, 3), np.uint8), (320, 240), interpolation=cv2.INTER_NEAREST
    )
    return cv2.GaussianBlur(colours, (0, 0), blur) if blur else colours


def filmed(plate, noise=0.0):
    return (plate + rng(1).normal(0, noise, (4, 240, 320, 1))).round().clip(0, 255).astype(np.uint8)


@pytest.mark.parametrize("sigma", [0.8, 1.5])
def test_blur_is_measured(sigma):
    assert Ambience.measure(filmed(tiles(sigma)), tiles(sigma)).blur_px == pytest.approx(sigma, abs=0.25)


@pytest.mark.parametrize("sigma", [0, 2, 6])
def test_noise_is_measured(sigma):
    assert Ambience.measure(filmed(tiles(), sigma), tiles()).noise == pytest.approx(sigma, rel=0.2)


def test_compression_is_measured():
    clean = cv2.GaussianBlur(rng(0).integers(0, 256, (240, 320, 3), np.uint8), (0, 0), 1.5)
    coarse = cv2.imdecode(cv2.imencode(".jpg", clean, [cv2.IMWRITE_JPEG_QUALITY, 45])[1], cv2.IMREAD_COLOR)
    assert Ambience.measure(clean[None], clean).quality is None
    assert Ambience.measure(coarse[None], coarse).quality in (30, 45, 60)


def test_grey_hazy_footage_gives_grey_hazy_people(camera):
    night = cv2.cvtColor(cv2.cvtColor(tiles(), cv2.COLOR_BGR2GRAY) // 2 + 50, cv2.COLOR_GRAY2BGR)
    frame = Composer(camera, Ambience.measure(filmed(night, 1), night)).compose(night, rng(0), 8)
    people = frame.image[frame.person >= 0]
    assert np.ptp(people, axis=1).max() <= 1 and np.percentile(people, 1) > 45


@pytest.mark.parametrize("sun", [Light(150, 35, 0.7, 0.45), Light(shadow=0)])
def test_the_light_is_read_from_shadows(camera, grey, sun):
    composer = Composer(camera, Ambience(light=sun), Population(in_company=0, crowds=0, children=0))
    frames = [composer.compose(grey, rng(seed), 4) for seed in range(14)]
    feet = [camera.project(np.column_stack([frame.ground, np.zeros(4)])) for frame in frames]
    light = measure_light(camera, np.array([f.image for f in frames]), grey, [f.boxes for f in frames], feet)
    assert light.shadow == pytest.approx(sun.shadow, abs=0.15)
    if sun.shadow:
        assert (light.azimuth_deg, light.elevation_deg) == pytest.approx((150, 35), abs=8)


def test_clearing_removes_those_who_pass_linger_or_never_leave():
    scene = np.dstack([np.tile(np.linspace(100, 180, 320, dtype=np.uint8), (240, 1))] * 3)
    frames, people = np.repeat(scene[None], 12, axis=0), []
    for index, frame in enumerate(frames):
        boxes = [[260, 30, 280, 90]] + [[150, 30, 170, 90]] * (index < 9)
        for x1, y1, x2, y2 in [*boxes, [20 * index, 150, 20 * index + 20, 210]]:  # the last is not detected
            frame[y1:y2, x1:x2] = 20
        people.append(np.array(boxes, float))
    clearing = Clearing.of(frames, people)
    assert np.array_equal(clearing.plate[:, :220], scene[:, :220])
    assert cv2.absdiff(clearing.emptied(3), scene).max() <= 6
    assert clearing.doubts and all(x1 < 260 < 280 < x2 for _, (x1, _, x2, _) in clearing.doubts[:1])


def test_walkable_ground_follows_the_feet_but_not_a_stray_one_or_a_parked_car(camera, grey):
    feet = np.vstack([np.column_stack([np.arange(10, 310, 6.0), np.full(50, 180)]), [[160, 20]]])
    grey[170:190, 100:108] = 255
    mask = walked_ground(camera, feet, grey)
    assert mask[180, 120:300].all() and not mask[:150].any() and not mask[180, 104]
    assert walked_ground(camera, feet[:3], grey) is None


def test_the_ground_before_a_path_counts_unless_the_camera_looks_down(camera):
    path = np.array([[0, 0], [1, 0], [0, 0]], np.uint8)
    assert with_foreground(camera, path).tolist() == [[0, 0], [1, 0], [1, 0]]
    assert np.array_equal(with_foreground(Camera.from_pose((320, 240), 5, 85, 60), path), path)
