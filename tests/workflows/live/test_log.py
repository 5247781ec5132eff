import errno
import json
from pathlib import Path

import pytest
from passerby.scenes import InputError
from passerby.workflows.live.log import appending, check_log

from ..stand_ins import disk_full_at


def test_a_restart_appends_even_after_a_torn_line(tmp_path):
    log = tmp_path / "log.jsonl"
    log.write_text('{"a":1}\n{"a"')
    for value in (2, 3):
        with appending(log) as append:
            append({"a": value})
            assert log.read_text().endswith(f'{{"a":{value}}}\n')
    assert log.read_text() == '{"a":1}\n{"a"\n{"a":2}\n{"a":3}\n'


def test_a_full_disk_leaves_only_whole_lines(tmp_path):
    log = tmp_path / "log.jsonl"
    with pytest.raises(OSError) as raised, disk_full_at(100), appending(log) as append:
        for value in range(100):
            append({"a": value})
    assert (raised.value.errno, raised.value.filename) == (errno.EFBIG, str(log))
    assert [json.loads(line)["a"] for line in log.read_text().splitlines()] == list(range(12))


@pytest.mark.parametrize("name", ["found.json", "found.txt", "found.csv"])
def test_other_formats_are_refused(name):
    with pytest.raises(InputError, match="appended to"):
        check_log(Path(name))
