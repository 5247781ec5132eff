import socket
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import cv2
import pytest
from passerby.scenes import Camera, Footage, InputError, Scene, open_scene, redact
from passerby.scenes.footage import recording
from passerby.scenes.footage.address import with_password
from passerby.scenes.footage.stream import Stream

from ..samples import number_in, numbered_frames, street

FRAMES = list(numbered_frames(250))


@pytest.fixture
def mjpeg():
    """`mjpeg(frames, then_stall)` is the address of a camera that sends Motion JPEG over HTTP."""
    closing, server = threading.Event(), ThreadingHTTPServer(("127.0.0.1", 0), BaseHTTPRequestHandler)

    def serve(frames, then_stall=False):
        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                self.send_response(200)
                self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
                self.end_headers()
                for image in frames:
                    data = cv2.imencode(".jpg", image)[1].tobytes()
                    head = f"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {len(data)}\r\n\r\n"
                    self.wfile.write(head.encode() + data + b"\r\n")
                    closing.wait(0.02)
                closing.wait(30 * then_stall)

        server.RequestHandlerClass, server.handle_error = Handler, lambda *_: None
        return f"http://127.0.0.1:{server.server_port}/video"

    threading.Thread(target=server.serve_forever, args=(0.02,)).start()
    yield serve
    closing.set()
    server.shutdown()
    server.server_close()


def read_until(stream, wanted):
    deadline = time.monotonic() + 30
    while time.monotonic() < deadline:
        if (frame := stream.read()) and wanted(frame):
            return frame
    pytest.fail(f"no such frame came: {stream.problem}")


def test_a_restarted_server_is_picked_up_and_the_gap_told(rtsp):
    with Stream(rtsp.publish("gate", FRAMES, 25), max_delay_s=30) as stream:
        frames = [stream.first() for _ in range(4)]
        numbers = [number_in(frame.image) - frame.index for frame in frames]
        assert len(set(numbers)) == 1 and stream.online and stream.fps == pytest.approx(25, rel=0.1)
        rtsp.stop()
        while stream.read(0.3):
            pass
        assert not stream.online
        rtsp.start()
        after = read_until(stream, lambda _: True)
    assert 0.3 <= after.gap_s <= after.time_s - frames[-1].time_s + 1e-3
    assert after.utc > frames[-1].utc


def test_a_slow_reader_gets_the_newest_frame_and_a_count(mjpeg):
    with Stream(mjpeg(FRAMES), max_delay_s=0.1) as stream:
        first = stream.first()
        time.sleep(0.6)
        late = stream.first()
    assert late.dropped == number_in(late.image) - number_in(first.image) - 1 > 3
    assert stream.dropped == first.dropped + late.dropped


def test_a_stall_is_cut_short(mjpeg):
    with Stream(mjpeg(FRAMES[:12], then_stall=True), timeout_s=0.3) as stream:
        assert read_until(stream, lambda frame: frame.gap_s).gap_s >= 0.3


def test_a_repeated_picture_is_frozen_until_it_changes(mjpeg):
    with Stream(mjpeg([FRAMES[7]] * 30 + FRAMES[8:]), frozen_after_s=0.15) as stream:
        assert not stream.first().frozen
        assert number_in(read_until(stream, lambda frame: frame.frozen).image) == 7
        assert number_in(read_until(stream, lambda frame: not frame.frozen).image) > 7


def test_a_password_is_used_and_never_shown(rtsp, tmp_path, monkeypatch, capfd):
    address = rtsp.publish("gate", FRAMES, 25, private=True).replace("//", "//viewer@")
    with pytest.raises(InputError, match="PASSERBY_PASSWORD"):
        Stream(address)
    with (
        Stream(address.replace("@", ":wrong-s3cret@")) as stream,
        pytest.raises(InputError, match="refused") as refusal,
    ):
        stream.first()
    scene = open_scene(
        [address.replace("@", f":{rtsp.password}@")], sample_beside=tmp_path / "gate.toml", sample_s=0.3
    )
    scene.save(tmp_path / "gate.toml")
    told = [refusal.value, stream, scene, (tmp_path / "gate.toml").read_text(), capfd.readouterr()]
    assert "s3cret" not in repr(told)
    monkeypatch.setenv("PASSERBY_PASSWORD", rtsp.password)
    with Stream(Scene.load(tmp_path / "gate.toml").stream) as stream:
        assert stream.first().image.shape == (64, 128, 3)


def test_a_sample_lasts_until_people_were_seen_and_replaces_nothing(mjpeg, tmp_path, monkeypatch):
    monkeypatch.setattr(recording, "SHORTEST_S", 0.1)
    camera = Camera.from_pose((240, 160), 5, 28, 45)
    address = mjpeg([*street(camera, 35, people=0), *street(camera, 30)] * 5)
    (tmp_path / "gate-sample.mp4").write_text("mine")
    path = recording.record_sample(address, tmp_path / "gate.npz")
    assert (path.name, (tmp_path / "gate-sample.mp4").read_text()) == ("gate-sample-2.mp4", "mine")
    assert list(Footage.open(path).frames())[-1].image.min() < 70


def test_nobody_listening(tmp_path):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="Connection refused"):
            recording.record_sample(f"rtsp://127.0.0.1:{unused.getsockname()[1]}/gate", tmp_path / "gate.npz")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("address", "shown"),
    [
        ("rtsp://127.0.0.1:554/live", "rtsp://127.0.0.1:554/live"),
        ("rtsp://admin:s3cret@127.0.0.1/live", "rtsp://admin@127.0.0.1/live"),
        ("rtsp://admin:a@s3/cr#e:t@127.0.0.1/live", "rtsp://admin@127.0.0.1/live"),
        ("rtsp://admin:key=s3cret@127.0.0.1/live", "rtsp://admin/..."),
        ("http://127.0.0.1/v?user=a&PWD=s3cret&n=1", "http://127.0.0.1/v?user=a&PWD={password}&n=1"),
        ("http://127.0.0.1/v?pwd=s3@cret", "http://127.0.0.1/v?pwd={password}"),
        ("http://127.0.0.1:80/v?pwd=s3@cret", "http://127.0.0.1/..."),
    ],
)
def test_redaction(address, shown):
    assert redact(address) == redact(shown) == shown


def test_an_address_in_place_of_a_file_shows_no_password():
    for read in Footage.open, lambda address: open_scene([address], sample_beside="unused"):
        with pytest.raises(InputError, match=r"rtsp:/admin@127\.0\.0\.1/live"):
            read("rtsp:/admin:s3cret@127.0.0.1/live")


def test_a_password_from_a_named_variable(monkeypatch):
    monkeypatch.setenv("GATE", "a&b")
    assert with_password("HTTP://127.0.0.1/v?pwd={password}", "GATE") == "http://127.0.0.1/v?pwd=a%26b"
    with pytest.raises(InputError, match="not an address"):
        with_password("ftp://127.0.0.1/v")
