"""Drawing detections on a frame."""

import cv2
import numpy as np

from ...detector import Detections

GREEN, RED, DARK, WHITE = (90, 230, 60), (50, 50, 220), (25, 25, 25), (255, 255, 255)


def annotate(image: np.ndarray, found: Detections) -> np.ndarray:
    """A copy of the BGR image with boxes and scores, and the count or the reason why there is none."""
    picture = image.copy()
    scale = max(0.8, len(picture) / 576)
    corners = np.rint(found.boxes).astype(int).tolist()
    for (x1, y1, x2, y2), score in zip(corners, found.scores, strict=True):
        cv2.rectangle(picture, (x1, y1), (x2, y2), GREEN, round(1.5 * scale))
        _label(picture, f"{score:.2f}", (x1, y1), 0.35 * scale, DARK, GREEN)
    if found.status == "ok":
        _label(picture, f"people: {len(corners)}", (0, 0), 0.6 * scale, WHITE, DARK)
    else:
        _label(picture, f"camera {found.status}", (0, 0), 0.6 * scale, WHITE, RED)
    return picture


def _label(
    picture: np.ndarray, text: str, corner: tuple[int, int], size: float, ink: tuple, paper: tuple
) -> None:
    """Write above `corner`, or as near as the picture's edge allows."""
    (width, height), _ = cv2.getTextSize(text, cv2.FONT_HERSHEY_SIMPLEX, size, 1)
    x, y = max(corner[0], 0), max(corner[1], height + 4)
    cv2.rectangle(picture, (x, y - height - 4), (x + width + 3, y), paper, cv2.FILLED)
    cv2.putText(picture, text, (x + 2, y - 3), cv2.FONT_HERSHEY_SIMPLEX, size, ink, 1, cv2.LINE_AA)
