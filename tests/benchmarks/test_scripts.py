"""The scripts of benchmarks/ run, on small data, and their baseline computes what ISNN does."""

import re

import check_memory
import time_commands
import time_growth
import time_isnn
import time_methods
import torch
from baselines import PlainEpoch
from helpers import ROOT, learner_of, toy

from isnn.graph.hybrid import hybrid_features


def test_the_baseline_takes_the_same_steps_as_isnn():
    dataset = toy()
    problem = dataset.problem(dataset.features)
    fast, slow = (learner_of("isnn", problem, z_start="uniform").double() for _ in range(2))
    slow.load_state_dict(fast.state_dict())
    plain = PlainEpoch(slow, torch.tensor(hybrid_features(problem.features, problem.members)).double())
    for _ in range(3):
        fast.train_epoch()
        plain()
    torch.testing.assert_close(fast.lower.z, slow.lower.z, rtol=0, atol=1e-5)


def test_isnn_is_timed_beside_its_baselines(capsys):
    time_isnn.main(["--nodes=200", "--edges=900", "--subgraphs=40", "--epochs=2", "--method=mlp"])
    names = re.findall(r"^(.+?) +[\d.]+ ms +[\d.]+× the baseline", capsys.readouterr().out, re.MULTILINE)
    assert names == ["plain autograd", "isnn", "floor", "isnn, twice the threads", "mlp"]


def test_each_methods_epoch_is_timed_on_a_stand_in(capsys):
    time_methods.main(["--dataset=density", "--method=isnn", "--method=glass"])
    seconds = dict(line.split() for line in capsys.readouterr().out.splitlines()[2:])
    assert 0 < float(seconds["isnn"]) < float(seconds["glass"])


def test_a_peak_of_memory_is_measured_beside_its_estimate(capsys):
    check_memory.main(["--method=majority", "--data=small"])
    peak, estimate = re.search(r"majority +([\d,]+) \(([\d,]+)\)", capsys.readouterr().out).groups()
    assert int(peak.replace(",", "")) > 50 and int(estimate.replace(",", "")) > 50


def test_growth_is_measured_on_the_generated_task(capsys):
    time_growth.main(["--method=majority", "--nodes=20000", "--edges=80000", "--subgraphs=600"])
    assert re.match(r"20,000 nodes, .* 600 subgraphs: \d+ s, a peak of \d\.\d+ GB", capsys.readouterr().out)


def test_commands_are_timed_in_two_checkouts(tmp_path, monkeypatch, capsys):
    (tmp_path / "ppi_bp").mkdir()
    monkeypatch.setattr(time_commands, "commands", lambda data: [time_commands.Command("help", ["--help"])])
    time_commands.main([str(tmp_path), "--dataset=ppi_bp", "--rounds=1", f"--against={ROOT}"])
    assert re.search(r"this +other\nhelp +[\d.]+ +[\d.]+ +[\d.]+× as fast\n", capsys.readouterr().out)
