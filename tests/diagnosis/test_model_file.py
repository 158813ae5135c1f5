import pickle
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from safetensors.numpy import save_file

from monitor.diagnosis import model_file
from monitor.diagnosis.model_file import load_model, save_model
from monitor.errors import BadInput
from monitor.shipped import find_model

SHIPPED = find_model("cwru-eemd-gbdbn")


def test_a_saved_model_loses_nothing(tmp_path):
    model = replace(load_model(SHIPPED), classes=tuple(f'Lager "{n}" ü' for n in range(12)))
    save_model(model, tmp_path / "new" / "copy.safetensors")
    copy = load_model(tmp_path / "new" / "copy.safetensors")
    for name in ("pipeline", "classes", "faults", "rate", "window", "settings", "label", "trained_on"):
        assert getattr(copy, name) == getattr(model, name)
    rows = model.novelty.centres + 0.3
    np.testing.assert_array_equal(copy.network.probabilities(rows), model.network.probabilities(rows))
    assert copy.novelty.strangeness(rows, 3) == model.novelty.strangeness(rows, 3)


def test_a_replaced_file_is_read_again_and_an_unchanged_one_is_not(tmp_path):
    path = tmp_path / "site.safetensors"
    save_model(load_model(SHIPPED), path)
    assert load_model(path) is load_model(path)
    save_model(replace(load_model(SHIPPED), window=2400), path)
    assert load_model(path).window == 2400


def test_a_newer_format_is_refused_by_name(tmp_path):
    header = f'{{"format_version": {model_file.FORMAT_VERSION + 1}, "model": ["of a new shape"]}}'
    save_file({"x": np.zeros(1)}, tmp_path / "m", {"bearing-monitor": header})
    with pytest.raises(BadInput, match=r"format 2.*Upgrade"):
        load_model(tmp_path / "m")


@pytest.mark.parametrize("content", [b"", b"hello", pickle.dumps({"weights": [1]}), SHIPPED.read_bytes()[:-1]], ids=len)
def test_other_and_truncated_files_are_refused(tmp_path, content):
    (tmp_path / "m").write_bytes(content)
    with pytest.raises(BadInput, match="damaged, or not a bearing-monitor model"):
        load_model(tmp_path / "m")


def test_another_programs_safetensors_file_is_refused(tmp_path):
    save_file({"weight": np.zeros(3)}, tmp_path / "m")
    with pytest.raises(BadInput, match="not a bearing-monitor model"):
        load_model(tmp_path / "m")


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(BadInput, match="gone: cannot read"):
        load_model(tmp_path / "gone")


@given(st.integers(0, 2500) | st.integers(2500, SHIPPED.stat().st_size - 1), st.integers(0, 7))
def test_one_flipped_bit_is_never_a_different_model(tmp_path_factory, place, bit):
    content = bytearray(SHIPPED.read_bytes())
    content[place] ^= 1 << bit
    path = tmp_path_factory.mktemp("flipped") / "m"
    path.write_bytes(content)
    try:
        model = load_model(path)
    except BadInput:
        return
    save_model(model, path)
    assert path.read_bytes() == SHIPPED.read_bytes()
