"""The second back end: OpenGL through pyrender and EGL.

GL knows only pinhole cameras, so each figure is drawn by one that is aimed at it, and the real lens then
looks up each of its rays in that picture.
"""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from importlib import import_module
from typing import Any

import cv2
import numpy as np

from ...scenes import InputError
from ..body.paint import Paint
from ..body.tubes import Triangles
from .light import Light
from .shot import Shot, Sprite

_THREAD = ThreadPoolExecutor(1, thread_name_prefix="gl")  # a GL context serves one thread
_SPLIT = 3  # colours go by vertex, because pyrender's textures fail from Python 3.12 on
_FINER = 2  # pinhole pixels to a sample, so that looking up the nearest loses little
_LARGEST_PX = 2048
_GL_AXES = np.array([1, -1, -1])


@cache
def _context() -> tuple[Any, Any]:
    os.environ.setdefault("PYOPENGL_PLATFORM", "egl")
    try:
        pyrender = import_module("pyrender")
        return pyrender, pyrender.OffscreenRenderer(64, 64)
    except Exception as error:  # GL's loaders raise all kinds
        raise InputError(
            f"the pyrender renderer cannot start ({error!r:.120}).\n"
            'Install the extra with pip install ".[gl]", and EGL with apt install libegl1 libgl1 '
            "libgl1-mesa-dri libglu1-mesa; or use --renderer numba"
        ) from None


def check_gl() -> None:
    _THREAD.submit(_context).result()


def render(shot: Shot, paint: Callable[[int], Paint]) -> Iterator[Sprite]:
    camera = shot.camera
    for figure, corner, (width, height), samples in shot.windows():
        pixels = (
            np.mgrid[: height * samples, : width * samples][::-1].transpose(1, 2, 0) + 0.5
        ) / samples - 0.5
        rays = camera.rays(pixels + corner)
        triangles = shot.mesh.triangles(figure, _SPLIT)
        axes = _aim(triangles.vertices.mean(axis=0) - camera.position, camera.rotation[0])
        local = rays @ axes.T
        plane = np.where(local[..., 2:] > 0.1, local[..., :2] / local[..., 2:], np.nan)
        low, high = np.fmin.reduce(plane.reshape(-1, 2)), np.fmax.reduce(plane.reshape(-1, 2))
        if np.isnan(low).any():
            continue
        wanted = _FINER * max(width, height) * samples
        focal = min(wanted, _LARGEST_PX) / max((high - low).max(), 1e-6)
        size = ((high - low) * focal).astype(int) + 2
        colours = paint(figure).at(triangles.surface).reshape(-1, 4)
        view = (axes, camera.position, focal, -low * focal, size)
        layers = _THREAD.submit(_draw, triangles, colours, shot.light, view).result()
        lookup = np.nan_to_num((plane - low) * focal, nan=-9).astype(np.float32)
        colour, depth, label = (
            cv2.remap(each, lookup[..., 0], lookup[..., 1], cv2.INTER_NEAREST) for each in layers
        )
        covered = label > 0
        # GL has blended the outline with the clear background; the canvas does its own smoothing.
        solid = np.minimum(colour[..., :3] * (255.0 / np.maximum(colour[..., 3:], 1)), 255)
        colour = (np.dstack([solid, np.full(covered.shape, 255)]) * covered[..., None]).astype(np.uint8)
        distance = np.where(covered, depth / local[..., 2], np.inf).astype(np.float32)
        yield Sprite(figure, corner, samples, colour, distance, label.astype(np.int8) - 1)


def _aim(forward: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Rows right, down and forward, as in OpenCV."""
    down = np.cross(forward, right + 1e-6)
    axes = np.array([np.cross(down, forward), down, forward])
    return axes / np.linalg.norm(axes, axis=1, keepdims=True)


def _draw(triangles: Triangles, colours: np.ndarray, light: Light, view: tuple) -> tuple[np.ndarray, ...]:
    """Colour, depth along the axis, and label plus one, through the pinhole `view`."""
    (pyrender, renderer), (axes, eye, focal, centre, size) = _context(), view
    source, sky, ambient = light.strengths
    scene = pyrender.Scene(bg_color=(0.0, 0.0, 0.0, 0.0), ambient_light=np.full(3, ambient))
    material = pyrender.MetallicRoughnessMaterial(metallicFactor=0.0, roughnessFactor=1.0)
    vertices, linear = triangles.vertices - eye, ((colours / 255) ** 2.2).astype(np.float32)
    labels = {}
    for label in np.unique(triangles.labels):
        used, faces = np.unique(triangles.faces[triangles.labels == label], return_inverse=True)
        primitive = pyrender.Primitive(
            vertices[used],
            triangles.normals[used],
            color_0=linear[used],
            indices=faces.reshape(-1, 3),
            material=material,
        )
        labels[scene.add(pyrender.Mesh([primitive]))] = np.full(3, label + 1)
    reach = np.linalg.norm(vertices, axis=1)
    pinhole = pyrender.IntrinsicsCamera(focal, focal, *(centre + 0.5), 0.2 * reach.min(), 2 * reach.max())
    scene.add(pinhole, pose=_pose(axes))
    for strength, direction in ((source, light.direction), (sky, np.array([0.0, 0.0, 1.0]))):
        lamp = pyrender.DirectionalLight(intensity=np.pi * strength)
        scene.add(lamp, pose=_pose(_aim(-direction, np.array([1.0, 0.0, 0.0]))))
    renderer.viewport_width, renderer.viewport_height = size.tolist()
    colour, _ = renderer.render(scene, pyrender.RenderFlags.RGBA)
    label, depth = renderer.render(scene, pyrender.RenderFlags.SEG, labels)
    return np.ascontiguousarray(colour), depth, np.ascontiguousarray(label[..., 0])


def _pose(axes: np.ndarray) -> np.ndarray:
    pose = np.eye(4)
    pose[:3, :3] = axes.T * _GL_AXES
    return pose
