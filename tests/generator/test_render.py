import subprocess
import sys

import cv2
import numpy as np
import pytest
from passerby.generator import Composer, Light
from passerby.generator.body.fabrics import TILE, creases, patterns
from passerby.generator.body.people import People, _carry, wardrobe
from passerby.generator.body.skeleton import rotation
from passerby.generator.render import open_renderer
from passerby.generator.render.canvas import Canvas
from passerby.generator.render.shadows import darken
from passerby.generator.render.shot import Shot, Sprite
from passerby.scenes import Camera, InputError

LENSES = {
    "pinhole": Camera.from_pose((320, 240), 4, 25, 40),
    "distorting": Camera.from_pose((320, 240), 3.5, 40, 75, roll_deg=10, distortion=(-0.3, 0.1)),
    "fisheye": Camera.from_pose((320, 320), 3, 90, 150, fisheye=True),
}


def test_the_z_buffer_matches_a_naive_twin(camera, bare):
    crowd = bare([[0.3, 9]], heading_deg=40)
    mesh, _ = crowd.skin()
    shot = Shot(mesh, camera, Light(), smooth_px=0)
    paint = wardrobe().paint(mesh, crowd.people.outfits, patterns(), 0, 4)
    (sprite,) = open_renderer("numba")(shot, lambda _: paint)

    triangles = mesh.triangles(0)
    pixels = camera.project(triangles.vertices)
    away = np.linalg.norm(triangles.vertices - camera.position, axis=1)
    rows, columns = np.indices(sprite.depth.shape)
    points = np.stack([columns + sprite.corner[0], rows + sprite.corner[1], 1 + 0 * rows], axis=-1)
    depth, part = np.full(rows.shape, np.inf), np.full(rows.shape, -1)
    for face, label in zip(triangles.faces, triangles.labels, strict=True):
        corners = np.column_stack([pixels[face], np.ones(3)])
        if np.linalg.det(corners) < -1e-6:
            shares = points @ np.linalg.inv(corners)
            nearer = (shares >= 0).all(axis=-1) & (shares @ away[face] < depth)
            depth[nearer], part[nearer] = (shares @ away[face])[nearer], label
    assert (part >= 0).sum() > 500
    assert np.allclose(sprite.depth, depth, atol=3e-4) and (sprite.part == part).mean() > 0.999
    assert np.array_equal(sprite.colour[..., 3] == 255, part >= 0)


def test_boxes_span_the_projected_vertices_with_and_without_what_is_carried(camera):
    composer = Composer(camera)
    mesh, _ = composer.population.crowd(composer.places(), 30, np.random.default_rng(0)).skin()
    shot, carried = Shot(mesh, camera, Light()), mesh.tubes.carried[mesh.rings]
    for boxes, counted in ((shot.extents, True), (shot.boxes, ~carried)):
        points = [camera.project(mesh.vertices[(mesh.owners == n) & counted]) + 0.5 for n in range(len(mesh))]
        assert boxes == pytest.approx(np.array([[*p.min(axis=(0, 1)), *p.max(axis=(0, 1))] for p in points]))
    assert (shot.extents != shot.boxes).any()


def test_skinning_matches_a_naive_twin():
    rng = np.random.default_rng(0)
    frames, shifts = rng.normal(size=(20, 3, 3)), rng.normal(size=(5, 3))
    turns, (own, second) = rotation(rng.uniform(-60, 60, (5, 3))), rng.integers(5, size=(2, 20))
    blend = rng.choice([0, 0.3, 0.5], 20)
    one, other = (frames @ turns[k].swapaxes(1, 2) + shifts[k, None] * [[1], [0], [0]] for k in (own, second))
    mixed = one + blend[:, None, None] * (other - one)
    mixed[:, 1:] *= (np.linalg.norm(frames, axis=2) / np.linalg.norm(mixed, axis=2))[:, 1:, None]
    moved, apart = _carry(frames, own, second, blend, turns, shifts)
    assert moved == pytest.approx(mixed) and apart == pytest.approx(
        (other - one)[:, 0] * (blend > 0)[:, None]
    )


