import numpy as np
import pybvh
import pytest
from passerby.generator import KEYPOINTS, Clip, Composer, Population
from passerby.generator.body.bvh import read_bvh
from passerby.generator.body.gait import Gaits
from passerby.generator.body.retarget import read_motions, read_poses, read_strides
from passerby.generator.body.skeleton import PART
from passerby.generator.body.strides import Strides
from passerby.scenes import InputError


def chain(*joints):
    (name, offset), *rest = joints
    inner = chain(*rest) if rest else "End Site\n{\nOFFSET 0 0 1\n}\n"
    return f"JOINT {name}\n{{\nOFFSET {offset}\nCHANNELS 3 Zrotation Xrotation Yrotation\n{inner}}}\n"


def t_pose():
    """Two frames, y up and facing z. In the second the left arm has dropped from the side."""
    limbs = chain(("Head", "0 7 0"))
    for side, x in (("Left", 1), ("Right", -1)):
        limbs += chain(
            (f"{side}Arm", f"{2 * x} 5 0"),
            (f"{side}ForeArm", f"{3 * x} 0 0"),
            (f"{side}Hand", f"{3 * x} 0 0"),
        )
        limbs += chain((f"{side}UpLeg", f"{x} 0 0"), (f"{side}Leg", "0 -4 0"), (f"{side}Foot", "0 -4 0"))
    rows = np.zeros((2, 45), int)
    rows[1, 9] = -90
    root = (
        "ROOT Hips\n{\nOFFSET 0 0 0\nCHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation\n"
    )
    values = "".join(" ".join(map(str, row)) + "\n" for row in rows)
    return f"HIERARCHY\n{root}{limbs}}}\nMOTION\nFrames: 2\nFrame Time: 0.04\n{values}"


def poses_of(tmp_path, text):
    (tmp_path / "take.bvh").write_bytes(text.encode())
    return read_poses(tmp_path / "take.bvh")


def test_bones_point_where_the_file_says(tmp_path):
    down = poses_of(tmp_path, t_pose()) @ [0, 0, -1]
    assert np.allclose(down[:, PART["left_forearm"]], [[0, 1, 0], [0, 0, -1]], atol=0.05)
    assert np.allclose(down[:, PART["right_forearm"]], [0, -1, 0], atol=0.05)
    assert np.allclose(down[:, [PART["chest"], PART["left_shank"]]], [0, 0, -1], atol=1e-6)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("\n", "\r\n\r\n"),
        (" ", "\t"),
        ("HIERARCHY", "\ufeffhierarchy"),
        ("JOINT ", "JOINT mixamorig:"),
        ("\n{", " {"),
    ],
)
def test_other_ways_of_saving_read_the_same(tmp_path, old, new):
    assert np.array_equal(poses_of(tmp_path, t_pose().replace(old, new)), poses_of(tmp_path, t_pose()))


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("HIERARCHY", "hello", "not a BVH file"),
        ("Frames: 2", "Frames: 9", "declares 9 frames, and has 2"),
        ("-90", "-90 1", "46 values where 45 belong"),
        ("-90", "nan", "not a number"),
        ("-90", "-90,5", "-90,5"),
        ("}\nMOTION", "MOTION", "closing brace"),
        ("3 Zrotation", "3 Wrotation", "CHANNELS"),
        ("LeftFoot", "Tail", "left foot"),
        ("0 -4 0", "0 0 0", "no length"),
    ],
)
def test_a_malformed_file_is_refused_by_cause(tmp_path, old, new, cause):
    with pytest.raises(InputError, match=rf"take\.bvh: .*{cause}"):
        poses_of(tmp_path, t_pose().replace(old, new))


def test_joints_agree_with_pybvh(shared):
    path = shared / "mocap/02_03.bvh"
    assert np.allclose(read_bvh(path).positions, pybvh.read_bvh_file(path).node_positions(), atol=1e-4)


@pytest.mark.parametrize("name", ["07_01", "bandai_walk_normal_001", "daz_cmu_05_20"])
def test_each_skeleton_starts_upright_with_its_arms_down(shared, bare, name):
    poses = read_poses(shared / f"mocap/{name}.bvh")[:150:10]
    _, keypoints = bare(np.zeros((len(poses), 2)), pose=poses).skin()
    at = dict(zip(KEYPOINTS, keypoints.swapaxes(0, 1), strict=True))
    assert at["nose"][:, 2].min() > 1.35 and at["nose"][:, 0].min() > 0
    assert at["left_wrist"][0, 2] < 1.2 and (at["left_shoulder"][:, 1] > 0.1).all()
    assert np.ptp(at["left_ankle"][:, 0] - at["right_ankle"][:, 0]) > 0.2


def test_a_population_takes_its_poses_from_the_files(tmp_path, camera):
    (tmp_path / "TAKE.BVH").write_text(t_pose())
    population = Population(motions=read_motions([tmp_path]))
    crowd = population.crowd(Composer(camera).places(), 6, np.random.default_rng(0))
    assert np.allclose(crowd.pose[:, PART["right_forearm"]] @ [0, 0, -1], [0, -1, 0], atol=0.05)
    apart = np.linalg.norm(crowd.ground[:, None] - crowd.ground, axis=-1)
    assert np.sort(apart)[:, 1].min() > 1.5  # arms outstretched


@pytest.mark.parametrize("frames", [200, 80], ids=["a take", "a loop of one stride"])
def test_a_stride_cut_from_a_walk_repeats_that_walk(frames):
    walk, _ = Gaits.natural(200).pose(np.arange(200) / 80)
    strides = Strides.cut(walk[:frames])
    assert strides.running.tolist() == [False]
    assert strides.lengths == pytest.approx(Gaits.natural(1).cycle_m(1.0), rel=0.15)
    gone = strides.lengths[0] * np.arange(160) / 80
    again = strides.pose(np.zeros(160, int), gone, np.ones(160), walk[:160])
    assert min(np.abs(again - np.roll(walk[:160], -shift, 0)).max() for shift in range(80)) < 0.06
    assert strides.pose(np.array([0, -1]), gone[:2], np.array([0, 1]), walk[:2]) == pytest.approx(walk[:2])


def test_people_in_a_clip_walk_as_captured(shared, camera, grey):
    files = [shared / "mocap" / name for name in ("bandai_walk_normal_001.bvh", "09_01.bvh")]
    assert [read_strides([file]).running.all() for file in files] == [False, True]
    populations = Population(standing=0), Population(standing=0, strides=read_strides(files))
    own, captured = (
        next(iter(Clip.plan(Composer(camera, population=each), grey, 1))) for each in populations
    )
    assert len(own.ground) > 2 and np.array_equal(own.ground, captured.ground)
    assert (np.abs(own.keypoints - captured.keypoints)[..., :2].max(axis=(1, 2)) > 1).all()


def test_motion_without_steps_is_refused_for_a_clip(tmp_path):
    (tmp_path / "take.bvh").write_text(t_pose())
    with pytest.raises(InputError, match="two whole steps"):
        read_strides([tmp_path])
