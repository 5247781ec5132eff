"""The command as a user runs it, with real models."""

import json
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from importlib.util import find_spec
from urllib.parse import quote

import numpy as np
import pytest
from passerby.cli import main
from passerby.detector import Detector
from passerby.scenes import Footage

COMMAND = [sys.executable, "-m", "passerby.cli"]
QUICK = {"effort": 0.02}


@pytest.fixture
def passerby(monkeypatch, tmp_path):
    """Run a command in this process, in an empty folder, and return its exit status or error message."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["passerby", *map(str, arguments)])
        with pytest.raises(SystemExit) as ending:
            main()
        return ending.value.code

    monkeypatch.chdir(tmp_path)
    handler = signal.getsignal(signal.SIGTERM)
    yield run
    signal.signal(signal.SIGTERM, handler)


def until(condition):
    deadline = time.monotonic() + 60
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return value


def modules_after(arguments):
    script = (
        "import atexit, sys; atexit.register(lambda: print(*sys.modules)); import passerby.cli as c; c.main()"
    )
    return set(subprocess.check_output([sys.executable, "-c", script, *arguments], text=True).split())


def test_help_loads_nothing_heavy():
    assert not modules_after(["--help"]) & {"numpy", "numba", "cv2", "pydantic"}


def test_detect_loads_nothing_of_training(model_path, plaza, tmp_path):
    loaded = modules_after(["detect", model_path, plaza.clips[0].files[0], "--out", tmp_path / "found.txt"])
    assert "numba" in loaded
    assert not loaded & {"passerby.generator", "trimesh", "matplotlib", "sklearn", "scipy.linalg"}


def test_detect_writes_what_the_detector_finds(passerby, model_path, plaza):
    assert passerby("detect", model_path, plaza.clips[0].path, "--out", "found.txt", "--min-score", 0) == 0
    detector, rows = Detector.load(model_path, min_score=0), np.loadtxt("found.txt", delimiter=",")
    for frame in plaza.clips[0].frames():
        found, written = detector.detect(frame.image, frame.time_s), rows[rows[:, 0] == frame.index + 1]
        assert written[:, 2:4] + written[:, 4:6] == pytest.approx(found.boxes[:, 2:], abs=0.01)
        assert written[:, 6] == pytest.approx(found.scores, abs=1e-6)
    assert len(rows) > 60


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("detect none.npz CLIP --out found.txt", "none.npz"),
        ("detect notes.txt CLIP --out found.txt", "notes.txt"),
        ("detect MODEL notes.txt --out found.txt", "notes.txt: "),
        ("detect MODEL none.mp4 --out found.txt", "none.mp4: no such file"),
        ("detect MODEL rtsp://127.0.0.1:1/a --out found.txt", "appended to"),
        ("detect MODEL rtsp://127.0.0.1:1/a --out - --video found.mp4", "appended to"),
        ("train CLIP --out found.txt", "must end in .npz"),
        ("train CLIP --out notes.txt/gate.npz", "cannot be written"),
        ("train CLIP --out mine.npz", "mine.report.html: is not Passerby's"),
        ("train CLIP --out gate.npz --preset best", "no preset 'best'"),
        ("train CLIP --out gate.npz --height 4 --tilt -60 --fov 40", "sees no ground"),
        ("demo --out .", "found.txt: exists"),
    ],
)
def test_mendable_errors_are_short_and_change_nothing(
    passerby, model_path, plaza, tmp_path, arguments, message
):
    names = {"found.txt", "notes.txt", "mine.report.html"}
    for name in names:
        (tmp_path / name).write_text("earlier")
    known = {"MODEL": model_path, "CLIP": plaza.clips[0].path}
    error = passerby(*(known.get(word, word) for word in arguments.split()))
    assert error.startswith("error: ") and message in error and error.count("\n") <= 1
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == dict.fromkeys(names, "earlier")


def test_a_kill_during_writing_leaves_the_earlier_files(model_path, plaza, tmp_path):
    outputs = [tmp_path / "found.jsonl", tmp_path / "found.mp4"]
    for output in outputs:
        output.write_text("earlier")
    arguments = ["detect", model_path, plaza.clips[0].path, "--out", outputs[0], "--video", outputs[1]]
    with subprocess.Popen([*COMMAND, *arguments]) as process:
        until(lambda: any(draft.stat().st_size for draft in tmp_path.glob(".draft-*.jsonl")))
        process.kill()
    assert [output.read_text() for output in outputs] == ["earlier"] * 2


def test_live_detection_prints_each_frame_and_ends_well_on_sigterm(model_path, plaza_clip, rtsp):
    address = rtsp.publish(
        "gate", [each.image for each in plaza_clip.frames(range(60, 70))], 20, private=True
    )
    arguments = ["detect", model_path, address.replace("//", "//viewer@"), "--out", "-"]
    environment = os.environ | {"PASSERBY_PASSWORD": rtsp.password, "PYTHONUNBUFFERED": ""}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*COMMAND, *arguments], env=environment, text=True, **pipes) as process:
        try:
            records = [json.loads(process.stdout.readline()) for _ in range(10)]
        finally:
            process.terminate()
        records += map(json.loads, process.stdout)
        messages = process.stderr.read()
    assert process.returncode == 0 and "frames," in messages and "s3cret" not in messages
    assert any(record["count"] for record in records)


def test_training_from_a_stream_keeps_no_password(passerby, plaza_clip, rtsp, tmp_path, capfd):
    address = rtsp.publish("gate", [each.image for each in plaza_clip.frames(range(20))], 10, private=True)
    address = address.replace("//", f"//viewer:{quote(rtsp.password, '')}@")
    camera = "[camera]\nheight = 6.2\ntilt = 21\nfov = 40\n"
    (tmp_path / "gate.toml").write_text(f'stream = "{address}"\n{camera}[training]\neffort = 0.02\n')
    assert passerby("train", "gate.toml", "--sample-seconds", 1.5, "--out", "gate.npz") == 0
    assert Footage.open("gate-sample.mp4").count >= 5
    assert Detector.load("gate.npz").detect(plaza_clip.background).status == "ok"
    with np.load("gate.npz") as model:
        told = model["description"].tobytes().decode().replace("\0", "") + "".join(capfd.readouterr())
    assert "camera" in told and "s3cret" not in told + (tmp_path / "gate.report.html").read_text()


def test_a_cluster_writes_the_same_bytes_though_a_worker_is_killed(passerby, plaza, require, tmp_path):
    require(find_spec("distributed"), "needs the extra cluster")

    from distributed import Client, LocalCluster

    def contents(folder):
        files = (file for file in (tmp_path / folder).rglob("*") if file.is_file())
        return {file.relative_to(tmp_path / folder): file.read_bytes() for file in files}

    def survives_a_kill(arguments, under_way):
        def kill_a_busy_worker():
            until(under_way)
            os.kill(pids[until(busy_workers)[0]], signal.SIGKILL)

        client.wait_for_workers(2)
        pids, killing = client.run(os.getpid), pool.submit(kill_a_busy_worker)
        ended = passerby(*arguments, *scheduler)
        killing.result()
        return ended == 0

    def busy_workers():
        return [worker for worker, tasks in client.processing().items() if tasks]

    replace(plaza, settings=QUICK).save("gate.toml")
    (tmp_path / "bad.toml").write_text('footage = ["none.mp4"]')
    fleet = ["fleet", "gate.toml", "--out"]
    generate = ["generate", "--size=160x120", "--height=4", "--tilt=25", "--fov=40", "--count=120", "--out"]
    assert passerby(*fleet, "here/models") == passerby(*generate, "here/people") == 0
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    options["scheduler_kwargs"] = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(**options) as cluster, Client(cluster) as client, ThreadPoolExecutor(1) as pool:
        scheduler = ["--scheduler", cluster.scheduler_address]
        assert survives_a_kill([*fleet, "there/models"], lambda: busy_workers() and not time.sleep(1))
        assert survives_a_kill(
            [*generate, "there/people"], (tmp_path / "there/people/images/000000.jpg").exists
        )
        assert contents("there") == contents("here")
        assert passerby(*fleet, "there/models", "bad.toml", *scheduler) == 1
    assert "gate,unchanged,\nbad,failed," in (tmp_path / "there/models/fleet.csv").read_text()
    report = (tmp_path / "here/models/gate.report.html").read_text()
    assert "Training curve" in report and str(tmp_path.parent) not in report
