"""A live RTSP or HTTP source that is read for as long as it is wanted, whatever the network does."""

import threading
import time
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Self

import av
import cv2
import numpy as np
from av.error import ExitError, HTTPForbiddenError, HTTPUnauthorizedError, InvalidDataError
from av.video.reformatter import VideoReformatter

from ..errors import InputError
from .address import redact, with_password
from .clip import Frame
from .video import DECODER_OPTIONS, decode_packet, stated_fps, upright_image, video_stream

_FIRST_WAIT_S, _LONGEST_WAIT_S = 0.25, 5.0
_MAX_WAITING = 16
_REFUSED = "the user name or password was refused"
_FROZEN_LEVELS = 2  # coding one picture again and again changes it this much
_OPTIONS = {
    "rtsp_transport": "tcp",
    "allowed_media_types": "video",
    "protocol_whitelist": "rtsp,rtsps,rtp,http,https,tcp,tls,crypto",
    "analyzeduration": "500000",
    "fpsprobesize": "3",
    **DECODER_OPTIONS,
}


@dataclass(frozen=True, eq=False)
class LiveFrame(Frame):
    """`arrived_s` is on the clock of `time.monotonic`. `dropped` frames were passed over just before this
    one, and `gap_s` is the length of an outage that it ends. A `frozen` picture has long been the same.
    """

    utc: datetime = field(default_factory=lambda: datetime.now(UTC))
    arrived_s: float = 0.0
    dropped: int = 0
    gap_s: float = 0.0
    frozen: bool = False


@dataclass
class _Arrival:
    picture: av.VideoFrame
    index: int
    arrived_s: float
    utc: datetime


