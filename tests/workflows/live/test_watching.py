import json
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from functools import partial

import pytest
from passerby.scenes import InputError
from passerby.scenes.footage.stream import Stream
from passerby.workflows.live import camera, watch_scenes, watch_stream, watching

from ..stand_ins import BlobDetector, picture, use_blobs

ZONES = """
size = [320, 240]
[zones]
left = [[0, 0], [159, 0], [159, 239], [0, 239]]
right = [[160, 0], [319, 0], [319, 239], [160, 239]]
"""
# One person on the left; two on the right, of whom one has their feet on the frame's edge.
WALK = [picture((10 + x, 20, 24 + x, 60), (90, 10, 104, 50), (120, 70, 140, 120)) for x in range(0, 40, 4)]


@pytest.fixture(autouse=True)
def quick(monkeypatch, tmp_path):
    use_blobs(monkeypatch)
    monkeypatch.setattr(watching, "HEARTBEAT_S", 0.3)
    monkeypatch.setattr(watching, "REOPEN_S", 0.5)
    monkeypatch.setattr(camera, "Stream", partial(Stream, frozen_after_s=0.5))
    (tmp_path / "gate.npz").touch()


def records(log, name="gate"):
    lines = log.read_text().split("\n")[:-1] if log.exists() else []
    return [record for record in map(json.loads, lines) if record["camera"] == name]


def until(log, name="gate", **wanted):
    """Wait for the camera's newest record to hold these values."""
    deadline = time.monotonic() + 20
    while not any(wanted.items() <= record.items() for record in records(log, name)[-1:]):
        assert time.monotonic() < deadline, f"{name} never had {wanted}: {records(log, name)[-1:]}"
        time.sleep(0.03)


def run(watch, script):
    """Watch until the script, in another thread, is over and presses Ctrl-C. Return what was told."""
    told, over = [], threading.Event()
    with ThreadPoolExecutor(1) as pool:
        task, main = pool.submit(script), threading.get_ident()
        task.add_done_callback(lambda _: over.is_set() or signal.pthread_kill(main, signal.SIGINT))
        try:
            watch(tell=told.append)
        finally:
            over.set()
    task.result()
    return "\n".join(told)


def test_detection_goes_on_after_the_server_restarts(rtsp, tmp_path):
    log = tmp_path / "log.jsonl"
    address = rtsp.publish("gate", WALK, 20, private=True).replace("//", f"//viewer:{rtsp.password}@")

    def script():
        until(log, status="ok", count=3)
        rtsp.stop()
        until(log, status="offline", count=None, frame=None)
        rtsp.start()
        until(log, status="ok", count=3)

    told = run(partial(watch_stream, tmp_path / "gate.npz", address, log), script)
    gaps = [record["gap_s"] for record in records(log) if "gap_s" in record]
    assert len(gaps) == 1 and gaps[0] >= 0.3 and "after a gap of" in told
    assert abs(datetime.now(UTC) - datetime.fromisoformat(records(log)[-1]["time"])).total_seconds() < 30
    assert "s3cret" not in told + log.read_text()


def test_each_camera_has_its_own_status_and_zones(rtsp, tmp_path):
    log, views = tmp_path / "log.jsonl", {"gate": WALK, "dark": [picture(grey=0)], "stuck": WALK[:1]}
    for name, frames in views.items():
        (tmp_path / f"{name}.toml").write_text(f'stream = "{rtsp.publish(name, frames, 20)}"\n{ZONES}')
        (tmp_path / f"{name}.npz").touch()
    (tmp_path / "late.toml").write_text((tmp_path / "gate.toml").read_text())
    (tmp_path / "typo.toml").write_text("stream = ")

    def script():
        until(log, "gate", status="ok", count=3, zones={"left": 1, "right": 2})
        until(log, "dark", status="blind", count=None, zones={"left": None, "right": None})
        until(log, "stuck", status="frozen", count=None, people=[])
        until(log, "late", status="offline")
        (tmp_path / "late.npz").touch()
        until(log, "late", status="ok")

    run(partial(watch_scenes, sorted(tmp_path.glob("*.toml")), tmp_path, log), script)
    assert "late.npz: No such file" in records(log, "late")[0]["problem"]
    assert "not valid TOML" in records(log, "typo")[-1]["problem"]
    frames = [record["frame"] for record in records(log) if record["frame"]]
    assert frames == list(range(1, len(frames) + 1))


def test_a_slow_detector_drops_frames_and_counts_them(rtsp, tmp_path, monkeypatch):
    class Slow(BlobDetector):
        def detect(self, image, time_s=None):
            time.sleep(0.6)
            return super().detect(image)

    use_blobs(monkeypatch, Slow)
    log = tmp_path / "log.jsonl"

    def script():
        until(log, status="ok")
        time.sleep(0.3)

    told = run(partial(watch_stream, tmp_path / "gate.npz", rtsp.publish("gate", WALK, 20), log), script)
    seen = [record for record in records(log) if record["frame"]]
    dropped = sum(record["dropped"] for record in seen)
    assert dropped > 0 and len(seen) + dropped == seen[-1]["frame"]
    assert f"{len(seen)} frames, {dropped} dropped" in told


def test_nothing_to_watch_is_an_error(tmp_path):
    (tmp_path / "gate.toml").write_text('footage = ["clip.mp4"]')
    with pytest.raises(InputError, match=r"gate\.toml: names no stream"):
        watch_scenes([tmp_path / "gate.toml"], tmp_path, tmp_path / "log.jsonl")
    assert not (tmp_path / "log.jsonl").exists()
