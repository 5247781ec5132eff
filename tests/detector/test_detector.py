import io
import json
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from passerby.detector import Detector
from passerby.detector.boxes import overlaps
from passerby.scenes import InputError


@pytest.fixture(scope="module")
def frames(plaza_clip):
    return list(plaza_clip.frames(range(60, 80)))


@pytest.fixture
def detector(model_path):
    return Detector.load(model_path)


def f1(found, frames, back=lambda boxes: boxes):
    hits = people = alarms = 0
    for each, frame in zip(found, frames, strict=True):
        shared, seen = overlaps(back(each.boxes), frame.boxes), frame.visibility > 0.6
        hits += (shared.max(axis=0, initial=0)[seen] > 0.5).sum()
        alarms += (shared.max(axis=1, initial=0) < 0.5).sum()
        people += seen.sum()
    assert people > 20
    return 2 * hits / (people + hits + alarms)


def test_it_finds_the_people_of_later_frames_and_where_they_stand(detector, frames):
    found = [detector.detect(frame.image) for frame in frames]
    assert f1(found, frames) > 0.9
    misses = [
        np.linalg.norm(e.ground[:, None] - f.ground, axis=2).min(axis=1)
        for e, f in zip(found, frames, strict=True)
    ]
    assert np.median(np.concatenate(misses)) < 0.4
    assert all(
        detector.threshold <= each.scores.min(initial=1) <= each.scores.max(initial=1) <= 1 for each in found
    )


@pytest.mark.parametrize(
    ("change", "back"),
    [
        (lambda image: cv2.convertScaleAbs(image, alpha=0.7), None),
        (lambda image: cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), None),
        (lambda image: np.roll(image, (-5, 4), (0, 1)), lambda boxes: boxes - (4, -5, 4, -5)),
        (lambda image: cv2.resize(image, (960, 540)), lambda boxes: boxes / (2, 1.5, 2, 1.5)),
        (lambda image: np.asfortranarray(image), None),
    ],
    ids=["darker", "grey", "swayed", "squeezed", "strided"],
)
def test_a_sudden_change_does_no_harm(detector, frames, change, back):
    detector.detect(frames[0].image)
    assert f1([detector.detect(change(frame.image)) for frame in frames], frames, back or np.asarray) > 0.85


def test_a_turned_or_covered_camera_says_so_and_recovers(detector, frames):
    image = frames[0].image
    views = image, np.roll(image, (37, 90), (0, 1)), np.full_like(image, 30), image
    found = [detector.detect(view) for view in views]
    assert [each.status for each in found] == ["ok", "moved", "blind", "ok"]
    assert [len(each) > 0 for each in found] == [True, False, False, True]


def test_who_stands_still_stays_found_and_leaves_no_ghost(detector, frames, plaza_clip):
    first = detector.detect(frames[0].image, 0)
    for time_s in range(2, 600, 4):
        last = detector.detect(frames[0].image, time_s)
    assert len(first) > 0
    assert overlaps(first.boxes, last.boxes).max(axis=1).min() > 0.8
    assert len(detector.detect(plaza_clip.background, 601)) == 0


def test_streams_are_alike_after_a_reset_and_on_any_threads(model_path, detector, frames, tmp_path):
    def follow(each):
        return np.concatenate(
            [np.column_stack([e.boxes, e.scores]) for e in map(each.detect, (f.image for f in frames))]
        )

    alone = follow(detector)
    detector.reset()
    with ThreadPoolExecutor(3) as pool:
        for other in pool.map(
            follow, [detector, Detector.load(model_path), Detector.load(model_path, threads=3)]
        ):
            assert np.array_equal(other, alone)
    detector.save(tmp_path / "again.npz")
    assert (tmp_path / "again.npz").read_bytes() == model_path.read_bytes()


@pytest.mark.parametrize(
    ("frame", "cause"),
    [
        (np.zeros((1, 1, 3), np.uint8), "too small"),
        (np.zeros((360, 480, 3), np.float32), "float32"),
        (np.zeros((360, 480, 4), np.uint8), "BGR"),
        (np.zeros(5, np.uint8), "shape"),
        (None, "NoneType"),
        (np.broadcast_to(np.uint8(0), (20_000, 20_000, 3)), "limit"),
    ],
)
def test_a_bad_frame_is_named(detector, frame, cause):
    with pytest.raises(InputError, match=cause):
        detector.detect(frame)


def test_detecting_imports_nothing_heavy(model_path):
    code = (
        "import sys; from passerby.detector import Detector; Detector.load(sys.argv[1]).warm_up();"
        "print(*sorted({'trimesh', 'matplotlib', 'sklearn', 'passerby.generator'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", code, model_path], text=True).strip() == ""


def rewritten(model_path, target, change):
    arrays = dict(np.load(model_path))
    change(arrays)
    np.savez(target, **arrays)
    return target


def test_a_newer_format_asks_for_an_upgrade(model_path, tmp_path):
    def change(arrays):
        arrays["description"] = np.frombuffer(
            json.dumps({"format": "passerby", "version": 2}).encode(), np.uint8
        )

    with pytest.raises(InputError, match=r"new\.npz.*version 2.*upgrade"):
        Detector.load(rewritten(model_path, tmp_path / "new.npz", change))


@pytest.mark.parametrize(
    "change",
    [
        lambda arrays: arrays["coarse_nodes"].put(0, 10**5),
        lambda arrays: arrays["fine_nodes"].put(1, -1),
        lambda arrays: arrays["fine_leaves"].put(0, np.nan),
        lambda arrays: arrays.update(fine_leaves=arrays["fine_leaves"][:, :4]),
        lambda arrays: arrays.update(coarse_slopes=arrays["fine_slopes"]),
        lambda arrays: arrays.update(plates=arrays["plates"][:, :3]),
        lambda arrays: arrays.update(plates=np.array([{}])),
        lambda arrays: arrays.pop("walkable"),
    ],
)
def test_a_model_that_would_misread_is_refused(model_path, tmp_path, change):
    with pytest.raises(InputError, match=r"bad\.npz.*damaged"):
        Detector.load(rewritten(model_path, tmp_path / "bad.npz", change))


@given(
    member=st.integers(0, 12),
    place=st.floats(0, 1),
    junk=st.binary(min_size=1, max_size=4),
    packed=st.booleans(),
)
def test_a_mutated_model_works_or_is_refused(model_path, member, place, junk, packed):
    def mutated(data):
        at = int(place**3 * len(data))
        return data[:at] + junk + data[at + len(junk) :]

    data = io.BytesIO()
    with zipfile.ZipFile(model_path) as old, zipfile.ZipFile(data, "w") as new:
        for number, name in enumerate(old.namelist()):
            new.writestr(name, mutated(old.read(name)) if number == member and not packed else old.read(name))
    path = model_path.with_name("mutated.npz")
    path.write_bytes(mutated(data.getvalue()) if packed else data.getvalue())
    try:
        assert np.isfinite(Detector.load(path).detect(np.load(model_path)["plates"][0]).boxes).all()
    except InputError as error:
        assert "mutated.npz" in str(error)
