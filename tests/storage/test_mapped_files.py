import sys
from pathlib import Path

import numpy as np
import pytest

from booksapi.storage.mapped_files import PageLimit, map_file

MEGABYTE = 1 << 20


def resident_megabytes():
    status = dict(line.split(":") for line in Path("/proc/self/status").read_text().splitlines())
    return int(status["VmRSS"].split()[0]) / 1024


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux says what a process holds.")
def test_a_quick_pass_over_a_large_file_stays_near_the_limit(tmp_path):
    path = tmp_path / "large"
    path.write_bytes(b"\1" * 256 * MEGABYTE)
    content = np.frombuffer(map_file(path), dtype=np.uint8)
    path.unlink()
    at_first, limit = resident_megabytes(), PageLimit()
    growths, read = [], 0
    for start in range(0, len(content), 2 * MEGABYTE):
        read += int(content[start : start + 2 * MEGABYTE : 4096].sum()) * 4096
        growths.append(resident_megabytes() - at_first)
        limit.enforce(16 * MEGABYTE)
    assert read == 256 * MEGABYTE
    assert 16 < max(growths) < 80


def test_an_empty_file_is_refused(tmp_path):
    (tmp_path / "empty").touch()
    with pytest.raises(ValueError, match="empty is empty"):
        map_file(tmp_path / "empty")
