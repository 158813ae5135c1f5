import json
import shlex
import sys
from pathlib import Path

import numpy as np
import pytest

from monitor.cli.main import main
from monitor.diagnosis.model_file import load_model
from monitor.dsp.resample import resample
from monitor.shipped import MODELS
from tests.daemon.harness import Daemon, one_pump
from tests.support import cli, wait_for

QUICK = ("--rate", 12000, "--set", "trials=4")
LOADS = {"inner race": (105, 106), "outer [red]6|h": (130, 131)}


@pytest.fixture
def run(monkeypatch, capsys):
    """The command in this process, which has imported torch already."""

    def run(*args, status=0):
        monkeypatch.setattr(sys, "argv", ["bearing-monitor", *map(str, args)])
        with pytest.raises(SystemExit) as ended:
            main()
        said = capsys.readouterr()
        assert ended.value.code == status, said.err
        return said

    return run


@pytest.fixture
def site(data, tmp_path):
    """A folder for each of two classes, with two 2 s recordings in each."""
    for name, numbers in LOADS.items():
        (tmp_path / "site" / name).mkdir(parents=True)
        for number in numbers:
            np.save(tmp_path / "site" / name / f"{number}.npy", np.load(data / f"cwru/{number}.npy")[:24000])
    return tmp_path / "site"


def train(run, manifest, *more, status=0):
    return run("train", manifest, "-o", manifest.parent / "pump", "--workers", 1, *QUICK, *more, status=status)


def listing(site, *rows):
    """A manifest whose rows are (recording number, label, fault, rate)."""
    lines = [",".join(map(str, (next(site.glob(f"*/{number}.npy")), *cells))) for number, *cells in rows]
    (site.parent / "list.csv").write_text("\n".join(["path,label,fault,rate", *lines]))
    return site.parent / "list.csv"


def test_folders_become_a_model_with_a_card_and_names_stay_text(run, site):
    said = train(run, site, "--report", site.parent / "pump.html")
    model, card = load_model(site.parent / "pump.safetensors"), (site.parent / "pump.md").read_text()
    assert dict(zip(model.classes, model.faults, strict=True)) == {
        "inner race": "inner_race",
        "outer [red]6|h": "outer_race",
    }
    assert (model.rate, model.window, model.network.sizes) == (12000, 1200, (36, 120, 100, 2))
    assert all(text in said.out for text in ("outer [red]6|h", "wake-sleep", "█", "No class is healthy", "A twin"))
    assert "features" in said.err
    assert "outer [red]6|h" in (site.parent / "pump.html").read_text()
    assert r"outer \[red\]6\|h" in card


def test_the_manuals_commands_take_folders_to_an_alarm_from_the_daemon(run, data, broker, tmp_path, monkeypatch):
    signals = {
        "healthy": resample(np.load(data / "cwru/100.npy"), 48000, 12000),
        "inner_race_small": np.load(data / "cwru/105.npy"),
    }
    for name, samples in signals.items():
        for folder, part in (("recordings", samples[:60000]), ("later-recordings", samples[60000:96000])):
            (tmp_path / folder / name).mkdir(parents=True)
            table = np.c_[np.arange(len(part)) / 12000, part]
            np.savetxt(tmp_path / folder / name / "monday.csv", table, "%.8f", ",", header="time,g", comments="")
    monkeypatch.chdir(tmp_path)
    page = (Path(__file__).parents[2] / "docs/training.md").read_text()
    training, evaluation = (line.split()[1:] for line in page.splitlines() if line.startswith("bearing-monitor "))
    run(*training, "--workers", 1)
    assert json.loads(run(*evaluation, "--workers", 1, "--json").out)["readings"]["right"] == 2

    with Daemon(tmp_path, broker, one_pump({"rpm": 1797}, model="pump.safetensors")) as daemon:
        daemon.peer.send(signals["inner_race_small"][:108000])
        assert "Site model: inner_race_small" in wait_for(daemon.peer.alarms)[0]["reason"]


def test_evaluation_tells_new_recordings_from_renamed_old_ones(run, site, data):
    train(run, site)
    (site / "inner race/105.npy").rename(site / "inner race/copy.npy")
    np.save(site / "inner race/later.npy", np.load(data / "cwru/105.npy")[-24000:])
    result = json.loads(run("evaluate", site.parent / "pump", site, "--rate", 12000, "--workers", 1, "--json").out)
    new = [recording for recording in result["recordings"] if not recording["trained_on"]]
    assert [(recording["path"], recording["verdicts"]) for recording in new] == [
        ("inner race/later.npy", {"inner race": 1})
    ]
    assert result["windows"]["confusion"]["counts"] == [[60, 0], [0, 40]]


def test_wrong_verdicts_are_counted_by_what_they_cost(run, site):
    lies = listing(site, (105, "a", "healthy", 12000), (106, "b", "cage", 12000))
    readings = json.loads(run("evaluate", "cwru-eemd-gbdbn", lies, "--workers", 1, "--json").out)["readings"]
    assert [readings[key] for key in ("count", "right", "wrong", "false_alarms", "false_healthy")] == [2, 0, 2, 1, 0]


def test_the_test_windows_leave_no_trace_in_the_model(run, site):
    train(run, site)
    before = load_model(site.parent / "pump.safetensors")
    for path in site.glob("*/*.npy"):
        np.save(path, np.load(path) * np.where(np.arange(24000) < 19200, 1, 50))
    result = json.loads(train(run, site, "--json").out)
    after = load_model(site.parent / "pump.safetensors")
    np.testing.assert_array_equal(
        after.network.logits(before.novelty.centres), before.network.logits(before.novelty.centres)
    )
    np.testing.assert_array_equal(after.novelty.window_reach, before.novelty.window_reach)
    assert result["test"]["readings"]["unknown"] == result["test"]["readings"]["count"] == 4


