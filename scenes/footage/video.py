"""A video file as footage."""

import warnings
from bisect import bisect_right, insort
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path

import av
import cv2
import numpy as np
from av.container import InputContainer
from av.error import FFmpegError
from av.video.reformatter import VideoReformatter

from ..errors import InputError, InputWarning
from ..limits import MAX_FRAMES, MAX_PIXELS, check_frame_size
from .clip import DEFAULT_FPS, Footage, Frame

_TURNS = {90: cv2.ROTATE_90_COUNTERCLOCKWISE, 180: cv2.ROTATE_180, 270: cv2.ROTATE_90_CLOCKWISE}
_TEXT_CODECS = {"ansi", "bintext", "idf", "xbin"}  # FFmpeg would draw a text file as a terminal
_MOST_THREADED_PIXELS = 6_000_000  # a second thread holds frames of its own: 50 MB at 4K
DECODER_OPTIONS = {"max_pixels": str(MAX_PIXELS)}


def upright_image(frame: av.VideoFrame, converter: VideoReformatter) -> np.ndarray:
    """A decoded frame as contiguous BGR, turned as its rotation tag says."""
    image = converter.reformat(frame, format="bgr24").to_ndarray()
    turn = _TURNS.get(round(frame.rotation / 90) * 90 % 360)
    return np.ascontiguousarray(image) if turn is None else cv2.rotate(image, turn)


def video_stream(container: InputContainer, source: object) -> av.VideoStream:
    """The container's video, if it has one that can be decoded within the limits."""
    stream = container.streams.best("video")
    if not isinstance(stream, av.VideoStream) or stream.codec_context is None or stream.name in _TEXT_CODECS:
        raise InputError(f"{source}: holds no video that can be decoded")
    if stream.width and stream.height:
        check_frame_size((stream.width, stream.height), source)
    stream.codec_context.options = dict(DECODER_OPTIONS)
    return stream


def stated_fps(stream: av.VideoStream) -> float:
    rates = (stream.average_rate, stream.guessed_rate)
    return next((float(rate) for rate in rates if rate and 0 < rate <= 1000), DEFAULT_FPS)


def _packets(container: InputContainer, stream: av.VideoStream) -> Iterator[av.Packet]:
    """The packets up to the end, or up to where the file can no longer be followed."""
    with suppress(FFmpegError, IndexError):  # PyAV raises the second when a stream appears midway
        yield from (packet for packet in container.demux(stream) if packet.size)


def decode_packet(stream: av.VideoStream, packet: av.Packet | None) -> list[av.VideoFrame]:
    try:
        return stream.codec_context.decode(packet)
    except FFmpegError:
        return []  # callers notice the loss by the frames that never come


