import numpy as np
import pytest
import trimesh
from passerby.generator import KEYPOINTS, PARTS, Crowd, Gaits, People
from passerby.generator.body.gltf import part_meshes, posed_body, write_gltf
from passerby.generator.body.paint import lay_patches
from passerby.generator.body.skeleton import PARENTS, PART, orientations, rotation
from passerby.generator.body.tubes import SIDES
from pycocotools.cocoeval import Params
from scipy.spatial.transform import Rotation

AT_REST = orientations(np.zeros((1, 19, 3)))


def test_there_are_19_parts_in_one_hierarchy_and_each_has_a_mesh(bare):
    assert len(PARTS) == 19 and PARENTS[0] == -1
    assert all(0 <= parent < part for part, parent in enumerate(PARENTS) if part)
    meshes = part_meshes(bare([[0, 0]]))
    assert tuple(meshes) == PARTS and all(mesh.area > 0 for mesh in meshes.values())


def test_keypoints_are_in_cocos_order():
    assert len(KEYPOINTS) == len(Params("keypoints").kpt_oks_sigmas)
    assert KEYPOINTS[:3] + KEYPOINTS[-2:] == ("nose", "left_eye", "right_eye", "left_ankle", "right_ankle")


def test_rotation_agrees_with_scipy():
    angles = np.random.default_rng(0).uniform(-180, 180, (20, 3))
    expected = Rotation.from_euler("YXZ", angles * [-1, 1, 1], degrees=True).as_matrix()
    assert np.allclose(rotation(angles), expected)


@pytest.mark.parametrize("height_m", [1.2, 1.9])
def test_the_body_has_human_proportions(bare, height_m):
    mesh, keypoints = bare([[0, 0]], height_m=height_m, pose=AT_REST).skin()
    points = mesh.vertices.reshape(-1, 3) / height_m
    z = dict(zip(KEYPOINTS, keypoints[0, :, 2] / height_m, strict=True))
    assert points[:, 2].max() == pytest.approx(1, abs=0.002)
    assert np.ptp(points[:, 1]) == pytest.approx(0.259, abs=0.01)
    for name, expected in {
        "hip": 0.53,
        "knee": 0.285,
        "ankle": 0.039,
        "elbow": 0.632,
        "wrist": 0.486,
    }.items():
        assert z[f"left_{name}"] == z[f"right_{name}"] == pytest.approx(expected, abs=0.002)


def test_drawn_people_are_as_tall_as_they_say():
    people = People.draw(40, np.random.default_rng(0), children=0.2)
    mesh, _ = Crowd(people, np.repeat(AT_REST, 40, 0), np.zeros((40, 2)), np.zeros(40), np.zeros(40)).skin()
    crowns = mesh.centres[mesh.starts[:-1], 2]
    assert np.allclose(crowns, people.heights_m, atol=0.012)
    assert people.heights_m.min() < 1.5 and people.heights_m.max() > 1.8


def test_moving_a_shoulder_moves_that_arm_and_nothing_else(bare):
    angles = np.zeros((1, 19, 3))
    angles[0, PART["left_shoulder"]] = 20, 15, 0
    before, after = (part_meshes(bare([[0, 0]], pose=pose)) for pose in (AT_REST, orientations(angles)))
    moved = {name for name in PARTS if not np.allclose(before[name].vertices, after[name].vertices)}
    assert moved == {"left_shoulder", "left_upper_arm", "left_forearm", "left_hand"}


def test_a_foot_is_on_the_ground_through_the_cycle_and_does_not_slide(bare):
    phases = np.linspace(0, 1, 50, endpoint=False)
    ground = np.column_stack([phases * Gaits.natural(1).cycle_m(np.array([1.72])), np.zeros(50)])
    mesh, keypoints = bare(ground, phase=phases).skin()
    feet = mesh.tubes.named("foot")[mesh.rings]
    assert np.allclose(mesh.vertices[feet, :, 2].reshape(50, -1).min(axis=1), 0, atol=1e-9)
    hips, ankle = keypoints[:, KEYPOINTS.index("left_hip"), 2], keypoints[:, KEYPOINTS.index("left_ankle")]
    assert 0.01 < np.ptp(hips) < 0.08
    assert np.ptp(ankle[5:20, 0]) < 0.06  # the left foot bears the weight, while the body moves 0.3 m
    assert ankle[35, 2] > ankle[10, 2] + 0.08


def test_heading_and_position_place_the_body(bare):
    _, keypoints = bare([[3, 4]], heading_deg=90, pose=AT_REST).skin()
    assert keypoints[0, 0, :2] == pytest.approx([3, 4 + 0.066 * 1.72])
    assert keypoints[0, KEYPOINTS.index("left_shoulder"), 0] < 3


def test_lofting_and_normals_match_a_naive_twin(bare):
    mesh, _ = bare([[0, 0]], height_m=1, pose=AT_REST).skin()
    tubes, rings = mesh.tubes, mesh.rings
    offsets = np.einsum("rsk,rk,rkd->rsd", tubes.outline[rings], tubes.radii[rings], tubes.axes[rings])
    assert np.allclose(mesh.vertices - mesh.centres[:, None], offsets, atol=1e-7)
    for ring in np.flatnonzero(tubes.joined[rings] & np.roll(tubes.joined[rings], 1)):
        around = np.roll(mesh.vertices[ring], -1, 0) - np.roll(mesh.vertices[ring], 1, 0)
        normals = np.cross(around, mesh.vertices[ring + 1] - mesh.vertices[ring - 1])
        assert np.allclose(mesh.normals[ring], normals / np.linalg.norm(normals, axis=1)[:, None], atol=1e-5)
    assert (np.einsum("rsd,rsd->rs", mesh.normals, offsets) > -1e-6).all() and offsets.shape[1] == SIDES


def test_patches_are_laid_in_order_and_only_for_worn_items():
    patches = np.array([[0, 2, 1, 0, 2, 2, 0, 0], [0.5, 2, 2, 0, 0.5, 0.5, 0, 0], [0, 2, 3, 0, 2, 2, 1, 0]])
    reach, worn = np.ones((3, 2), bool), np.array([1.0, 0])
    slots = lay_patches(np.arange(2), np.array([1.0, 0]), patches, reach, worn, np.zeros(2), 2)
    assert slots[:2].tolist() == [[1] * 3 + [2] * 6 + [1] * 3, [1] * 12]


def test_gltf_loads_with_its_parts_standing_along_y(tmp_path):
    write_gltf(posed_body(1.8, 0.25), tmp_path / "body.glb")
    scene = trimesh.load_scene(tmp_path / "body.glb")
    assert set(scene.geometry) == set(PARTS)
    assert scene.bounds[:, 1] == pytest.approx([0, 1.8], abs=0.03)
