import cv2
import numpy as np
import pytest
from passerby.scenes import Footage, InputError, InputWarning
from passerby.scenes.footage.images import read_image
from PIL import Image

from ..samples import number_in, numbered_frames

FRAMES = numbered_frames(12)


def test_a_folder_as_people_keep_it(tmp_path):
    folder = tmp_path / "Überwachung 門"
    (folder / "old.png").mkdir(parents=True)
    for name, index in {"frame10.PNG": 10, "Frame2.jpg": 2, "frame1.bmp": 1, "._frame3.jpg": 3}.items():
        (folder / name).write_bytes(cv2.imencode(name[-4:], FRAMES[index])[1])
    (folder / "Thumbs.db").write_text("stray")
    footage = Footage.open(folder)
    assert [(frame.name, number_in(frame.image)) for frame in footage.frames()] == [
        ("frame1.bmp", 1),
        ("Frame2.jpg", 2),
        ("frame10.PNG", 10),
    ]
    assert (footage.count, footage.size, Footage.open(folder / "frame1.bmp").count) == (3, (128, 64), 1)


def test_grey_deep_and_transparent_images(tmp_path):
    colour, grey = FRAMES[5], FRAMES[5, ..., 0]
    as_colour = np.dstack([grey] * 3)
    cases = [
        (grey, as_colour),
        (grey * np.uint16(257), as_colour),
        (colour * np.uint16(257), colour),
        (np.dstack([colour, grey]), colour),
    ]
    for stored, expected in cases:
        cv2.imwrite(str(tmp_path / "image.png"), stored)
        np.testing.assert_array_equal(read_image(tmp_path / "image.png"), expected)


def test_exif_rotation(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(np.rot90(FRAMES[11])).save(tmp_path / "phone.jpg", exif=exif)
    image = read_image(tmp_path / "phone.jpg")
    assert image.shape == (64, 128, 3) and number_in(image) == 11


def test_half_a_jpeg_is_left_out_and_keeps_its_number(tmp_path):
    for index in range(3):
        data = cv2.imencode(".jpg", FRAMES[index])[1]
        (tmp_path / f"{index}.jpg").write_bytes(data[: len(data) // 2] if index == 1 else data)
    with pytest.warns(InputWarning, match=r"1\.jpg: is damaged"):
        assert [frame.index for frame in Footage.open(tmp_path).frames()] == [0, 2]


def test_refusals(tmp_path):
    with pytest.raises(InputError, match="holds no images"):
        Footage.open(tmp_path)
    for side in 9000, 90000:
        (tmp_path / "huge.pgm").write_text(f"P5 {side} {side} 255 ")
        with pytest.raises(InputError, match="past the limit"):
            Footage.open(tmp_path)
