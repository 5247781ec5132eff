"""The body as trimesh meshes, and as a glTF file to look at."""

from pathlib import Path

import numpy as np
import trimesh
from trimesh.exchange.gltf import export_glb
from trimesh.visual import ColorVisuals

from ...scenes import InputError
from ...scenes.files import replacing
from .fabrics import patterns
from .gait import Gaits
from .people import Crowd, People, wardrobe
from .retarget import read_poses
from .skeleton import PARTS

_Y_UP = np.array([[0, 1, 0], [0, 0, 1], [1, 0, 0]])  # glTF's figures stand along y and face along z


def posed_body(height_m: float, phase: float, motion: Path | None = None, seed: int | None = None) -> Crowd:
    """One person at the origin, `phase` through a stride or a BVH file; clothed if given a seed."""
    if not (0.5 <= height_m <= 2.5 and 0 <= phase <= 1):
        raise InputError("the height must lie between 0.5 and 2.5 m, and the phase between 0 and 1")
    if seed is None:
        person, gait = People.plain(np.array([height_m])), Gaits.natural(1)
    else:
        person = People.draw(1, rng := np.random.default_rng(seed), (height_m, height_m))
        gait = Gaits.draw(person, np.ones(1), rng)
    pose, lift = gait.pose(np.array([phase]))
    if motion is not None:
        poses = read_poses(motion)
        pose = poses[None, round(phase * (len(poses) - 1))]
    return Crowd(person, pose, np.zeros((1, 2)), np.zeros(1), lift)


def part_meshes(crowd: Crowd, figure: int = 0, split: int = 1) -> dict[str, trimesh.Trimesh]:
    """One person's 19 parts, posed and coloured, in metres; and "held", if they hold something."""
    mesh, _ = crowd.skin()
    triangles = mesh.triangles(figure, split)
    colours = wardrobe().paint(mesh, crowd.people.outfits, patterns(), figure, 16).at(triangles.surface)
    meshes = {}
    for label in np.unique(triangles.labels):
        used, faces = np.unique(triangles.faces[triangles.labels == label], return_inverse=True)
        meshes[(*PARTS, "held")[label]] = trimesh.Trimesh(
            triangles.vertices[used],
            faces.reshape(-1, 3),
            vertex_colors=colours.reshape(-1, 4)[used][:, [2, 1, 0, 3]],
            process=False,
        )
    return meshes


def write_gltf(crowd: Crowd, path: str | Path) -> None:
    """Write the first person as binary glTF, with a named mesh for each part."""
    if Path(path).suffix.lower() != ".glb":
        raise InputError(f"{path}: the body is written as binary glTF; end the name with .glb")
    meshes = part_meshes(crowd, split=4)
    for mesh in meshes.values():
        mesh.vertices = mesh.vertices @ _Y_UP.T
        visual = mesh.visual
        assert isinstance(visual, ColorVisuals)
        # glTF's colours are linear.
        visual.vertex_colors = (255 * (visual.vertex_colors / 255) ** 2.2).round().astype(np.uint8)
    with replacing(path) as draft:
        draft.write_bytes(export_glb(trimesh.Scene({**meshes}), include_normals=True))
