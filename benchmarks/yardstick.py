"""The yardstick for speed: OpenCV's HOG people detector on one 768x576 frame, on one thread.

OpenCV 5 has no HOGDescriptor, so this file runs itself in an environment of its own, made on first use.
"""

import statistics
import subprocess
import sys
import time
from pathlib import Path

from environments import environment

VIDEO = Path(__file__).parents[2] / "shared/scenes/pets09-s2l1/test.mp4"


def yardstick_ms(video: Path = VIDEO, frames: int = 15) -> float:
    """The median time of OpenCV's detector over frames of the video, measured now."""
    python = environment("yardstick", "opencv-python-headless>=4.10,<5")
    return float(subprocess.check_output([python, __file__, video, str(frames)]))


def _measure(video: str, frames: int) -> float:
    import cv2

    cv2.setNumThreads(1)
    hog = cv2.HOGDescriptor()
    hog.setSVMDetector(cv2.HOGDescriptor_getDefaultPeopleDetector())
    capture = cv2.VideoCapture(video)
    images = [capture.read()[1] for _ in range(frames * 10)][::10]
    if images[-1] is None:
        sys.exit(f"{video}: needs {frames * 10} frames")
    times = []
    for image in images:
        start = time.perf_counter()
        hog.detectMultiScale(image, winStride=(8, 8), padding=(16, 16), scale=1.05)
        times.append(time.perf_counter() - start)
    return 1000 * statistics.median(times)


if __name__ == "__main__":
    print(_measure(sys.argv[1], int(sys.argv[2])) if len(sys.argv) > 1 else f"{yardstick_ms():.0f} ms")