class Video(Footage):
    """Any file that FFmpeg reads. Frames are numbered by their time stamps, so a lost one shifts no other."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with self._opened() as (container, stream):
            self.fps, self._declared = stated_fps(stream), stream.frames
            # A raw stream states a made-up rate as its average, and its own as the guess.
            if container.format.name in ("h264", "hevc") and stream.codec_context.framerate:
                self.fps = float(stream.codec_context.framerate)
            if self._declared > MAX_FRAMES:
                raise InputError(f"{path}: is past the limit of {MAX_FRAMES:,} frames")
            first = next((frame for _, frame in self._numbered(container, stream)), None)
            if first is None:
                raise InputError(f"{path}: is damaged, or too large: none of its frames can be decoded")
            aspect = float(stream.sample_aspect_ratio or 1)
            if 0.25 <= aspect <= 4:
                self.pixel_aspect = 1 / aspect if round(first.rotation / 90) % 2 else aspect
            height, width = upright_image(first, VideoReformatter()).shape[:2]
        self.size = (width, height)

    @property
    def count(self) -> int:
        return len(self._index[0])

    def frames(self) -> Iterator[Frame]:
        converter, start_s, time_s = VideoReformatter(), None, -1 / self.fps
        damaged, expected = [], 0
        with self._opened(threaded=True) as (container, stream):
            for index, frame in self._numbered(container, stream):
                if index > expected or frame.is_corrupt:
                    damaged.append(expected)
                expected = index + 1
                stamp_s = frame.time if frame.pts is not None else index / self.fps
                start_s = stamp_s if start_s is None else start_s
                if stamp_s - start_s <= time_s:  # the clock was set back, as in files joined end to end
                    start_s = stamp_s - time_s - 1 / self.fps
                time_s = stamp_s - start_s
                yield Frame(upright_image(frame, converter), time_s, f"{index + 1:06d}", index)
            stated_s = _stated_duration_s(container, stream)
        if damaged:
            self._warn(f"is damaged at frame {damaged[0] + 1}; the frames that could be decoded are used")
        if expected < self.count or (expected != self._declared and time_s + self._slack_s < stated_s):
            self._warn(f"breaks off after frame {expected}, at {time_s:.1f} s of {stated_s:.1f} s")

    @property
    def _slack_s(self) -> float:
        """How long before the stated end the last frame may come, in a file that is whole."""
        return 2.5 / self.fps if self._declared else 1 + 2.5 / self.fps

    def _warn(self, message: str) -> None:
        warnings.warn(f"{self.path}: {message}", InputWarning, stacklevel=3)

    @contextmanager
    def _opened(self, threaded: bool = False) -> Iterator[tuple[InputContainer, av.VideoStream]]:
        # A playlist is a file too: it may not send the reader to the network.
        options = {"protocol_whitelist": "file", **DECODER_OPTIONS}
        try:
            container = av.open(str(self.path.absolute()), "r", options=options, metadata_errors="replace")
        except FFmpegError as error:
            cause = error.strerror if isinstance(error, PermissionError) else "is not a video, or is damaged"
            raise InputError(f"{self.path}: {cause}") from None
        with container:
            stream = video_stream(container, self.path)
            if threaded and stream.width * stream.height <= _MOST_THREADED_PIXELS:
                stream.thread_type, stream.codec_context.thread_count = "AUTO", 2
            try:
                yield container, stream
            except FFmpegError as error:
                raise InputError(f"{self.path}: cannot be decoded ({error.strerror})") from None

    @staticmethod
    def _numbered(container: InputContainer, stream: av.VideoStream) -> Iterator[tuple[int, av.VideoFrame]]:
        """Each decoded frame with its index: the number of packets stamped before it, decoded or not."""
        pending: list[tuple[int, int]] = []  # how often the clock had been set back, and the stamp
        index, resets, last_dts = 0, 0, None
        for packet in _then_flush(_packets(container, stream)):
            if packet is not None and packet.pts is not None and not packet.is_discard:
                resets, last_dts = resets + _goes_back(packet, last_dts), packet.dts
                insort(pending, (resets, packet.pts))
            for frame in decode_packet(stream, packet):
                if frame.pts is None or not _stamps_follow_display(container):
                    pending.clear()
                elif (lost := next((n for n, each in enumerate(pending) if each[1] == frame.pts), -1)) >= 0:
                    index += lost
                    del pending[: lost + 1]
                else:
                    continue  # damage has held it back until after its turn
                yield index, frame
                index += 1

    @cached_property
    def _index(self) -> tuple[list[int], list[int]]:
        """Each frame's time stamp, and the indices of the key frames, if seeking can be trusted."""
        stamps, keys = [], []
        with self._opened() as (container, stream):
            seekable, last_dts = _stamps_follow_display(container), None
            for packet in _packets(container, stream):
                seekable, last_dts = seekable and not _goes_back(packet, last_dts), packet.dts
                if not packet.is_discard:
                    stamps.append(packet.pts or 0)
                    if packet.is_keyframe:
                        keys.append(stamps[-1])
                if len(stamps) > MAX_FRAMES:
                    raise InputError(f"{self.path}: is past the limit of {MAX_FRAMES:,} frames")
        if not seekable or len(set(stamps)) < len(stamps):
            return stamps, []
        stamps.sort()
        return stamps, sorted(np.searchsorted(stamps, keys).tolist())

    def _pick(self, indices: list[int]) -> Iterator[Frame]:
        converter, left = VideoReformatter(), set(indices)
        for decode in (self._seek_through, self._run_through):
            if not left:
                return
            for index, frame in decode(sorted(left)):
                if index in left:
                    left.remove(index)
                    yield Frame(upright_image(frame, converter), index / self.fps, f"{index + 1:06d}", index)
        if left:
            self._warn(f"is damaged at frame {min(left) + 1}; the frames that could be decoded are used")

    def _run_through(self, indices: list[int]) -> Iterator[tuple[int, av.VideoFrame]]:
        with self._opened(threaded=True) as (container, stream):
            for index, frame in self._numbered(container, stream):
                yield index, frame
                if index >= indices[-1]:
                    return

    def _seek_through(self, indices: list[int]) -> Iterator[tuple[int, av.VideoFrame]]:
        """Decode only from the key frame before each wanted frame, and only frames that others depend on."""
        stamps, keys = self._index
        if not keys:
            return
        wanted, reached = {stamps[index]: index for index in indices}, -1
        with self._opened(threaded=True) as (container, stream):
            decoded = _needed_frames(container, stream, wanted)
            for index in indices:
                key = keys[max(bisect_right(keys, index) - 1, 0)]
                if reached + 8 < key <= index:  # nearer than that, seeking costs more than it saves
                    try:
                        container.seek(stamps[key], stream=stream)
                    except FFmpegError:
                        return
                    decoded = _needed_frames(container, stream, wanted)
                while reached < index and (frame := next(decoded, None)) is not None:
                    reached = bisect_right(stamps, frame.pts or 0) - 1
                    if frame.pts in wanted:
                        yield reached, frame


def _needed_frames(
    container: InputContainer, stream: av.VideoStream, wanted: dict[int, int]
) -> Iterator[av.VideoFrame]:
    for packet in _then_flush(_packets(container, stream)):
        if packet is not None and stream.name == "h264":
            stream.codec_context.skip_frame = "DEFAULT" if packet.pts in wanted else "NONREF"
        yield from decode_packet(stream, packet)


def _then_flush(packets: Iterator[av.Packet]) -> Iterator[av.Packet | None]:
    yield from packets
    yield None


def _goes_back(packet: av.Packet, last_dts: int | None) -> bool:
    return packet.dts is not None and last_dts is not None and packet.dts < last_dts


def _stamps_follow_display(container: InputContainer) -> bool:
    """False for containers whose time stamps FFmpeg has to guess."""
    return container.format.name not in ("avi", "h264", "hevc", "mjpeg", "mpeg", "asf")


def _stated_duration_s(container: InputContainer, stream: av.VideoStream) -> float:
    if stream.frames and container.format.name == "avi" and stream.time_base:
        return float(stream.frames * stream.time_base)  # FFmpeg shortens a cut-off AVI's duration
    if stream.duration and stream.time_base:
        return float(stream.duration * stream.time_base)
    return (container.duration or 0) / av.time_base if len(container.streams) == 1 else 0.0
