import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from monitor.diagnosis.model_file import load_model, save_model
from monitor.diagnosis.pipelines import cut_windows
from monitor.diagnosis.setup import Setup
from monitor.diagnosis.site import classify, judge, window_s
from monitor.dsp.resample import resample
from monitor.errors import BadInput
from monitor.recordings.manifest import read_manifest
from monitor.records import Speed
from monitor.shipped import find_model

SETUP = Setup(site_model=find_model("cwru-eemd-gbdbn"))


@pytest.fixture(scope="module")
def last(data):
    """The end of a recording, which the shipped model was not trained on, and its rate."""
    entries = {entry.columns["path"]: entry for entry in read_manifest(data / "recordings.csv")}

    def read(name, seconds=1.5):
        recording = entries[name].open()
        return recording.samples()[0, -round(seconds * recording.rate) :], recording.rate

    return read


@pytest.mark.parametrize(
    ("name", "model_class", "fault"),
    [
        ("cwru/100.npy", "healthy", None),
        ("cwru/108.mat", "inner_race_007", "inner_race"),
        ("cwru/133.mat", "outer_race_007_at6", "outer_race"),
        ("cwru/105.npy", "inner_race_007", "inner_race"),
    ],
)
def test_the_shipped_model_knows_its_rig(last, name, model_class, fault):
    verdict = classify(*last(name), None, SETUP)
    assert (verdict.model_class, verdict.fault, verdict.window_share) == (model_class, fault, 1)
    assert verdict.probabilities[model_class] > 0.9
    assert sum(verdict.probabilities.values()) == pytest.approx(1, abs=1e-5)


def test_a_healthy_bearing_at_another_load_is_no_false_alarm(last):
    assert classify(*last("cwru/97.mat", 3), None, SETUP).fault is None


@pytest.mark.parametrize("name", ["mfpt/InnerRaceFault_vload_3.mat", "hit/Normal_1200.npy", "hit/OR5_900.npy"])
def test_another_machine_is_unknown(last, name):
    verdict = classify(*last(name, 1), None, SETUP)
    assert (verdict.model_class, verdict.fault, verdict.probabilities) == ("unknown", None, {})
    assert "has not seen such a signal" in verdict.reason


def test_rate_and_gravity_do_not_change_the_class(last):
    samples, rate = last("cwru/108.mat", 1)
    assert classify(resample(samples, rate, 25600) + 1, 25600, None, SETUP).model_class == "inner_race_007"


def test_a_sensor_too_slow_for_the_model_does_not_call_a_fault_healthy(last):
    samples, rate = last("cwru/200.mat", 0.5)
    verdict = classify(resample(samples, rate, 3200), 3200, None, SETUP)
    assert verdict.model_class == "unknown"
    assert "3200" in verdict.reason


@pytest.mark.parametrize("samples", [np.zeros(0), np.ones(2400), np.arange(1199), np.eye(1, 2400, 7)[0]], ids=len)
def test_short_and_flat_signals_are_unknown(samples):
    assert classify(samples.astype(np.float32), 12000, None, SETUP).model_class == "unknown"


def test_a_share_of_the_windows_is_published(last):
    verdict = classify(*last("cwru/108.mat", 3), None, replace(SETUP, window_share=0.1))
    assert (verdict.fault, verdict.window_share) == ("inner_race", 0.1)


def test_windows_that_disagree_on_the_fault_decide_nothing():
    model = load_model(SETUP.site_model)
    verdict = judge(replace(model, novelty=None), model.novelty.centres[:2])
    assert verdict.model_class == "unknown"
    assert "cannot decide" in verdict.reason


def test_each_window_has_its_own_part_of_the_speed_curve():
    run_up = Speed(np.array([0.0, 1.0]), np.array([10.0, 20.0]), "tachometer")
    windows = cut_windows(np.zeros(48000, np.float32), 48000, run_up, 12000, 1200)
    assert [window.speed.at(0.0) for window in windows] == pytest.approx(range(10, 20))


@pytest.mark.parametrize("change", [{"pipeline": "general", "window": 0}, {"pipeline": "of-tomorrow"}])
def test_a_model_that_cannot_be_a_site_model_is_refused_at_once(tmp_path, change):
    assert window_s(SETUP.site_model) == 0.1
    save_model(replace(load_model(SETUP.site_model), **change), tmp_path / "m")
    with pytest.raises(BadInput, match=change["pipeline"]):
        window_s(tmp_path / "m")


def test_inference_and_evaluation_do_not_import_torch():
    script = (
        "import sys, numpy, monitor.cli.evaluate as e; from monitor.diagnosis.site import Setup, classify;"
        "classify(numpy.sin(numpy.arange(1200.)), 12000, None, Setup(site_model=e.find_model('cwru-eemd-gbdbn')));"
        "sys.exit('torch' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
