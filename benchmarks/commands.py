"""What the commands cost around the detector: start-up, decoding, writing and memory.

Usage: python benchmarks/commands.py [PART...] [--models DIR] [--scenes NAME...]
"""

import argparse
import os
import statistics
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import av
import cv2
from passerby.detector import Detector, TrainingSettings, train
from passerby.generator import Clip
from passerby.scenes import Camera, Footage, Scene
from passerby.scenes.video_writer import VideoWriter
from passerby.workflows.detection import detect_footage
from processes import PASSERBY, cost_of
from trained import SCENES, add_models_option, footage_of, model_of

FIRST = "pets09-s2l1"


def first_line_s(*arguments: object, **environment: str) -> float:
    start = time.perf_counter()
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([PASSERBY, *map(str, arguments)], env=os.environ | environment, **pipes) as process:
        assert process.stdout.readline(), "the command failed"
        elapsed_s = time.perf_counter() - start
        process.kill()
    return elapsed_s


def repeat(video: Path, laps: int, target: Path) -> None:
    clip = Footage.open(video)
    with av.open(target, "w") as out:
        for lap in range(laps):
            with av.open(video) as source:
                stream = (
                    out.streams.video[0] if lap else out.add_stream_from_template(source.streams.video[0])
                )
                for packet in (each for each in source.demux(video=0) if each.size):
                    shift = round(lap * clip.count / clip.fps / packet.time_base)
                    packet.stream, packet.pts, packet.dts = stream, packet.pts + shift, packet.dts + shift
                    out.mux(packet)


def start(options: argparse.Namespace, folder: Path) -> None:
    detect = ("detect", model_of(FIRST, options.models), SCENES / FIRST / "test.mp4", "--out", "-")
    print(f"--help: {statistics.median(first_line_s('--help') for _ in range(5)):.2f} s")
    print(f"first detection: {statistics.median(first_line_s(*detect) for _ in range(5)):.2f} s")
    print(f"first detection, compiling: {first_line_s(*detect, NUMBA_CACHE_DIR=str(folder)):.1f} s")


def overlap(options: argparse.Namespace, folder: Path) -> None:
    """Milliseconds a frame, after the first frame."""

    def command_ms(model: Path, source: Path, video: Path | None = None) -> float:
        times = []
        note = lambda *_: times.append(time.perf_counter())  # noqa: E731
        detect_footage(model, source, folder / "found.txt", video, progress=note)
        return 1000 * (time.perf_counter() - times[0]) / (len(times) - 1)

    print("| scene | detecting | decoding | both | ratio | with --video | peak MB | with --video |")
    for name in options.scenes:
        model, source = model_of(name, options.models), SCENES / name / "test.mp4"
        detector, detect_ms = Detector.load(model), []
        detector.warm_up()
        with av.open(source) as container:
            container.streams.video[0].codec_context.thread_count = 1
            begun = time.perf_counter()
            for frame in container.decode(video=0):
                image, before = frame.to_ndarray(format="bgr24", threads=1), time.perf_counter()
                detector.detect(image)
                detect_ms.append(1000 * (time.perf_counter() - before))
        alone = statistics.mean(detect_ms)
        decoding = 1000 * (time.perf_counter() - begun) / len(detect_ms) - alone
        both, filming = command_ms(model, source), command_ms(model, source, folder / "found.mp4")
        command = ("detect", model, source, "--out", folder / "found.txt")
        peaks = [cost_of(*command, *more).peaks_mb[-1] for more in ((), ("--video", folder / "found.mp4"))]
        cells = (
            f"{alone:.1f} | {decoding:.1f} | {both:.1f} | {both / max(alone, decoding):.2f} | {filming:.1f}"
        )
        print(f"| {name} | {cells} | {peaks[0]:.0f} | {peaks[1]:.0f} |")


