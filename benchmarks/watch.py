"""`passerby watch` on eight live streams, and the error of its counts on the real scenes.

Usage: python benchmarks/watch.py [--seconds 300] [--models DIR]
Needs mediamtx on the PATH. Models that DIR lacks are trained into it.
"""

import argparse
import itertools
import json
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import av
import numpy as np
from passerby.detector import Detector
from passerby.scenes import Footage, read_table
from passerby.scenes.geometry.areas import inside
from passerby.workflows.live.camera import feet_in_frame
from processes import PASSERBY
from trained import SCENES, add_models_option, model_of

sys.path.append(str(Path(__file__).parents[1] / "tests/scenes"))
from rtsp_server import RtspServer

STREAMS, FPS, SCENE = 8, 7, "pets09-s2l1"
SETTLING_S = 15


class Replayer(RtspServer):
    """Publishes a file's packets as they are, so that the cameras take little of the machine."""

    def _play(self, url, video, fps, playing):
        with (
            av.open(video) as source,
            av.open(url, "w", format="rtsp", options={"rtsp_transport": "tcp"}) as out,
        ):
            stream = out.add_stream_from_template(source.streams.video[0])
            packets = [(bytes(each), each.is_keyframe) for each in source.demux(video=0) if each.size]
            base, start = source.streams.video[0].time_base, time.monotonic()
            for index, (data, is_keyframe) in enumerate(itertools.cycle(packets)):
                if self._closing.wait(start + index / fps - time.monotonic()):
                    return
                packet = av.Packet(data)
                packet.stream, packet.time_base, packet.is_keyframe = stream, base, is_keyframe
                packet.pts = packet.dts = round(index / fps / base)
                out.mux(packet)
                playing.set()


def as_a_camera_codes_it(source: Path, path: Path) -> Path:
    """No B-frames, and a key frame every two seconds."""
    clip = Footage.open(source)
    with av.open(path, "w") as out:
        stream = out.add_stream("libx264", FPS, {"preset": "veryfast", "bf": "0", "g": str(2 * FPS)})
        stream.width, stream.height = clip.size
        for frame in clip.frames():
            out.mux(stream.encode(av.VideoFrame.from_ndarray(frame.image, "bgr24")))
        out.mux(stream.encode())
    return path


def eight_streams(model: Path, seconds: float, folder: Path) -> None:
    video, log = as_a_camera_codes_it(SCENES / SCENE / "test.mp4", folder / "clip.mp4"), folder / "log.jsonl"
    server = Replayer(shutil.which("mediamtx") or sys.exit("needs mediamtx on the PATH"), folder)
    server.start()
    try:
        for name in map(str, range(STREAMS)):
            zones = "[zones]\nleft = [[0, 0], [383, 0], [383, 575], [0, 575]]\n"
            (folder / f"{name}.toml").write_text(f'stream = "{server.publish(name, video, FPS)}"\n{zones}')
            shutil.copy(model, folder / f"{name}.npz")
        options = ["--models", folder, "--out", log, "--duration", str(seconds)]
        watch = subprocess.Popen(
            [PASSERBY, "watch", *folder.glob("*.toml"), *options], stderr=subprocess.PIPE
        )
        memory_mb, cpu_s = [], []
        while watch.poll() is None:
            fields = Path(f"/proc/{watch.pid}/stat").read_text().split()
            memory_mb.append(int(fields[23]) * 4096 / 1e6)
            cpu_s.append((int(fields[13]) + int(fields[14])) / 100)
            time.sleep(1)
        if watch.returncode:
            sys.exit(watch.communicate()[1].decode())
    finally:
        server.close()
    frames = [record for record in map(json.loads, log.read_text().splitlines()) if record["frame"]]
    delays_ms = 1000 * np.percentile([record["delay_s"] for record in frames], [50, 95, 100])
    memory_mb, cpu_s = memory_mb[SETTLING_S:-2], cpu_s[SETTLING_S:-2]
    print(f"{STREAMS} streams of 768x576 at {FPS} frames a second, for {seconds:g} s")
    dropped, gaps = sum(each["dropped"] for each in frames), sum("gap_s" in each for each in frames)
    print(f"frames: {dict(Counter(each['status'] for each in frames))}; dropped: {dropped}; gaps: {gaps}")
    print("delay: median {:.0f} ms, 95th percentile {:.0f} ms, longest {:.0f} ms".format(*delays_ms))
    print("MB by quarter of the run:", *(f"{part.max():.0f}" for part in np.array_split(memory_mb, 4)))
    print(f"cores busy: {np.diff(cpu_s).mean():.2f}")


def count_errors(models: Path) -> None:
    """Against the labels that are not marked as ignored, on the labelled frames."""
    print("| scene | people a frame | mean error | bias | mean error in the left half |\n" + "|---" * 5 + "|")
    for scene in sorted(SCENES.iterdir()):
        detector, clip = Detector.load(model_of(scene.name, models)), Footage.open(scene / "test.mp4")
        labels = read_table(scene / "labels.txt").numbers(range(7))
        left = [np.array([[0, 0], [0.5, 0], [0.5, 1], [0, 1]]) * clip.size]
        rows = []
        for frame in clip.frames():
            found = detector.detect(frame.image, frame.time_s)
            if len(labelled := labels[labels[:, 0] == frame.index + 1]):
                x, _, width, _ = labelled[labelled[:, 6] > 0, 2:6].T
                in_zone = inside(left, feet_in_frame(found, clip.size, clip.size)).sum()
                truly_in_zone = (x + width / 2 <= clip.size[0] / 2).sum()
                rows.append((len(x), len(found) - len(x), in_zone - truly_in_zone))
        people, errors, zone_errors = np.array(rows).T
        cells = f"{people.mean():.1f} | {abs(errors).mean():.2f} | {errors.mean():+.2f}"
        print(f"| {scene.name} | {cells} | {abs(zone_errors).mean():.2f} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=300)
    parser.add_argument("--only", choices=["streams", "counts"])
    add_models_option(parser)
    options = parser.parse_args()
    if options.only != "counts":
        with tempfile.TemporaryDirectory() as scratch:
            eight_streams(model_of(SCENE, options.models), options.seconds, Path(scratch))
    if options.only != "streams":
        count_errors(options.models)
