import pickle
import wave

import numpy as np
import pytest
from passerby.scenes import Footage, InputError, InputWarning, background_plate

from ..samples import number_in, numbered_frames, write_video

pytestmark = pytest.mark.filterwarnings("error")
FRAMES = numbered_frames(60)
KINDS = {
    "h264.mp4": {"g": "12", "bf": "3"},
    "open-gop.mkv": {"x264-params": "keyint=12:open-gop=1"},
    "h264.ts": {"g": "12"},
    "h264.avi": {"g": "12"},
    "raw.h264": {},
    "h265.mp4": {"codec": "libx265", "preset": "ultrafast", "x265-params": "keyint=12:log-level=none"},
    "mjpeg.avi": {"codec": "mjpeg", "pixels": "yuvj420p"},
    "av1.mkv": {"codec": "libsvtav1", "preset": "12", "g": "12"},
    "ten bits, 映像: 100%.MOV": {"pixels": "yuv420p10le"},
}


@pytest.mark.parametrize("name", KINDS)
def test_every_frame_is_where_it_should_be(tmp_path, name):
    footage = pickle.loads(pickle.dumps(Footage.open(write_video(tmp_path / name, FRAMES, **KINDS[name]))))
    assert (footage.size, footage.fps, footage.count) == ((128, 64), 10, 60)
    frames = list(footage.frames())
    assert [(frame.index, number_in(frame.image)) for frame in frames] == [(n, n) for n in range(60)]
    np.testing.assert_allclose([frame.time_s for frame in frames], np.arange(60) / 10, atol=1e-6)
    wanted = [0, 1, 23, 23, 37, 59]
    np.testing.assert_array_equal(footage.read(wanted), [frames[index].image for index in wanted])
    assert [number_in(image) for image in footage.read([50, 11], (64, 20))] == [50, 11]


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_a_rotation_tag_is_followed(tmp_path, turns):
    stored = np.rot90(FRAMES[:6], -turns, axes=(1, 2))
    footage = Footage.open(write_video(tmp_path / "phone.mp4", stored, rotation=90 * turns))
    assert footage.size == (128, 64)
    assert number_in(footage.read([5])[0]) == number_in(list(footage.frames())[5].image) == 5


@pytest.mark.parametrize("name", ["clip.mp4", "clip.mkv"])
def test_odd_sizes_and_a_variable_rate(tmp_path, name):
    stamps = [0, 1, 2, 10, 11, 40]
    path = write_video(
        tmp_path / name, numbered_frames(6, (131, 67)), stamps=stamps, pixels="yuv444p", bf="0"
    )
    frames = list(Footage.open(path).frames())
    assert [frame.time_s for frame in frames] == pytest.approx(np.divide(stamps, 10))
    assert frames[0].image.shape == (67, 131, 3) and frames[0].image.flags.c_contiguous


@pytest.mark.parametrize("name", ["clip.mp4", "clip.mkv", "clip.avi"])
def test_a_cut_off_video_gives_its_good_frames_and_says_where(tmp_path, name):
    path = write_video(
        tmp_path / name, FRAMES, bf="0", muxing={"movflags": "faststart"} if "mp4" in name else {}
    )
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.warns(InputWarning) as caught:
        numbers = [number_in(frame.image) for frame in Footage.open(path).frames()]
    assert 20 < len(numbers) < 35 and numbers[:-1] == list(range(len(numbers) - 1))
    assert f"breaks off after frame {len(numbers)}," in str(caught[-1].message)


def test_damage_in_the_middle_shifts_no_frame_number(tmp_path):
    path = write_video(tmp_path / "clip.mp4", FRAMES, g="10")
    data = bytearray(path.read_bytes())
    data[len(data) * 4 // 10 : len(data) // 2] = bytes(len(data) // 2 - len(data) * 4 // 10)
    path.write_bytes(data)
    with pytest.warns(InputWarning, match=r"damaged at frame 2\d"):
        frames = list(Footage.open(path).frames())
    assert len(frames) < 60
    assert [(frame.index, number_in(frame.image)) for frame in frames[-20:]] == [
        (n, n) for n in range(40, 60)
    ]
    with pytest.warns(InputWarning, match="damaged"):
        assert number_in(Footage.open(path).read(range(60))[55]) == 55


def test_recordings_joined_end_to_end(tmp_path):
    parts = [write_video(tmp_path / "part.ts", part).read_bytes() for part in (FRAMES[:25], FRAMES[25:])]
    (tmp_path / "joined.ts").write_bytes(b"".join(parts))
    footage = Footage.open(tmp_path / "joined.ts")
    frames = list(footage.frames())
    assert [(frame.index, number_in(frame.image)) for frame in frames] == [(n, n) for n in range(60)]
    assert frames[-1].time_s == pytest.approx(5.9) and number_in(footage.read([30])[0]) == 30


def test_what_is_not_a_video(tmp_path):
    (tmp_path / "empty.mp4").touch()
    (tmp_path / "notes.txt").write_text("some words\n" * 2000)
    (tmp_path / "junk.mp4").write_bytes(bytes(range(256)) * 9)
    with wave.open(str(tmp_path / "sound.wav"), "w") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(8000))
    write_video(
        tmp_path / "wide.avi", np.zeros((1, 16, 20000, 3), np.uint8), codec="mjpeg", pixels="yuvj420p"
    )
    causes = {"gone.mp4": "no such", "empty.mp4": "is empty", "notes.txt": "video", "junk.mp4": "not a video"}
    for name, cause in (causes | {"sound.wav": "no video", "wide.avi": "past the limit"}).items():
        with pytest.raises(InputError, match=f"{name}: .*{cause}"):
            Footage.open(tmp_path / name)


@pytest.mark.parametrize("count", [1, 2, 9, 300])
def test_the_plate_is_the_median(count):
    frames = np.random.default_rng(count).integers(0, 256, (count, 40, 70, 3), np.uint8)[:, :, ::2]
    np.testing.assert_array_equal(background_plate(frames), np.sort(frames, axis=0)[count // 2])