class Stream:
    """Decodes in a thread of its own between `__enter__` and `__exit__`; one other thread calls `read`.

    A connection that fails, ends or is silent for `timeout_s` is made again, after waits that double
    up to five seconds. A frame that has waited for `max_delay_s` gives way to the newest, so a burst
    from the network loses nothing and a slow reader never falls further behind than that.
    """

    def __init__(
        self,
        address: str,
        password_env: str | None = None,
        timeout_s: float = 5.0,
        max_delay_s: float = 0.5,
        frozen_after_s: float = 10.0,
    ) -> None:
        self._secret_address = with_password(address, password_env)
        self.address = redact(address)
        self.fps: float | None = None
        self.dropped = 0
        self.problem: str | None = "no picture has come yet"
        self._timeout_s, self._max_delay_s = timeout_s, max_delay_s
        self._waiting: deque[_Arrival] = deque(maxlen=_MAX_WAITING)
        self._changed, self._closing = threading.Condition(), threading.Event()
        self._thread = threading.Thread(target=self._keep_reading, name="stream", daemon=True)
        self._converter, self._stillness = VideoReformatter(), _Stillness(frozen_after_s)
        self._received, self._next_index, self._failures = 0, 0, 0
        self._gap_s, self._time_s, self._started_s = 0.0, -1.0, 0.0

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.set()
        self._thread.join(1.0)  # a silent connection ends by itself at its timeout

    def __repr__(self) -> str:
        return f"Stream({self.address!r})"

    @property
    def online(self) -> bool:
        return self.problem is None

    def read(self, wait_s: float = 1.0) -> LiveFrame | None:
        """The next frame, or None if none comes within `wait_s`."""
        with self._changed:
            if not self._changed.wait_for(lambda: self._waiting, wait_s):
                return None
            if time.monotonic() - self._waiting[0].arrived_s > self._max_delay_s:
                arrival = self._waiting.pop()
                self._waiting.clear()
            else:
                arrival = self._waiting.popleft()
            gap_s, self._gap_s = self._gap_s, 0.0
        dropped, self._next_index = arrival.index - self._next_index, arrival.index + 1
        self.dropped += dropped
        self._time_s = max(arrival.arrived_s - self._started_s, self._time_s + 1e-3)
        image = upright_image(arrival.picture, self._converter)
        frozen = self._stillness.is_frozen(image, self._time_s)
        name, index = f"{arrival.index + 1:06d}", arrival.index
        return LiveFrame(
            image, self._time_s, name, index, arrival.utc, arrival.arrived_s, dropped, gap_s, frozen
        )

    def first(self, wait_s: float = 20.0) -> LiveFrame:
        """As `read`, but silence, a refusal or a third failure is an error naming the cause."""
        deadline = time.monotonic() + wait_s
        while (frame := self.read(0.05)) is None:
            if self._failures >= 3 or self.problem == _REFUSED or time.monotonic() > deadline:
                raise InputError(f"{self.address}: {self.problem}")
        return frame

    def _keep_reading(self) -> None:
        wait_s, last_s = _FIRST_WAIT_S, None
        while not self._closing.is_set():
            connected_s = time.monotonic()
            try:
                for picture in self._pictures():
                    now_s = time.monotonic()
                    with self._changed:
                        if last_s is None:
                            self._started_s = now_s
                        elif self.problem:
                            self._gap_s += now_s - last_s
                        self._waiting.append(_Arrival(picture, self._received, now_s, datetime.now(UTC)))
                        self._received, self.problem, self._failures, last_s = (
                            self._received + 1,
                            None,
                            0,
                            now_s,
                        )
                        self._changed.notify()
                self.problem = "the stream ended"
            except Exception as error:  # whatever it was, the camera has to be tried again
                self.problem = _cause(error)
            self._failures += 1
            if last_s is not None and last_s > connected_s:
                wait_s = _FIRST_WAIT_S
            self._closing.wait(wait_s)
            wait_s = min(2 * wait_s, _LONGEST_WAIT_S)

    def _pictures(self) -> Iterator[av.VideoFrame]:
        """The frames of one connection."""
        timeouts = (2 * self._timeout_s, self._timeout_s)
        options = {**_OPTIONS, "timeout": str(round(self._timeout_s * 1e6))}
        with av.open(
            self._secret_address, "r", options=options, timeout=timeouts, metadata_errors="replace"
        ) as source:
            stream = video_stream(source, "it")
            stream.codec_context.thread_count = 1  # each further thread would hold back a frame
            # Motion JPEG has no clock, and FFmpeg would claim 25 frames a second for it.
            self.fps = None if "jpeg" in source.format.name else stated_fps(stream)
            is_recording, zero_s, shown_s = bool(source.duration), None, time.monotonic()
            for packet in source.demux(stream):
                if self._closing.is_set():
                    return
                for picture in decode_packet(stream, packet):
                    # A file on a server is played at its own pace.
                    if is_recording and picture.pts is not None:
                        zero_s = time.monotonic() - picture.time if zero_s is None else zero_s
                        self._closing.wait(min(zero_s + picture.time - time.monotonic(), self._timeout_s))
                    shown_s = time.monotonic()
                    yield picture
                if time.monotonic() - shown_s > 6 * self._timeout_s:  # long enough for any key frame
                    raise InputError("it sends nothing that can be decoded")


class _Stillness:
    """Tells a repeated picture from a quiet scene by the sensor's noise, which a repeat lacks."""

    def __init__(self, frozen_after_s: float) -> None:
        self._frozen_after_s, self._since_s = frozen_after_s, 0.0
        self._sample = np.empty(0, np.uint8)

    def is_frozen(self, image: np.ndarray, time_s: float) -> bool:
        sample = np.ascontiguousarray(image[::3, ::3, 1])
        if (
            sample.shape != self._sample.shape
            or cv2.norm(sample, self._sample, cv2.NORM_INF) > _FROZEN_LEVELS
        ):
            self._sample, self._since_s = sample, time_s
        return time_s - self._since_s >= self._frozen_after_s


def _cause(error: Exception) -> str:
    """Why a connection failed. FFmpeg's own message would hold the address, password and all."""
    if isinstance(error, InputError):
        return str(error).replace("it: ", "it ")
    if isinstance(error, ExitError | TimeoutError):
        return "it does not answer"
    if isinstance(error, HTTPUnauthorizedError | HTTPForbiddenError):
        return _REFUSED
    if isinstance(error, InvalidDataError):
        return "it does not send video"
    return str(getattr(error, "strerror", None) or type(error).__name__)