def test_dyeing_matches_a_naive_twin(bare):
    rng = np.random.default_rng(0)
    people = People.draw(1, rng)
    people.outfits.tiles[..., 0] = 2
    paint = wardrobe().paint(bare([[0, 0]]).skin()[0], people.outfits, patterns(), 0, 4)
    surface = rng.uniform(0, (len(paint.levels) - 1, 1, 1.3), (1, 200, 3)).astype(np.float32)
    for (along, turn, light), colour in zip(surface[0], paint.at(surface)[0], strict=True):
        slot = paint.slots[int(along * 4), int(turn * 24)]
        level = np.interp(along, range(len(paint.levels)), paint.levels)
        _, crease, offset = paint.tiles[slot]
        y, x = (int((level + 10) * 192) + offset // TILE) % TILE, (int(turn * 64) + offset) % TILE
        cloth = paint.colours[slot, 0] + np.diff(paint.colours[slot], axis=0)[0] * patterns()[2, y, x]
        expected = light * (cloth + paint.folds[slot] * creases()[crease, y, x] * (18 + 0.42 * cloth))
        assert np.abs(colour[:3] - expected.clip(0, 255)).max() <= 1


def test_blending_a_half_covered_pixel_and_one_that_is_hidden():
    colour, depth = np.zeros((2, 6, 4), np.uint8), np.full((2, 6), np.inf, np.float32)
    colour[:, 1:], depth[:, 1:] = (200, 100, 40, 255), 5
    canvas = Canvas(np.full((1, 3, 3), 20, np.uint8), np.array([[np.inf, np.inf, 4]], np.float32))
    sprite = Sprite(7, (0, 0), 2, colour, depth, np.where(depth == 5, 3, -1).astype(np.int8))
    assert canvas.lay(sprite, np.eye(3, 4), 0.0, np.zeros((2, 2, 3), np.float32)) == 3
    assert canvas.image.tolist() == [[[110, 60, 30], [200, 100, 40], [20, 20, 20]]]
    assert canvas.person.tolist() == [[7, 7, -1]] and canvas.part.tolist() == [[3, 3, -1]]


def test_a_shadow_falls_away_from_the_sun_as_long_as_it_should(bare):
    camera, image = Camera.from_pose((200, 200), 10, 90, 40), np.full((200, 200, 3), 200, np.uint8)
    darken(image, Shot(bare([[0, 0]]).skin()[0], camera, Light(180, 45, 0.8, 0.5)), 0)
    rows, columns = np.nonzero(image[..., 0] < 170)
    x, y = camera.ground(np.column_stack([columns, rows])).T
    assert x.max() == pytest.approx(1.72, abs=0.12) and x.min() > -0.3 and np.abs(y).max() < 0.4
    assert int(image.min()) == pytest.approx(100, abs=2)


def test_edges_are_smoothed(camera, grey, bare):
    frame = Composer(camera).draw(grey * 0 + 255, bare([[0, 10]]), np.random.default_rng(0))
    rim = cv2.dilate((frame.person >= 0).view(np.uint8), np.ones((3, 3))) > (frame.person >= 0)
    assert len(np.unique(frame.image[rim])) > 30


@pytest.mark.parametrize("lens", LENSES)
def test_the_two_renderers_agree(lens, require):
    camera = LENSES[lens]
    try:
        composers = Composer(camera), Composer(camera, renderer="pyrender")
    except InputError as error:
        require(False, str(error))
    grey = np.full((camera.height, camera.width, 3), 140, np.uint8)
    ours, theirs = (each.compose(grey, np.random.default_rng(1), 3) for each in composers)
    both = (ours.person >= 0) & (theirs.person >= 0)
    assert both.sum() / ((ours.person >= 0) | (theirs.person >= 0)).sum() >= 0.97
    assert (ours.part == theirs.part)[both].mean() > 0.95
    assert np.median(np.abs(ours.depth[both] - theirs.depth[both])) < 0.01
    assert np.corrcoef(ours.image[both].ravel(), theirs.image[both].ravel())[0, 1] > 0.85


def test_without_gl_the_error_says_what_to_install():
    code = "import sys; sys.modules['pyrender'] = None\n"
    code += "from passerby.generator.render import open_renderer; open_renderer('pyrender')"
    assert (
        'pip install ".[gl]"'
        in subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr
    )