def test_a_pool_and_a_cluster_give_the_same_model_as_one_process(run, site):
    from distributed import LocalCluster

    train(run, site)
    alone = (site.parent / "pump.safetensors").read_bytes()
    cli("train", site, "-o", site.parent / "pool", "--workers", 2, *QUICK)
    loopback = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
    }
    with LocalCluster(n_workers=2, threads_per_worker=1, **loopback) as cluster:
        run("train", site, "-o", site.parent / "cluster", "--cluster", cluster.scheduler_address, *QUICK)
    assert (site.parent / "pool.safetensors").read_bytes() == alone
    assert (site.parent / "cluster.safetensors").read_bytes() == alone


@pytest.mark.parametrize(
    ("rows", "options", "words"),
    [
        ([(105, "inner", "", ""), (106, "inner", "", "")], (), "of one class"),
        ([(105, "inner", "", ""), (130, "noisy", "", "")], (), "list.csv:3: class 'noisy' does not say which fault"),
        ([(105, "a", "inner", ""), (130, "a", "outer", "")], (), "stands for one fault"),
        ([(105, "inner", "", ""), (130, "Unknown", "outer", "")], (), "abstains"),
        ([(105, "inner", "", ""), (105, "outer", "", "")], (), "the same samples"),
        ([(105, "inner", "", 12000), (130, "outer", "", 3200)], (), "--model-rate 3200"),
        ([(105, "inner", "", 12000), (130, "outer", "", 48000)], (), "'outer' has 5 usable windows"),
        ([(105, "inner", "", ""), (130, "outer", "", "")], ("--where", "lod=1"), "no such column"),
        ([(105, "inner", "", ""), (130, "outer", "", "")], ("--where", "label=cage"), "leaves no recordings"),
        ([(105, "inner", "", ""), (130, "outer", "", "")], ("--where", "label!=INNER"), "of one class, 'outer'"),
        ([(105, "inner", "", ""), (130, "outer", "", "")], ("--pipeline", "svm"), "eemd-gbdbn"),
        ([(105, "inner", "", ""), (130, "outer", "", "")], ("--set", "trails=4"), "settings are: trials"),
        ([(105, "inner", "", ""), (130, "outer", "", "")], ("--set", "sifts=many"), "a value like 10"),
        ([(105, "inner", "", ""), (130, "outer", "", "")], ("--set", "statistics=skew"), "margin_factor"),
    ],
)
def test_what_cannot_be_trained_says_why_and_writes_nothing(run, site, rows, options, words):
    assert words in train(run, listing(site, *rows), *options, status=2).err
    assert not list(site.parent.glob("pump*"))


def test_slow_recordings_set_the_rate_and_other_statistics_set_the_inputs(run, site):
    slow = listing(site, (105, "inner", "", 6000), (130, "outer", "", 6000))
    result = json.loads(train(run, slow, "--set", "statistics=mean,rms", "--json").out)
    assert (result["rate"], result["layers"][0], result["test"]["windows"]["accuracy"]) == (6000, 18, 1)


@pytest.mark.parametrize(("mine", "output"), [("notes.txt", "notes.txt"), ("README.md", "README")])
def test_neither_model_nor_card_replaces_a_file_of_the_user(run, site, mine, output):
    (site.parent / mine).write_text("mine")
    assert "would replace" in run("train", site, "-o", site.parent / output, status=2).err
    assert (site.parent / mine).read_text() == "mine"


def test_the_experiment_runs_every_split_without_leaking_a_bearing(run, data, tmp_path):
    rows = [line.split(",") for line in (data / "recordings.csv").read_text().splitlines()]
    kept = [
        row for row in rows if row[0][5:8] in ("105", "107", "130", "132", "144", "146", "169", "171", "197", "199")
    ]
    for row in kept:
        np.save(tmp_path / row[0][5:], np.load(data / row[0])[:18000])
        row[0], row[-1] = row[0][5:], str(int(row[-2] == "0"))
    (tmp_path / "list.csv").write_text("\n".join(map(",".join, [rows[0], *kept])))
    options = ("--repeats", 1, "--set", "trials=4", "--workers", 1, "--json")
    result = json.loads(run("experiment", "eemd-gbdbn", tmp_path / "list.csv", *options).out)
    runs = {protocol["name"]: protocol["accuracies"]["GBDBN"] for protocol in result["protocols"]}
    # Two bearings of each race: the mountings of one outer race count as one.
    assert list(map(len, runs.values())) == [1, 1, 2, 2]
    assert np.mean(runs["by time"]) > 0.85 > np.mean(runs["by bearing"])
    assert list(result["protocols"][0]["accuracies"]) == ["GBDBN", "BP", "binary DBN"]


def test_the_shipped_model_is_rebuilt_by_its_card_to_the_figures_on_it(run, data, tmp_path, monkeypatch):
    def scores(card):
        rows = (line.split("|") for line in card.read_text().partition("## Tested")[2].splitlines()[4:])
        return {name: float(value.strip(" %")) / (100 if "%" in value else 1) for _, name, value, _ in rows}

    (tmp_path / "shared").mkdir()
    (tmp_path / "shared/data").symlink_to(data)
    (tmp_path / "main").mkdir()
    monkeypatch.chdir(tmp_path / "main")
    card = MODELS / "cwru-eemd-gbdbn.md"
    command = next(line for line in card.read_text().splitlines() if line.startswith("    bearing-monitor train"))
    run(*shlex.split(command)[1:], "--workers", 1)
    # Another processor rounds differently, which can turn two or three of the 240 windows.
    assert scores(tmp_path / "main/models" / card.name) == pytest.approx(scores(card), abs=0.013)
