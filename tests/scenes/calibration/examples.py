"""One camera, written as each kind of calibration file."""

import json

import cv2
import numpy as np
from passerby.scenes import Camera, Lens
from scipy.spatial.transform import Rotation

SIZE = (640, 480)
LENS = Lens(SIZE, (700.0, 700.0), (319.5, 239.5))
_TURNED = Camera.mounted(LENS, 5, 25, 3).rotation @ Rotation.from_euler("z", 40, degrees=True).as_matrix()
CAMERA = Camera(LENS, _TURNED, np.array([3.0, -2.0, 5.0]))
MATRIX = np.array([[700, 0, 319.5], [0, 700, 239.5], [0, 0, 1]])
TRANSLATION = -CAMERA.rotation @ CAMERA.position
HOMOGRAPHY = MATRIX @ np.column_stack([CAMERA.rotation[:, :2], TRANSLATION])


def tsai(kappa=0.0):
    rx, ry, rz = Rotation.from_matrix(CAMERA.rotation.copy()).as_euler("xyz")
    tx, ty, tz = TRANSLATION * 1000
    return f"""<?xml version="1.0"?>
<Camera name="gate">
  <Geometry width="640" height="480" dpx="0.011" dpy="0.01"/>
  <Intrinsic focal="7" kappa1="{kappa}" cx="319.5" cy="239.5" sx="1.1"/>
  <Extrinsic tx="{tx}" ty="{ty}" tz="{tz}" rx="{rx}" ry="{ry}" rz="{rz}"/>
</Camera>
"""


def ci():
    values = {"FocalLengthX": 700, "FocalLengthY": 700, "PrincipalPointX": 319.5, "PrincipalPointY": 239.5}
    values |= {f"Translation{axis}": value for axis, value in zip("XYZ", TRANSLATION, strict=True)}
    quaternion = Rotation.from_matrix(CAMERA.rotation.copy()).as_quat()
    values |= {f"Rotation{axis}": value for axis, value in zip("XYZW", quaternion, strict=True)}
    values |= {f"Distortion{term}": 0 for term in ("K1", "K2", "P1", "P2")}
    return "".join(f"{name} = {value}\n" for name, value in values.items())


def opencv(ending=".yml", lens=True, pose=True, per_metre=1, rotation=CAMERA.rotation):
    """As OpenCV itself writes it."""
    file = cv2.FileStorage(ending, cv2.FILE_STORAGE_WRITE | cv2.FILE_STORAGE_MEMORY)
    if lens:
        file.write("camera_matrix", MATRIX)
        file.write("distortion_coefficients", np.zeros((5, 1)))
    if pose:
        file.write("rvec", cv2.Rodrigues(rotation)[0])
        file.write("tvec", TRANSLATION[:, None] * per_metre)
    return file.releaseAndGetString()


def ros(model="plumb_bob", terms=(0, 0, 0, 0, 0)):
    return f"""image_width: 640
image_height: 480
camera_matrix:
  rows: 3
  cols: 3
  data: {json.dumps(MATRIX.ravel().tolist())}
distortion_model: {model}
distortion_coefficients:
  rows: 1
  cols: {len(terms)}
  data: {list(terms)}
"""


def homography(matrix=HOMOGRAPHY):
    return "".join("\t".join(map(str, row)) + "\n" for row in matrix)
