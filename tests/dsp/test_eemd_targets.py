import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import monitor
from monitor.dsp.eemd_sifting import LANES
from tests.dsp.targets import TARGETS


def python(*arguments, environment, **options):
    command = [sys.executable, *map(str, arguments)]
    done = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize("name", [name for name in TARGETS if name != "native"])
def test_kernel_is_right_on_narrower_processors(name):
    lanes = python("-c", "from monitor.dsp.eemd_vectors import LANES; print(LANES)", environment=TARGETS[name])
    assert int(lanes) == {"avx2": 8, "generic": 4}[name]
    python("-m", "pytest", "-q", Path(__file__).with_name("test_eemd_sifting.py"), environment=TARGETS[name])


@pytest.mark.skipif(LANES == 16, reason="this processor runs the real instructions")
def test_kernel_of_sixteen_lanes_is_right_and_stays_inside_its_arrays(tmp_path):
    laws = "-q", "-p", "tests.dsp.sixteen_lanes", Path(__file__).with_name("test_eemd_sifting.py")
    python("-m", "pytest", *laws, environment={"NUMBA_CACHE_DIR": str(tmp_path)})


CHANGES_TO_NUMBA = {
    "a name is gone": "import numba; numba.njit(lambda: 0)(); del numba.core.codegen.get_host_cpu_features",
    "it compiles no more": "import llvmlite.ir as changed; del changed.IRBuilder.shuffle_vector",
    "it gives wrong answers": "from llvmlite.ir import IRBuilder as changed; changed.fdiv = changed.fmul",
}


@pytest.mark.parametrize("change", CHANGES_TO_NUMBA)
def test_a_change_to_numba_makes_it_choose_plain_code(change, tmp_path):
    script = f"{CHANGES_TO_NUMBA[change]}\nfrom monitor.dsp.eemd_sifting import LANES; print(LANES)"
    assert int(python("-c", script, environment={"NUMBA_CACHE_DIR": str(tmp_path)})) == 1


def test_the_plain_code_obeys_the_same_laws():
    laws = ["-q", str(Path(__file__).with_name("test_eemd_sifting.py")), "-k", "not stays_inside"]
    script = f"{CHANGES_TO_NUMBA['a name is gone']}\nimport pytest; raise SystemExit(pytest.main({laws}))"
    assert "EEMD runs more slowly" in python("-c", script, environment={})


def test_another_process_with_no_writable_cache_gives_the_same_rows(tmp_path):
    # Files in the place of the cache folders stop even root from writing there.
    shutil.copytree(Path(monitor.__file__).parent, tmp_path / "monitor", ignore=shutil.ignore_patterns("__pycache__"))
    blocked = tmp_path / "monitor" / "dsp" / "__pycache__"
    blocked.touch()
    script = "import monitor, numpy as np; np.save('rows', monitor.eemd(np.sin(np.arange(500)))); print(monitor)"
    no_cache = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], str(blocked))
    assert str(tmp_path) in python("-c", script, environment=no_cache | {"PYTHONPATH": str(tmp_path)}, cwd=tmp_path)
    np.testing.assert_array_equal(np.load(tmp_path / "rows.npy"), monitor.eemd(np.sin(np.arange(500))))
