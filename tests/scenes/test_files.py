import errno

import pytest
from passerby.scenes.files import replacing


def test_a_full_disk_names_the_file_and_leaves_it_whole(tmp_path):
    path = tmp_path / "found.txt"
    path.write_text("earlier")
    with pytest.raises(OSError, match=r"No space.*found\.txt"), replacing(path) as draft:
        draft.write_text("half")
        raise OSError(errno.ENOSPC, "No space left on device")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]
