from pathlib import Path

import pytest
from passerby.scenes import InputError
from passerby.workflows.cameras import name_cameras


def test_a_file_called_scene_takes_its_folders_name():
    paths = [Path(name) for name in ("a/gate.toml", "hall/scene.toml", "yard/scene.toml", "a/../a/gate.toml")]
    assert name_cameras(paths) == {"gate": paths[0], "hall": paths[1], "yard": paths[2]}


def test_two_cameras_cannot_share_a_model():
    with pytest.raises(InputError, match="rename one"):
        name_cameras([Path("a/gate.toml"), Path("b/Gate.toml")])


def test_an_address_is_refused_without_showing_it():
    with pytest.raises(InputError, match=r"^an address: is not a scene file"):
        name_cameras([Path("rtsp://me:secret@127.0.0.1/gate")])
