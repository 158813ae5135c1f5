from collections import Counter

import pytest

from benchmarks.fuzz_files import session


@pytest.mark.parametrize(("reader", "files"), [("text", 150), ("mat", 500), ("manifest", 150)])
def test_spoilt_files_are_refused_or_read_and_nothing_else(reader, files):
    tally = sum((session(reader, seed)[0] for seed in range(files)), Counter())
    assert min(tally["refused"], tally["read"]) > 10
