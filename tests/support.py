import os
import subprocess
import sys
import time

import pytest

COMMAND = [sys.executable, "-m", "monitor"]


def require(present, why):
    """Skips a test that lacks something, except in CI, where nothing may skip."""
    if not present:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(why)


def cli(*args, status=0, **options):
    """Runs the command as a user would, and checks its exit status."""
    done = subprocess.run([*COMMAND, *map(str, args)], capture_output=True, text=True, timeout=240, **options)
    assert done.returncode == status, done.stdout + done.stderr
    assert "Traceback" not in done.stderr, done.stderr
    return done


def wait_for(probe, timeout=60):
    """The first true value that `probe` returns."""
    deadline = time.monotonic() + timeout
    while not (found := probe()):
        assert time.monotonic() < deadline, f"still false after {timeout} s: {probe}"
        time.sleep(0.03)
    return found