def large(options: argparse.Namespace, folder: Path) -> None:
    """With B-frames and three references, which make a decoder hold the most."""
    with av.open(folder / "4k.mp4", "w") as out:
        stream = out.add_stream("libx264", 7, {"preset": "veryfast", "refs": "3"})
        stream.width, stream.height = size = 3840, 2160
        for image in Footage.open(SCENES / FIRST / "test.mp4").read(range(40)):
            out.mux(stream.encode(av.VideoFrame.from_ndarray(cv2.resize(image, size), "bgr24")))
        out.mux(stream.encode())
    command = ("detect", model_of(FIRST, options.models), folder / "4k.mp4", "--out", folder / "found.txt")
    for extra in ((), ("--video", folder / "found.mp4")):
        seconds, _, peaks = cost_of(*command, *extra)
        print(f"40 frames of 4K{' with --video' * bool(extra)}: {seconds:.1f} s, {peaks[-1]:.0f} MB")


def long(options: argparse.Namespace, folder: Path) -> None:
    """A generated clip of 320x240, over and over."""
    clip = Clip.on_plaza(100, people=3, camera=Camera.from_pose((320, 240), 6.2, 21, 30))
    (folder / "images").mkdir()
    with VideoWriter(folder / "short.mp4", clip.fps) as video:
        for index, frame in enumerate(clip):
            video.write(frame.image)
            cv2.imwrite(folder / f"images/{index}.jpg", frame.image)
    train(Scene((folder / "short.mp4",), clip.camera), TrainingSettings(effort=0.25)).save(folder / "m.npz")
    for index in range(len(clip), 50_000):
        os.link(folder / f"images/{index % len(clip)}.jpg", folder / f"images/{index}.jpg")
    repeat(folder / "short.mp4", 100_000 // len(clip), folder / "long.mp4")
    for title, name in (("100,000 frames", "long.mp4"), ("50,000 images", "images")):
        seconds, _, peaks = cost_of("detect", folder / "m.npz", folder / name, "--out", folder / "found.json")
        early = peaks[len(peaks) // 10]
        print(f"{title}: {seconds:.0f} s; {early:.0f} MB after a tenth, {peaks[-1]:.0f} at the end")


def tenfold(options: argparse.Namespace, folder: Path) -> None:
    once, *camera = footage_of(FIRST)
    repeat(once, 10, folder / "ten.mp4")
    for title, video in (("the footage", once), ("ten times it", folder / "ten.mp4")):
        seconds, _, peaks = cost_of("train", video, *camera, "--out", folder / "m.npz")
        print(f"training on {title}: {seconds:.0f} s, {peaks[-1]:.0f} MB")


def threads(options: argparse.Namespace, _: Path) -> None:
    """Frames a second of one detector, and of two in two threads."""
    cv2.setNumThreads(1)
    for name in options.scenes:
        frames = Footage.open(SCENES / name / "test.mp4").read(range(80))
        detectors, rates = [Detector.load(model_of(name, options.models)) for _ in range(2)], []
        for count in (1, 2):
            for detector in detectors:
                detector.warm_up()
            begun = time.perf_counter()
            with ThreadPoolExecutor(count) as pool:
                list(pool.map(lambda each, images=frames: list(map(each.detect, images)), detectors[:count]))
            rates.append(count * len(frames) / (time.perf_counter() - begun))
        print(f"{name}: {rates[0]:.0f} frames a second in one thread, {rates[1]:.0f} in two")


def demo(options: argparse.Namespace, folder: Path) -> None:
    os.environ["NUMBA_CACHE_DIR"] = str(folder)
    seconds, _, peaks = cost_of("demo", "--out", folder / "demo")
    del os.environ["NUMBA_CACHE_DIR"]
    print(f"demo, compiling: {seconds:.0f} s, {peaks[-1]:.0f} MB")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (start, overlap, large, long, tenfold, threads, demo)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(parts)}; by default all")
    parser.add_argument("--scenes", nargs="+", default=sorted(scene.name for scene in SCENES.iterdir()))
    add_models_option(parser)
    options = parser.parse_args()
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its byte code
    for name in options.parts or parts:
        with tempfile.TemporaryDirectory() as scratch:
            parts[name](options, Path(scratch))
