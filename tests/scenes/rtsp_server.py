"""An RTSP server on 127.0.0.1 that tests can stop and start, and cameras that publish to it."""

import contextlib
import itertools
import socket
import subprocess
import threading
import time
from fractions import Fraction

import av
import yaml


class RtspServer:
    """Anyone may read a stream, but a private one needs the user `viewer` and `password`."""

    password = "s3cret@pass#word"

    def __init__(self, program, folder):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self._command, self._folder = [program, "mediamtx.yml"], folder
        self._process, self._cameras, self._closing = None, [], threading.Event()
        public = [{"action": "publish"}, {"action": "read", "path": "~^public/"}]
        settings = {
            "logLevel": "error",
            "rtspAddress": f"127.0.0.1:{self.port}",
            "rtspTransports": ["tcp"],
            **dict.fromkeys(("rtmp", "hls", "webrtc", "srt", "api", "metrics", "pprof", "playback"), False),
            "authInternalUsers": [
                {"user": "any", "permissions": public},
                {"user": "viewer", "pass": self.password, "permissions": [{"action": "read"}]},
            ],
            "paths": {"all_others": None},
        }
        (folder / "mediamtx.yml").write_text(yaml.safe_dump(settings))

    def start(self):
        self._process = subprocess.Popen(self._command, cwd=self._folder)
        for _ in range(500):
            with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
                return
            assert self._process.poll() is None, "mediamtx did not start"
            time.sleep(0.02)
        raise TimeoutError("mediamtx does not listen")

    def stop(self):
        self._process.kill()
        self._process.wait()

    def close(self):
        self._closing.set()
        self.stop()
        for camera in self._cameras:
            camera.join()

    def publish(self, name, frames, fps, private=False):
        """Play a list of BGR frames in a loop, again after any restart, and return the address."""
        url = f"rtsp://127.0.0.1:{self.port}/{'private' if private else 'public'}/{name}"
        playing = threading.Event()
        self._cameras.append(threading.Thread(target=self._keep_playing, args=(url, frames, fps, playing)))
        self._cameras[-1].start()
        assert playing.wait(20), "the camera could not publish"
        return url

    def _keep_playing(self, url, frames, fps, playing):
        while not self._closing.is_set():
            with contextlib.suppress(av.FFmpegError):
                self._play(url, frames, fps, playing)
            self._closing.wait(0.05)

    def _play(self, url, frames, fps, playing):
        with av.open(url, "w", format="rtsp", options={"rtsp_transport": "tcp"}) as output:
            options = {"preset": "ultrafast", "tune": "zerolatency", "g": "5", "qp": "18"}
            stream = output.add_stream("libx264", Fraction(fps).limit_denominator(1001), options)
            stream.height, stream.width = frames[0].shape[:2]
            start = time.monotonic()
            for index, image in enumerate(itertools.cycle(frames)):
                if self._closing.wait(start + index / fps - time.monotonic()):
                    return
                frame = av.VideoFrame.from_ndarray(image, "bgr24")
                frame.pts = index
                output.mux(stream.encode(frame))
                playing.set()
